"""Comparing texts by their words, whatever their case, spacing and punctuation."""

import re
import unicodedata

_NEGATION = re.compile(
    r"\b(?:not|no|never|except|cannot|without|nicht|nie|niemals|kein\w*|außer|ohne|pas|jamais|sauf|sans|nunca|excepto"
    r"|non|não|niet|geen|не|нет)\b|n['’]t\b|不|没|ない",
    re.IGNORECASE,
)


def wording(text: str) -> str:
    """Text without its case, spacing and sentence punctuation. Signs and decimal points count."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub(r"[?!;\"“”‘’。、]|[.,:](?!\d)", " ", plain).split())


def negated(question: str) -> bool:
    return bool(_NEGATION.search(question))
