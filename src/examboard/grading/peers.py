"""Who may examine whom, and on which items."""

from collections import Counter
from collections.abc import Iterable, Sequence

from examboard.errors import ExamboardError
from examboard.hashing import pick, shuffled
from examboard.progress import plural
from examboard.records import Item
from examboard.settings.judging import Grading
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Kind, Role, Status

# A judge is only blamed once it has had this many chances.
_FEWEST_VERDICTS = 3


class Peers:
    def __init__(self, settings: Settings) -> None:
        self.judges = settings.with_role(Role.JUDGE)
        self._families = settings.families()

    def related(self, first: str, second: str) -> bool:
        # A recorded reply's model is in no settings.
        return self._families.get(first, first) == self._families.get(second, second)

    def outside_judges(self, *candidates: str) -> list[str]:
        return [judge for judge in self.judges if not any(self.related(judge, each) for each in candidates)]

    def outside_judge(self, item: Item, *candidates: str) -> str | None:
        """A judge from none of the candidates' families, drawn for this item."""
        outside = self.outside_judges(*candidates)
        return pick(outside, "judge", item.item_id) if outside else None

    def panel(self, turn: int, candidate: str, grading: Grading) -> list[str]:
        """The judges of an answer to the `turn`th open item. Over each round of items, all have equal shares."""
        outside = self.outside_judges(candidate)
        round_number, start = divmod(turn, max(1, len(outside)))
        order = shuffled(outside, "panel", round_number) if len(outside) > grading.judges_per_answer else outside
        chosen = (order[start:] + order[:start])[: grading.judges_per_answer]
        if turn < grading.self_grades or not outside:
            chosen += [judge for judge in self.judges if judge not in outside][
                : None if outside else grading.judges_per_answer
            ]
        return sorted(chosen)


def in_slot_order(items: Iterable[Item]) -> list[Item]:
    """Lowest first, so that a larger exam keeps what was paid for."""
    return sorted(items, key=lambda item: (item.is_fresh, item.slot, item.generator, item.item_id))


def essays(items: Iterable[Item]) -> list[Item]:
    """The open items that are graded by the rubric."""
    return in_slot_order(item for item in items if item.kind is Kind.OPEN and item.capability != Capability.SAFETY)


def refuse_unreadable_judges(verdicts: Sequence[tuple[str | None, Status]]) -> None:
    unreadable = Counter(judge for judge, status in verdicts if judge and status is Status.UNREADABLE)
    read = {judge for judge, status in verdicts if status is Status.GRADED}
    if lost := {judge: n for judge, n in sorted(unreadable.items()) if judge not in read and n >= _FEWEST_VERDICTS}:
        lines = [
            f"None of the {plural(count, 'verdict')} of judge {judge} could be read." for judge, count in lost.items()
        ]
        raise ExamboardError("\n".join([*lines, "Raise its max_tokens, or take away its judge role."]))
