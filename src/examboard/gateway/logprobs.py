"""Log-probabilities, cut down to what expected scores need: the rivals of each number near a reply's end."""

import json
import math
from contextlib import suppress
from typing import Any, NamedTuple

_MOST_NUMBERS = 64
CONTEXT_BYTES = 80


class NumberToken(NamedTuple):
    # The text that leads up to it. Tokens of thought may come first, so a position would say nothing.
    before: str
    token: str
    chances: dict[str, float]


def condensed(tokens: Any) -> str | None:
    """From a completion's `logprobs.content`. One of another shape counts as none."""
    numbers, before = [], b""
    with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
        for each in tokens:
            if _is_number(each["token"]):
                numbers.append(NumberToken(before.decode(errors="replace"), each["token"].strip(), _chances(each)))
            # A character may be split between tokens.
            before = (before + bytes(list(each.get("bytes") or each["token"].encode())))[-CONTEXT_BYTES:]
        return json.dumps(numbers[-_MOST_NUMBERS:]) if numbers else None
    return None


def number_tokens(logprobs: str | None) -> list[NumberToken]:
    return [NumberToken(*each) for each in json.loads(logprobs or "[]")]


def _is_number(token: str) -> bool:
    return token.isascii() and token.strip().isdecimal() and len(token) < 10


def _chances(position: dict[str, Any]) -> dict[str, float]:
    rivals = {each["token"]: each["logprob"] for each in (position, *(position.get("top_logprobs") or ()))}
    chances: dict[str, float] = {}
    for token, logprob in rivals.items():
        if _is_number(token) and logprob <= 1e-3:
            chances[token.strip()] = round(chances.get(token.strip(), 0) + math.exp(logprob), 6)
    return chances
