"""Filling every slot with a valid item that no lower slot already has."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

from examboard.gateway.gateway import Gateway
from examboard.records import Item
from examboard.vocabulary import Reason
from examboard.writing.drafting import Rejected
from examboard.writing.duplicates import Seen, Signature
from examboard.writing.slots import Slot

ATTEMPTS = 6

Writer = Callable[[Slot, int], Awaitable[Item | Rejected]]


class Banks:
    """The items written so far, and the rejected drafts. No item may repeat one in `avoid`."""

    def __init__(self, gateway: Gateway, avoid: Iterable[Item]) -> None:
        self.items: list[Item] = []
        self.rejects: list[dict[str, Any]] = []
        self._gateway, self._settled = gateway, Seen()
        for item in avoid:
            self._settled.add(Signature.of(item))

    def fill(self, label: str, slots: Sequence[Slot], write: Writer) -> list[Item]:
        """The new items, exactly as if the slots had been filled one after another.

        Slots are written side by side, in passes. After each, the lower of two duplicates stays and the other
        slot tries again. A slot thus depends on lower ones alone, and a larger exam keeps a smaller one's items.
        """
        tried: dict[Slot, list[Item | Rejected]] = {slot: [] for slot in slots}
        signatures: dict[Slot, Signature] = {}

        async def try_until_valid(slot: Slot) -> None:
            for attempt in range(len(tried[slot]), ATTEMPTS):
                outcome = await write(slot, attempt)
                if isinstance(outcome, Item):
                    signatures[slot] = Signature.of(outcome)
                    if signatures[slot] in self._settled:
                        outcome = Rejected(Reason.DUPLICATE, outcome.question)
                tried[slot].append(outcome)
                if isinstance(outcome, Item):
                    return

        unfilled = list(slots)
        while unfilled:
            list(self._gateway.map(label, try_until_valid, unfilled, lane=lambda slot: slot.generator))
            _reject_duplicates(tried, signatures)
            label = "Replacing duplicates"
            unfilled = [s for s in slots if isinstance(tried[s][-1], Rejected) and len(tried[s]) < ATTEMPTS]
        first = len(self.items)
        for slot, outcomes in tried.items():
            for attempt, outcome in enumerate(outcomes):
                if isinstance(outcome, Item):
                    self.items.append(outcome)
                    self._settled.add(signatures[slot])
                else:
                    self.rejects.append(
                        {"generator": slot.generator, "slot": slot.index, "attempt": attempt, **vars(outcome)}
                    )
        return self.items[first:]


def _reject_duplicates(tried: dict[Slot, list[Item | Rejected]], signatures: dict[Slot, Signature]) -> None:
    seen = Seen()
    for slot, outcomes in tried.items():
        if isinstance(item := outcomes[-1], Item):
            if signatures[slot] in seen:
                outcomes[-1] = Rejected(Reason.DUPLICATE, item.question)
            else:
                seen.add(signatures[slot])
