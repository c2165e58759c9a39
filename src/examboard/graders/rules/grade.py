"""Read a reply without its label, then compare the two."""

from collections.abc import Sequence
from dataclasses import dataclass

from examboard.graders.rules.choice_reader import ChoiceReader
from examboard.graders.rules.cleaning import plain, plain_characters, without_reasoning
from examboard.graders.rules.commitment import committed_answer, is_refusal
from examboard.graders.rules.comparison import compare, is_mathematics, is_words
from examboard.graders.rules.expressions import is_list
from examboard.graders.rules.number_reader import NumberReader
from examboard.graders.rules.numerals import convention_for
from examboard.graders.rules.options import Options
from examboard.graders.rules.reading import LONGEST_ANSWER, Reader
from examboard.graders.rules.text_reader import TextReader, same_words
from examboard.vocabulary import Kind, Status


@dataclass(frozen=True)
class Grade:
    status: Status
    score: float
    extracted: str | None
    unsettled: bool = False  # a text answer that rules can neither match nor rule out


def grade_reply(
    kind: Kind, label: str, reply: str, *, choices: Sequence[str] = (), language: str | None = None
) -> Grade:
    """Grade the answer that a reply commits to. `language` is a BCP 47 code, or None when not known."""
    text = _visible(reply)
    if not text:
        return Grade(Status.EMPTY, 0.0, None)
    numbers = _number_reader(text, language)
    for read_as in _kinds_to_try(kind, label):
        reading = committed_answer(text, _reader(read_as, choices, numbers))
        if reading.answer is None:
            continue
        # "2 or 3" is a hedge, unless the question asked for both roots.
        if reading.hedged and not (is_list(label) if read_as == Kind.NUMBER else same_words(reading.answer, label)):
            break
        same = compare(read_as, reading.answer, label, numbers)
        unsettled = same is None and kind == Kind.TEXT
        return Grade(Status.GRADED, float(bool(same)), reading.answer, unsettled)
    return Grade(Status.REFUSED if is_refusal(text) else Status.UNPARSED, 0.0, None)


def read_answer(kind: Kind, reply: str, *, choices: Sequence[str] = (), language: str | None = None) -> str | None:
    """The answer that a reply commits to: a letter, a plain number or expression, or a short text."""
    text = _visible(reply)
    reading = committed_answer(text, _reader(kind, choices, _number_reader(text, language)))
    return None if reading.hedged else reading.answer


def same_answer(kind: Kind, first: str, second: str) -> bool:
    """Whether two canonical answers or labels are the same, in either order."""
    return bool(compare(kind, first, second) or (kind == Kind.TEXT and compare(kind, second, first)))


def read_number(text: str, language: str | None = None) -> str | None:
    """The canonical form (`1450`, `0.25`, `1/3`, `25%`) of a text that is one number and perhaps a unit."""
    if len(text) > LONGEST_ANSWER:
        return None
    number = _number_reader(text, language).quantity(plain(text))
    return str(number) if number else None


def _kinds_to_try(kind: Kind, label: str) -> tuple[Kind, ...]:
    """Benchmarks such as MATH give one kind to labels of both sorts."""
    if kind == Kind.TEXT and is_mathematics(label):
        return Kind.NUMBER, Kind.TEXT
    if kind == Kind.NUMBER and is_words(label):
        return (Kind.TEXT,)
    return (kind,)


def _visible(reply: str) -> str:
    return plain_characters(without_reasoning(reply)).strip()


def _number_reader(text: str, language: str | None) -> NumberReader:
    return NumberReader(convention_for(text, language), language)


def _reader(kind: Kind, choices: Sequence[str], numbers: NumberReader) -> Reader:
    if kind == Kind.CHOICE:
        return ChoiceReader(Options(choices, numbers))
    if kind == Kind.NUMBER:
        return numbers
    if kind == Kind.TEXT:
        return TextReader()
    raise ValueError(f"Items of kind {kind} are graded by judges, not by rule.")
