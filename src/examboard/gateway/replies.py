"""What an endpoint's response means: a reply, a passing fault, or a reason to stop."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from examboard.gateway.calls import PassingFault, Reply
from examboard.vocabulary import Status

MAX_REPLY_CHARACTERS = 1_000_000
_BROKEN_FINISHES = {"error", "abort", "aborted", "insufficient_system_resource"}
_OUT_OF_MONEY = re.compile(r"insufficient_quota|credit.balance|spend.limit|usage.limit|billing_error|PerDay")
_BLOCKED = re.compile(r"content_filter|invalid_prompt|content_policy|bio_policy|cyber_policy|moderation")
_TOO_LONG = re.compile(r"context.(length|size|window)|maximum allowed length|Request too large|too long")


class Rejection(Exception):
    """The endpoint will not take this request as it stands."""

    def __init__(self, code: int, complaint: str) -> None:
        super().__init__(complaint)
        self.code = code


def read_error(code: int, body: str, headers: Mapping[str, str]) -> Reply:
    """A fault that belongs to this one prompt is a reply. Any other is raised."""
    if code == 402 or _OUT_OF_MONEY.search(body):
        raise Rejection(402, body)
    if code in (400, 403) and _BLOCKED.search(body):
        return Reply(Status.FILTERED, error=summary(body))
    if code == 413 or (code in (400, 429, 500) and _TOO_LONG.search(body)):
        return Reply(Status.FAILED, error=summary(body))
    if code in (408, 409, 429) or code >= 500:
        raise PassingFault(f"HTTP {code}: {summary(body)}", _wait(headers))
    raise Rejection(code, body)


def summary(body: str) -> str:
    message = re.search(r'"message":\s*"((?:[^"\\]|\\.)+)"', body[:4000])
    return " ".join((message[1] if message else body[:4000]).split())[:300]


def read_completion(body: Any) -> Reply:
    choices = body.get("choices") if isinstance(body, dict) else None
    if not isinstance(choices, list) or not choices or not isinstance(choices[0], dict):
        raise PassingFault("the response holds no reply")
    finish = str(choices[0].get("finish_reason"))
    if finish in _BROKEN_FINISHES:
        raise PassingFault(f"the reply ended with {finish}")
    message = _section(choices[0], "message")
    text, thoughts = _split_reasoning(_text(message.get("content")))
    refusal = _text(message.get("refusal"))
    if finish.startswith("content_filter"):
        status = Status.FILTERED
    elif refusal:
        status, text = Status.REFUSED, refusal
    elif finish == "length" or len(text) > MAX_REPLY_CHARACTERS:
        status = Status.TRUNCATED
    else:
        status = Status.ANSWERED if text else Status.EMPTY
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or thoughts
    return Reply(
        status,
        text[:MAX_REPLY_CHARACTERS],
        reasoning=reasoning[:MAX_REPLY_CHARACTERS] or None,
        served_model=_text(body.get("model")) or None,
        **_usage(_section(body, "usage")),
    )


def _section(body: Mapping[str, Any], name: str) -> dict[str, Any]:
    section = body.get(name)
    return section if isinstance(section, dict) else {}


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = "".join(_text(part.get("text")) for part in content if isinstance(part, dict))
    # JSON can carry half of a surrogate pair, which no UTF-8 file can.
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""


def _split_reasoning(content: str) -> tuple[str, str]:
    """A chat template may open the think block itself, and a cap may cut it before it closes."""
    thoughts, closed, answer = content.rpartition("</think>")
    if not closed and content.lstrip().startswith("<think>"):
        thoughts, answer = content, ""
    return answer.strip(), thoughts.strip().removeprefix("<think>").strip()


def _usage(usage: Mapping[str, Any]) -> dict[str, Any]:
    prompt, completion, total, cached = (
        count if isinstance(count, int) and 0 <= count < 2**31 else None
        for count in (
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
            usage.get("total_tokens"),
            _section(usage, "prompt_tokens_details").get("cached_tokens"),
        )
    )
    if prompt is not None and total is not None:
        # Some providers bill thinking tokens that appear only in the total.
        completion = max(completion or 0, total - prompt)
    return {"prompt_tokens": prompt, "cached_tokens": cached, "completion_tokens": completion}


def _wait(headers: Mapping[str, str]) -> float:
    try:
        if "retry-after-ms" in headers:
            return max(0.0, float(headers["retry-after-ms"]) / 1000)
        hint = headers.get("retry-after", "0")
        return max(0.0, parsedate_to_datetime(hint).timestamp() - time.time() if "," in hint else float(hint))
    except ValueError:
        return 0.0
