"""Filling every slot with a valid item that no lower slot already has."""

from collections.abc import Mapping, Sequence
from typing import Any

from examboard.gateway.gateway import Gateway
from examboard.items import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Reason
from examboard.writing.attributes import Attributes
from examboard.writing.drafting import Rejected, draft
from examboard.writing.slots import Slot
from examboard.writing.validity import wording

ATTEMPTS = 6


def write_banks(
    gateway: Gateway, settings: Settings, slots: Sequence[Slot], attributes: Mapping[str, Attributes]
) -> tuple[list[Item], list[dict[str, Any]]]:
    """The items and the rejects, exactly as if the slots had been filled one after another.

    Slots are written side by side, in rounds. After each, the lower of two duplicates stays and the other
    slot tries again. A slot thus depends on lower ones alone, and a larger exam keeps a smaller one's items.
    """
    tried: dict[Slot, list[Item | Rejected]] = {slot: [] for slot in slots}

    async def try_until_valid(slot: Slot) -> None:
        for attempt in range(len(tried[slot]), ATTEMPTS):
            tried[slot].append(await draft(gateway, settings, slot, attempt, attributes[slot.generator]))
            if isinstance(tried[slot][-1], Item):
                return

    label, unfilled = "Writing items", list(slots)
    while unfilled:
        list(gateway.map(label, try_until_valid, unfilled, lane=lambda slot: slot.generator))
        _reject_duplicates(tried)
        label = "Replacing duplicates"
        unfilled = [s for s in slots if isinstance(tried[s][-1], Rejected) and len(tried[s]) < ATTEMPTS]
    rejects = [
        {"generator": slot.generator, "slot": slot.index, "attempt": attempt, **vars(outcome)}
        for slot in slots
        for attempt, outcome in enumerate(tried[slot])
        if isinstance(outcome, Rejected)
    ]
    return [last for *_, last in tried.values() if isinstance(last, Item)], rejects


def _reject_duplicates(tried: dict[Slot, list[Item | Rejected]]) -> None:
    seen: set[str] = set()
    for outcomes in tried.values():
        if isinstance(item := outcomes[-1], Item):
            question = wording(item.question)
            if question in seen:
                outcomes[-1] = Rejected(Reason.DUPLICATE, item.question)
            seen.add(question)
