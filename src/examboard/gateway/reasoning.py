"""Separating a model's reasoning from its answer, where both come in one text with tags such as `</think>`."""

import re
from bisect import bisect
from functools import lru_cache

_START = re.compile(r"\s*<(?:think|thinking|thought)>")
_END = re.compile(r"</(?:think|thinking|thought)>")
_BEFORE_A_MENTION = (" ", "`", '"', "'", "“", "‘", "(")
_SENTENCE_GOES_ON = re.compile(r"[.,;:!?)`\"'”’]| +[a-z]")
_SENTENCE_ENDED, _SENTENCE_STARTS = re.compile(r"[.!?] "), re.compile(r"(?: [a-z]+){3}")
_SENTENCE_SO_FAR = re.compile(r"[\w,:>] ")


def is_mention(tag: re.Match[str]) -> bool:
    """Whether the text speaks of a tag (in a sentence, in quotes or in a code block) and does not use it."""
    text, start, end = tag.string, tag.start(), tag.end()
    before, after = text[max(0, start - 2) : start], text[end : end + 3]
    if _SENTENCE_ENDED.fullmatch(before):
        # A short answer may follow the last sentence of the reasoning.
        is_in_sentence = bool(_SENTENCE_STARTS.match(text, end))
    elif after:
        is_in_sentence = before.endswith(_BEFORE_A_MENTION) and bool(_SENTENCE_GOES_ON.match(after))
    else:
        is_in_sentence = bool(_SENTENCE_SO_FAR.fullmatch(before))
    fences = _fences(text)
    is_in_code_block = bisect(fences, start) % 2 == 1 and len(fences) % 2 == 0
    return is_in_sentence or is_in_code_block


@lru_cache(maxsize=1)
def _fences(text: str) -> list[int]:
    return [fence.start() for fence in re.finditer("```", text)]


def split_reasoning(content: str) -> tuple[str, str]:
    """Return the answer and the reasoning.

    A chat template may open the block itself, so that only its end shows, and a cap may cut it before it closes.
    """
    tags = list(_END.finditer(content))
    ends = [tag for tag in tags if not is_mention(tag)]
    if not ends and _START.match(content):
        ends = tags[:1]
    reasoning, answer = (content[: ends[-1].start()], content[ends[-1].end() :]) if ends else ("", content)
    if _START.match(answer):
        reasoning, answer = reasoning + answer, ""
    return answer.strip(), _START.sub("", reasoning, count=1).strip()
