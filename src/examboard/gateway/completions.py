"""Reading a chat completion, in the many shapes that endpoints give it."""

import math
from collections.abc import Mapping
from typing import Any

from examboard.gateway.calls import Reply, TransientError
from examboard.gateway.logprobs import condensed
from examboard.gateway.reasoning import split_reasoning
from examboard.vocabulary import Status

MAX_REPLY_CHARACTERS = 1_000_000
_BROKEN_FINISHES = {"error", "abort", "aborted", "insufficient_system_resource"}


def read_completion(body: Any) -> Reply:
    choices = body.get("choices") if isinstance(body, dict) else None
    if not isinstance(choices, list) or not choices or not isinstance(choices[0], dict):
        raise TransientError("the response holds no reply", lost=True)
    finish = str(choices[0].get("finish_reason"))
    if finish in _BROKEN_FINISHES:
        raise TransientError(f"the reply ended with {finish}", lost=True)
    message = _section(choices[0], "message")
    text, thoughts = split_reasoning(as_text(message.get("content")))
    refusal = as_text(message.get("refusal"))
    if finish.startswith("content_filter"):
        status = Status.FILTERED
    elif refusal or finish == "refusal":
        status, text = Status.REFUSED, refusal or text
    else:
        status = Status.TRUNCATED if finish in ("length", "max_tokens") else status_of(text)
    reasoning = as_text(message.get("reasoning_content") or message.get("reasoning")) or thoughts
    return Reply(
        status,
        text[:MAX_REPLY_CHARACTERS],
        reasoning=reasoning[:MAX_REPLY_CHARACTERS] or None,
        logprobs=condensed(_section(choices[0], "logprobs").get("content")),
        served_model=as_text(body.get("model")) or None,
        **_usage(_section(body, "usage")),
    )


def status_of(text: str) -> Status:
    if len(text) > MAX_REPLY_CHARACTERS:
        return Status.TRUNCATED
    return Status.ANSWERED if text else Status.EMPTY


def as_text(content: Any) -> str:
    if isinstance(content, list):
        content = "".join(as_text(part.get("text")) for part in content if isinstance(part, dict))
    # JSON can carry half of a surrogate pair, which no UTF-8 file can.
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""


def _section(body: Mapping[str, Any], name: str) -> dict[str, Any]:
    section = body.get(name)
    return section if isinstance(section, dict) else {}


def _usage(usage: Mapping[str, Any]) -> dict[str, Any]:
    details = _section(usage, "prompt_tokens_details")
    prompt, completion, total, cached, written = (
        count if isinstance(count, int) and 0 <= count < 2**31 else None
        for count in (
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
            usage.get("total_tokens"),
            details.get("cached_tokens", usage.get("prompt_cache_hit_tokens")),
            details.get("cache_write_tokens"),
        )
    )
    if prompt is not None and total is not None:
        # Some providers bill thinking tokens that appear only in the total.
        completion = max(completion or 0, total - prompt)
    billed = usage.get("cost")
    return {
        "prompt_tokens": prompt,
        "cached_tokens": cached,
        "cache_write_tokens": written,
        "completion_tokens": completion,
        "billed": float(billed) if isinstance(billed, int | float) and 0 <= billed < math.inf else None,
    }
