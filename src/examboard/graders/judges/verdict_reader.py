"""Reading which of two answers a judge chose, from JSON or from prose.

The answers are the candidates' text. Whatever the judge quotes from them is taken out first, so that a verdict
planted in an answer is never read as the judge's.
"""

import json
import re
from collections.abc import Sequence

from examboard.prompting import without_fence

_NOUN = r"(?:output|answer|response|reply|assistant|option|model|candidate)"
_SIDE = (
    rf"(?:(?:the )?(?P<ordinal>first|second)(?: (?:{_NOUN}|one))?\b"
    rf"|(?:the )?{_NOUN} ?(?:\((?P<bracketed>[ab12])\)|(?P<letter>[ab12])\b)|(?<!\w)\((?P<bare>[ab])\))"
)
_DEGREE = r"(?:(?:a|the|clearly|slightly|much|far|overall|still|indeed|definitely|therefore|a bit|considered) )*"
_BETTER = r"(?:better|best|superior|preferable|preferred|stronger|winner)"
# From the most explicit down. Within one form, the last statement is the conclusion.
_STATEMENTS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"^\W*{_SIDE}\W*$",
        r"\[\[(?P<letter>[ab12])\]\]|^\W*(?P<bare>[ab12])\W*$",
        rf"(?:therefore|thus|so|hence|overall|in conclusion|in summary|verdict|decision|winner)[,:]? {_SIDE}"
        rf"(?: (?:is|would be|seems) {_DEGREE}{_BETTER}| wins|\W*$)",
        rf"{_SIDE} (?:is|would be|seems|as) {_DEGREE}{_BETTER}\b(?! (?:at|in terms of))",
        rf"(?:{_BETTER}(?: {_NOUN}| one| choice)?(?: for [\w ]{{1,40}}?)?(?: is| would be|\W*:)"
        rf"|i (?:would )?(?:choose|prefer|select|pick))\W+{_SIDE}",
        rf"^\W*{_SIDE}[^\w\n]*\n",
    )
)
_TIE = re.compile(
    r"\b(?:equally (?:good|bad|correct|well)|a tie|a draw|neither\b[^.]{0,40}\bis better)\b[^.]{0,60}\W*$"
)
_QUOTATION_WORDS, _LONGEST_READ = 4, 20_000


def read_verdict(reply: str, answers: Sequence[str] = ()) -> str | None:
    """`a` for the first, `b` for the second, `tie`, or None if the reply states no verdict of its own."""
    text = without_fence(reply.strip()).strip()
    try:
        found = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        found = None
    if isinstance(found, dict):
        better = found.get("better")
        return _stated(_plain(better)) if isinstance(better, str) and not is_echo(text, answers) else None
    return _stated(_without_quotations(_plain(text[-_LONGEST_READ:]), [_plain(answer) for answer in answers]))


def is_echo(reply: str, answers: Sequence[str]) -> bool:
    """Whether an answer contains the judge's whole reply, which the candidate may then have planted."""
    said = "".join(reply.removeprefix("```json").strip("`").casefold().split())
    return bool(said) and any(said in "".join(answer.casefold().split()) for answer in answers)


def _plain(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", re.sub(r"[*`]", "", text)).casefold().strip()


def _stated(text: str) -> str | None:
    if text == "tie":
        return text
    opening = re.match(rf"{_SIDE} is better\.", text)
    for statement in _STATEMENTS:
        if found := [each for each in statement.finditer(text) if not _is_negated_or_reported(text, each.start())]:
            # A reply that opens with one verdict and closes with the other has given none.
            return None if opening and _side(opening) != _side(found[-1]) else _side(found[-1])
    return "tie" if _TIE.search(text[-200:]) else None


def _side(statement: re.Match[str]) -> str:
    return "a" if next(filter(None, statement.groupdict().values())) in ("a", "1", "first") else "b"


def _is_negated_or_reported(text: str, start: int) -> bool:
    return bool(
        re.search(
            r"\b(?:not|whether|if|neither|nor|than|claims?|says?)\b[^.,;:\n]{0,25}$", text[max(0, start - 40) : start]
        )
    )


def _without_quotations(text: str, answers: Sequence[str]) -> str:
    """Blanks every run of four words that an answer has too, and every verdict that an answer states."""
    tokens = list(re.finditer(r"\w+", text))
    words, kept = [token[0] for token in tokens], list(text)
    for answer in answers:
        theirs = re.findall(r"\w+", answer)
        runs = set(zip(*(theirs[n:] for n in range(_QUOTATION_WORDS)), strict=False))
        spans = [
            (tokens[at].start(), tokens[at + _QUOTATION_WORDS - 1].end())
            for at in range(len(words) - _QUOTATION_WORDS + 1)
            if tuple(words[at : at + _QUOTATION_WORDS]) in runs
        ]
        stated = (each for statement in _STATEMENTS[1:] for each in statement.finditer(text))
        spans += [each.span() for each in stated if len(each[0]) > 3 and each[0] in answer]
        for start, end in spans:
            kept[start:end] = "_" * (end - start)
    return "".join(kept)
