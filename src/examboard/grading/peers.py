"""Who may examine whom, and on which items."""

from collections.abc import Iterable

from examboard.hashing import pick
from examboard.items import Item
from examboard.settings.judging import OnOpenItems
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind, Role


class Peers:
    def __init__(self, settings: Settings) -> None:
        self.judges = settings.with_role(Role.JUDGE)
        self._families = settings.families()

    def related(self, first: str, second: str) -> bool:
        return self._families[first] == self._families[second]

    def outside_judges(self, *candidates: str) -> list[str]:
        return [judge for judge in self.judges if not any(self.related(judge, each) for each in candidates)]

    def outside_judge(self, item: Item, *candidates: str) -> str | None:
        """A judge from none of the candidates' families, drawn for this item."""
        outside = self.outside_judges(*candidates)
        return pick(outside, "judge", item.item_id) if outside else None


def covered(items: Iterable[Item], limit: OnOpenItems) -> list[Item]:
    """The open items in the lowest slots, so that a larger exam keeps the ones already paid for."""
    open_items = [item for item in items if item.kind is Kind.OPEN]
    return sorted(open_items, key=lambda item: (item.slot, item.generator))[: limit.items]
