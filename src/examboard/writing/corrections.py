"""A person's correction of a label, which overrides every model's say."""

from string import ascii_uppercase

from examboard.errors import InputError
from examboard.graders.rules import read_number
from examboard.readers.review import CONFIRMED, INVALID, Correction
from examboard.records import Item
from examboard.vocabulary import Kind
from examboard.writing.validity import wording


def corrected_label(item: Item, correction: Correction, language: str) -> str | None:
    """None if the item is invalid. `item` has the label that the person was shown."""
    said = correction.text.strip()
    options = [wording(choice) for choice in item.choices]
    letters = ascii_uppercase[: len(options)]
    words = wording(said)
    if words in (CONFIRMED, INVALID) and words not in options:
        return item.label if words == CONFIRMED else None
    if item.kind is Kind.CHOICE:
        for letter, option in zip(letters, options, strict=True):
            if said.upper().strip("().") == letter or words == f"{letter.lower()} {option}":
                return letter
        if words in options:
            return letters[options.index(words)]
        raise InputError(f"{correction.place}: write a letter from A to {letters[-1]}, {CONFIRMED} or {INVALID}.")
    if item.kind is Kind.NUMBER:
        # A spreadsheet stores a number with a decimal point, whatever it shows.
        plain = said.count(".") == 1 and "," not in said
        if number := read_number(said, "en" if plain else language):
            return number
        raise InputError(f"{correction.place}: write one number, {CONFIRMED} or {INVALID}.")
    return said
