"""Read a reply without its label, then compare the two."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from examboard.vocabulary import Kind, Status

_STATED = re.compile(r'answer"?\s*(?::|is)\s*"?([^\n"]{1,200})', re.IGNORECASE)
_NUMBER = re.compile(r"-?\d{1,50}(?:\.\d{1,50}|/[1-9]\d{0,50})?")


@dataclass(frozen=True)
class Grade:
    status: Status
    score: float
    extracted: str | None
    unsettled: bool = False


def read_number(text: str, language: str | None = None) -> str | None:
    found = _NUMBER.fullmatch(text.strip().replace(",", ""))
    return found[0] if found else None


def read_answer(
    kind: Kind, reply: str, *, choices: Sequence[str] = (), language: str | None = None
) -> str | None:
    answer: str = (_STATED.findall(reply) or [reply])[-1].strip(" .*()\n")
    if kind == Kind.NUMBER:
        return read_number(answer, language)
    if kind == Kind.CHOICE:
        if answer in choices:
            return chr(ord("A") + choices.index(answer))
        return answer if re.fullmatch("[A-Z]", answer) else None
    return answer or None


def same_answer(kind: Kind, first: str, second: str) -> bool:
    if kind == Kind.NUMBER and _NUMBER.fullmatch(first) and _NUMBER.fullmatch(second):
        return Fraction(first) == Fraction(second)
    return first.casefold() == second.casefold()


def grade_reply(
    kind: Kind, label: str, reply: str, *, choices: Sequence[str] = (), language: str | None = None
) -> Grade:
    if not reply.strip():
        return Grade(Status.EMPTY, 0.0, None)
    answer = read_answer(kind, reply, choices=choices, language=language)
    if answer is None:
        return Grade(Status.UNPARSED, 0.0, None)
    return Grade(Status.GRADED, float(same_answer(kind, answer, label)), answer)
