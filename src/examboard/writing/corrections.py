"""A person's correction of a label, which overrides what any model said."""

from examboard.errors import InputError
from examboard.kinds import kind_of
from examboard.readers.review import CONFIRMED, INVALID, Correction
from examboard.records import Item
from examboard.wording import wording


def corrected_label(item: Item, correction: Correction, language: str) -> str | None:
    """The new label, or None if the item is invalid. `item` has the label that the person was shown."""
    words = wording(correction.text)
    if words in (CONFIRMED, INVALID) and words not in map(wording, item.choices):
        return item.label if words == CONFIRMED else None
    try:
        return kind_of(item).label_from_person(item, correction.text.strip(), language)
    except ValueError as expected:
        raise InputError(f"{correction.place}: write {expected}, {CONFIRMED} or {INVALID}.") from None
