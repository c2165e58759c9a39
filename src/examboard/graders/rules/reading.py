"""The interface of the readers of choices, numbers and short text, and the sentence splitting that they share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from examboard.graders.rules.phrases import FILLER, caseless

MAX_ANSWER_LENGTH = 600


@dataclass(frozen=True)
class Reading:
    """An answer in canonical form. `hedged` is for "2 or 3", which is only right if the label lists both."""

    answer: str | None
    hedged: bool = False


# The model answered, but with nothing usable, so an earlier answer must not stand in.
NO_ANSWER = Reading(None)


class Reader(Protocol):
    """Extracts one kind of answer from text. None means that it found nothing, and the search goes on."""

    def whole(self, text: str) -> Reading | None:
        """The answer, if the text is an answer and nothing else."""

    def marked(self, text: str) -> Reading | None:
        """A stricter `whole`, for a part of a reply: the text must be unmistakably an answer."""

    def value(self, text: str) -> Reading | None:
        """The answer in a JSON string."""

    def opening(self, text: str) -> Reading | None:
        """The answer that the text begins with, as after `Answer:`."""

    def conclusion(self, text: str, bold: Sequence[str]) -> Reading | None:
        """The answer that the closing sentences assert, with no `Answer:`. `bold` are the reply's bold parts."""


_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St|Mt|Ms|vs|ca|Rs)\.)(?<!\b(?:Mrs|Mio|Mrd|e\.g|i\.e)\.)"
    r"(?<!approx\.)(?<!\d!) +(?![a-z])|[。।\n]"
    # After a capital, the stop may be an initial's: "John F. Kennedy".
    r"|(?<=[A-Z]\.) +(?=(?:It|Th[aeiu]\w*|So|But|Or|We|Wait|However|Actually|Hence|Option|[A-Z] [a-z]+)\b)"
)
_LEADING_FILLER = caseless(rf"(?:[\s:,•≈~]|\.{{3}}|\\approx|[-—] |{FILLER})*")
_SIGN_OFF = caseless(
    r"\W*(?:(?:i )?hope (?:this|that)|let me know|feel free|if you (?:have|need|want)|would you like"
    r"|do you want|thank|good luck|note\b|confidence|source)"
)


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if any(map(str.isalnum, part))]


def first_sentence(text: str) -> str:
    return next(iter(sentences(text)), text)


def closing_sentences(text: str) -> list[str]:
    """The sentences near the end, without the pleasantries that models sign off with."""
    tail = sentences(text[-3 * MAX_ANSWER_LENGTH :])
    whole_ones = tail[1:] if len(text) > 3 * MAX_ANSWER_LENGTH else tail
    return [part for part in whole_ones if len(part) <= MAX_ANSWER_LENGTH and not _SIGN_OFF.match(part)]


def without_filler(text: str) -> str:
    return _LEADING_FILLER.sub("", text, count=1)
