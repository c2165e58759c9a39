"""What all prompts share: model text as delimited data, reply schemas, and reading a JSON reply."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from examboard.gateway.calls import Message, Reply, Request
from examboard.gateway.gateway import Gateway
from examboard.vocabulary import Status

Parsed = TypeVar("Parsed")
Schema = dict[str, Any]

_TAGS = (
    *("question", "answer", "first", "second", "label", "proposal", "topic", "skill", "earlier"),
    *("passage", "reference", "policy", "example", "criteria"),
)
# Our own delimiters, and the `<|...|>` markers that a chat template would read as the end of a turn.
_DELIMITER = re.compile(rf"<(?=\s*/?\s*(?:{'|'.join(_TAGS)})\b|[|｜])", re.IGNORECASE)


def escape_tags(text: str) -> str:
    return _DELIMITER.sub("&lt;", text)


def tagged(tag: str, text: str) -> str:
    assert tag in _TAGS
    return f"<{tag}>{escape_tags(text)}</{tag}>"


def chat(instructions: str, *turns: str) -> tuple[Message, ...]:
    """The fixed part comes first, where a prefix cache finds it. Turns alternate, starting with the user's."""
    speakers = ("user", "assistant")
    said = ({"role": speakers[index % 2], "content": turn} for index, turn in enumerate(turns))
    return {"role": "system", "content": instructions}, *said


def in_language(code: str) -> str:
    if code == "en":
        return ""
    from babel import Locale

    return f" Write in {Locale.parse(code, sep='-').english_name}."


def record(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def text(pattern: str | None = None) -> Schema:
    """Embedded models are held to the pattern. Other endpoints are not, so parsers never rely on it."""
    return {"type": "string"} | ({"pattern": f"^{pattern}$"} if pattern else {})


def several(entry: Schema, count: int) -> Schema:
    return {"type": "array", "items": entry, "minItems": count, "maxItems": count}


def one_of(options: Sequence[str] | Sequence[int]) -> Schema:
    return {"type": "string" if isinstance(options[0], str) else "integer", "enum": list(options)}


# Patterns that end a small model's field where it would otherwise run on.
_LONGEST_PHRASE = 60
PHRASE = rf'[^"\\\n,{{}}\[\]]{{1,{_LONGEST_PHRASE}}}'
SENTENCE = r'[^"\\\n.]{8,200}\.'
QUESTION = r'[^"\\\n?<]{12,240}\?'
NUMERAL = r"-?[0-9]{1,12}(\.[0-9]{1,4})?"


def was_cut(phrase: str) -> bool:
    """Whether `PHRASE` ended it, allowing for a space that was stripped."""
    return len(phrase) >= _LONGEST_PHRASE - 2


def read_object(reply: Reply) -> Mapping[str, Any] | None:
    """The reply's JSON object, bare or in one code fence. Never one quoted in prose: it may be planted."""
    if reply.status is not Status.ANSWERED:
        return None
    bare = reply.text.removeprefix("```json").removeprefix("```").removesuffix("```")
    try:
        found = json.loads(bare, strict=False)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def read_text(value: object) -> str | None:
    """A field as tidy text, if it is text or a number."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return str(value).encode(errors="replace").decode().strip() or None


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
