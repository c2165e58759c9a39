"""What all prompts share: model text as delimited data, chat turns, and the schemas of replies."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

Message = Mapping[str, str]
Schema = dict[str, Any]

_TAGS = (
    *("question", "answer", "first", "second", "label", "proposal", "topic", "skill", "earlier"),
    *("passage", "reference", "policy", "example", "criteria"),
)
# Our own delimiters, and the `<|...|>` markers that a chat template would read as the end of a turn.
_AFTER_BRACKET = rf"(?=\s*/?\s*(?:{'|'.join(_TAGS)})\b|[|｜])"
_DELIMITER, _ESCAPED_DELIMITER = (re.compile(start + _AFTER_BRACKET, re.IGNORECASE) for start in ("<", "&lt;"))


def escape_tags(text: str) -> str:
    """Keep a text from opening or closing a delimiter. It is for writers and judges, never for a candidate."""
    return _DELIMITER.sub("&lt;", text)


def unescape_tags(text: str, original: str) -> str:
    """Undo `escape_tags` in what a model wrote after it was shown `original`."""
    return text if escape_tags(original) == original else _ESCAPED_DELIMITER.sub("<", text)


def tagged(tag: str, text: str) -> str:
    assert tag in _TAGS
    return f"<{tag}>{escape_tags(text)}</{tag}>"


def chat(instructions: str, *turns: str) -> tuple[Message, ...]:
    """Build a conversation: the system message, then turns that alternate, starting with the user's."""
    speakers = ("user", "assistant")
    said = ({"role": speakers[index % 2], "content": turn} for index, turn in enumerate(turns))
    return {"role": "system", "content": instructions}, *said


def in_language(code: str) -> str:
    """The sentence that asks for a reply in the exam's language."""
    if code == "en":
        return ""
    from babel import Locale

    return f" Write in {Locale.parse(code, sep='-').english_name}."


def record(**fields: Schema) -> Schema:
    """The schema of an object with exactly these fields."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def text(pattern: str | None = None) -> Schema:
    """The schema of a string. Only embedded models are held to the pattern, so parsers never rely on it."""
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


def without_fence(reply: str) -> str:
    return reply.removeprefix("```json").removeprefix("```").removesuffix("```")


def read_text(value: object) -> str | None:
    """A field as tidy text, if it is text or a number."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return str(value).encode(errors="replace").decode().strip() or None
