"""Reading a JSON reply, and asking again when it cannot be read."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from examboard.gateway.calls import Reply, Request
from examboard.gateway.gateway import Gateway
from examboard.prompting import read_text, without_fence
from examboard.vocabulary import Status

Parsed = TypeVar("Parsed")


def read_object(reply: Reply) -> Mapping[str, Any] | None:
    """The reply's JSON object, bare or in one code fence. Never one quoted in prose: it may be planted."""
    if reply.status is not Status.ANSWERED:
        return None
    try:
        found = json.loads(without_fence(reply.text), strict=False)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def read_field(reply: Reply, name: str) -> str:
    """One field of the reply's JSON object as text. Empty if there is none."""
    return read_text((read_object(reply) or {}).get(name)) or ""


async def ask_until_read(
    gateway: Gateway, model: str, request: Request, parse: Callable[[Reply], Parsed | None], tries: int = 2
) -> tuple[Parsed | None, Status]:
    """Ask again when a reply cannot be read. The status is GRADED, UNREADABLE, or why there was no reply."""
    for attempt in range(tries):
        reply = await gateway.ask(model, request)
        if reply.status in (Status.FAILED, Status.FILTERED, Status.NOT_APPLICABLE):
            return None, reply.status
        if (parsed := parse(reply)) is not None:
            return parsed, Status.GRADED
        # At temperature 0 the same reply would come back.
        request = replace(request, attempt=attempt + 1, temperature=max(request.temperature, 0.5))
    return None, Status.UNREADABLE
