"""What code can tell about a draft without knowing the subject."""

import re
import unicodedata

from examboard.records import Item
from examboard.vocabulary import Kind, Reason

_SHORTEST_QUESTION = 8
_LONGEST_TEXT_LABEL = 6
# A right option is too long if it has this many times the characters of every wrong one, and this many more.
_LONGER_BY, _LONGER_THAN = 1.8, 20
_FILLERS = """a an the of is are was were do does did to in on for by at as it its that this which what and be
has have called known please
der die das den dem des ein eine einer eines ist sind von zu im und welche welcher welches wird
le la les un une de du est el los las es en"""
FILLER_WORDS = frozenset(_FILLERS.split())
_ARTICLE = re.compile(r"\b(?:the|an|der|die|das|den|dem) ")
_NEGATION = re.compile(
    r"\b(?:not|no|never|except|cannot|without|nicht|nie|niemals|kein\w*|außer|ohne|pas|jamais|sauf|sans|nunca|excepto"
    r"|non|não|niet|geen|не|нет)\b|n['’]t\b|不|没|ない",
    re.IGNORECASE,
)
_ABOUT_OTHER_OPTIONS = re.compile(
    r"(?i:\b(?:all|none|both|neither|any) of (?:the above|the other\w*|these|them)\b|\b(?:all|none) (?:the )?above\b"
    r"|\b(?:alle|keine[rs]?|beide)(?: der)? (?:oben |vor)?(?:genannten|obigen|antworten)\b"
    r"|\b(?:toutes les|aucune des) réponses\b|\b(?:todas|ninguna de) las anteriores\b)"
    r"|^(?i:both |only |options? |sowohl )?\(?[A-D]\)?(?:,| and| or| und| oder| als auch) \(?[A-D]\)?\.?$"
)
_LISTS_OPTIONS = re.compile(r"(?<![\w(])\(?[Aa][).] .{1,200}\s\(?[Bb][).] .{1,200}\s\(?[Cc][).] ", re.DOTALL)
_NEEDS_OPTIONS = re.compile(r"\bwhich (one )?of (the following|these)\b[^:]*$", re.IGNORECASE)


def wording(text: str) -> str:
    """Text without its case, spacing and sentence punctuation. Signs and decimal points count."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub(r"[?!;\"“”‘’。、]|[.,:](?!\d)", " ", plain).split())


def negated(question: str) -> bool:
    return bool(_NEGATION.search(question))


def fault_in(item: Item) -> Reason | None:
    if len(item.question) < _SHORTEST_QUESTION or _LISTS_OPTIONS.search(item.question):
        return Reason.MALFORMED
    if item.kind is Kind.CHOICE:
        if not _usable(item.choices):
            return Reason.BAD_CHOICES
        if _stands_out(item):
            return Reason.LABEL_BY_LENGTH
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


def _stands_out(item: Item) -> bool:
    right = item.in_words(item.label)
    longest_wrong = max(len(choice) for choice in item.choices if choice != right)
    return not item.image and len(right) >= max(_LONGER_BY * longest_wrong, longest_wrong + _LONGER_THAN)


def _gives_label_away(item: Item) -> bool:
    """A question may name its answer among others, and may hold the number that it comes to."""
    if item.kind not in (Kind.CHOICE, Kind.TEXT) or item.image:
        return False
    question, answer, *choices = (
        f" {_ARTICLE.sub('', wording(each))} " for each in (item.question, item.in_words(item.label), *item.choices)
    )
    if answer not in question or not any(character.isalpha() for character in answer):
        return False
    return sum(choice in question for choice in choices) < 2 and not re.search(" (or|oder|ou) ", question)
