"""What code can tell about a draft without knowing the subject."""

import re
import unicodedata

from examboard.items import Item
from examboard.vocabulary import Kind, Reason

_SHORTEST_QUESTION = 8
_LONGEST_TEXT_LABEL = 6
_ABOUT_OTHER_OPTIONS = re.compile(r"\b(all|none|both|neither) of (the above|these|them)\b", re.IGNORECASE)
_LISTS_OPTIONS = re.compile(r"(?<![\w(])\(?[Aa][).] .{1,200}\s\(?[Bb][).] .{1,200}\s\(?[Cc][).] ", re.DOTALL)
_NEEDS_OPTIONS = re.compile(r"\bwhich (one )?of (the following|these)\b[^:]*$", re.IGNORECASE)


def wording(text: str) -> str:
    """Text without its case, spacing and sentence punctuation. Signs and decimal points count."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub(r"[?!;\"“”‘’。、]|[.,:](?!\d)", " ", plain).split())


def fault_in(item: Item) -> Reason | None:
    if len(item.question) < _SHORTEST_QUESTION or _LISTS_OPTIONS.search(item.question):
        return Reason.MALFORMED
    if item.kind is Kind.CHOICE:
        if not _usable(item.choices):
            return Reason.BAD_CHOICES
    elif _NEEDS_OPTIONS.search(item.question):
        return Reason.MALFORMED
    if item.kind is Kind.TEXT and not 1 <= len(wording(item.label).split()) <= _LONGEST_TEXT_LABEL:
        return Reason.BAD_LABEL
    return Reason.LABEL_IN_QUESTION if _gives_label_away(item) else None


def _usable(choices: tuple[str, ...]) -> bool:
    worded = {wording(choice) for choice in choices}
    letters_only = worded <= set("abcd")
    return (
        len(worded - {""}) == len(choices) and not letters_only and not any(map(_ABOUT_OTHER_OPTIONS.search, choices))
    )


def _gives_label_away(item: Item) -> bool:
    """A question may name its answer among others, and may hold the number that it comes to."""
    if item.kind not in (Kind.CHOICE, Kind.TEXT):
        return False
    question = f" {wording(item.question)} "
    answer = wording(item.in_words(item.label))
    if f" {answer} " not in question or not any(character.isalpha() for character in answer):
        return False
    return sum(f" {wording(choice)} " in question for choice in item.choices) < 2 and " or " not in question
