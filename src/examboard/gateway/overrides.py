"""Putting the user's own instructions in place of a call's built-in ones."""

from collections.abc import Mapping
from dataclasses import replace

from examboard.gateway.calls import Request

DEFAULT = "{{default}}"


def overridden(request: Request, prompts: Mapping[str, str]) -> Request:
    """`prompts` maps a purpose to its instructions."""
    if not prompts.get(request.purpose):
        return request
    first, *turns = request.messages
    instructions = prompts[request.purpose].replace(DEFAULT, first["content"])
    return replace(request, messages=({"role": first["role"], "content": instructions}, *turns))
