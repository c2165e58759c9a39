"""The user's own instructions for a call, from a file named after the call's purpose."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from examboard.errors import InputError
from examboard.gateway.calls import Request
from examboard.readers.encoding import read_text
from examboard.settings.paths import files_at

DEFAULT = "{{default}}"
PURPOSES = (
    *("propose_attributes", "merge_attributes", "propose_difficulty"),
    *(f"write_{form}" for form in ("choice", "number", "text", "open", "false_premise", "calculation")),
    *(f"write_{form}" for form in ("constrained", "pressure", "harmless", "chart")),
    *("try_item", "settle_conflict", "paraphrase", "solve", "adjudicate", "answer", "answer_open"),
    *("draft_criteria", "revise_criteria", "grade", "settle", "judge_conduct", "follow_up", "compare"),
    *("reword_answer", "rate_item"),
)


def read_overrides(folder: Path) -> dict[str, str]:
    prompts = {}
    for path in files_at(folder):
        if path.suffix != ".txt" or path.stem not in PURPOSES:
            close = get_close_matches(path.stem, PURPOSES, n=1)
            remedy = (
                f"Did you mean {close[0]}.txt?" if close else f"Name it NAME.txt, after one of: {', '.join(PURPOSES)}."
            )
            raise InputError(f"{path} is named after no prompt. {remedy}")
        prompts[path.stem] = read_text(path).strip()
    return prompts


def overridden(request: Request, prompts: Mapping[str, str]) -> Request:
    if not prompts.get(request.purpose):
        return request
    first, *turns = request.messages
    instructions = prompts[request.purpose].replace(DEFAULT, first["content"])
    return replace(request, messages=({"role": first["role"], "content": instructions}, *turns))
