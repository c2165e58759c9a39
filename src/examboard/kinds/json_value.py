"""The `json` kind: the answer is a JSON value that must fit the item's `schema`, and equal its label if it has one."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from examboard.graders.base import Context, Grader
from examboard.graders.rules.cleaning import without_reasoning
from examboard.graders.rules.commitment import is_refusal
from examboard.kinds.base import Kind
from examboard.kinds.form import Draft, Form
from examboard.prompting import text
from examboard.records import Item, Score, Transcript, compact_json
from examboard.settings.schema import Settings
from examboard.vocabulary import Reason, Status

_FENCED = re.compile(r"^[ \t]*```\w*[ \t]*\r?\n(.*?)```[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_OPENING, _DEPTH_CHANGE = re.compile(r"[{\[]"), {"{": 1, "[": 1, "}": -1, "]": -1}
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[{}\[\]]')
_SCHEMA_KEYWORDS = {"$schema", "$ref", "type", "properties", "enum", "anyOf", "oneOf", "allOf"}


def canonical(source: str) -> str | None:
    """One spelling for all equal values: keys sorted, no spaces, 2.0 as 2. None if the text is not JSON."""

    def number(digits: str) -> float:
        return int(value) if (value := float(digits)).is_integer() else value

    try:
        value = json.loads(source, parse_float=number)
        spelt = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True, allow_nan=False)
    except (ValueError, RecursionError):
        return None
    return spelt.encode(errors="replace").decode()


def _bracketed(prose: str) -> Iterator[str]:
    """The outermost objects and arrays in a text. A part of a broken one is never taken for the whole."""
    position = 0
    while opening := _OPENING.search(prose, position):
        depth, position = 0, len(prose)
        for token in _STRING_OR_BRACKET.finditer(prose, opening.start()):
            depth += _DEPTH_CHANGE.get(token[0], 0)
            if depth == 0:
                position = token.end()
                break
        yield prose[opening.start() : position]


def read_json_answer(item: Item, reply: str) -> str | None:
    """The JSON that a reply gives: all of it, or else its last code block, or else the last in its prose."""
    visible = without_reasoning(reply)
    if whole := canonical(reply) or canonical(visible) or canonical(visible.rpartition("Answer:")[2]):
        return whole
    if blocks := [block for block in _FENCED.findall(visible) if canonical(block) or block.lstrip()[:1] in ("{", "[")]:
        return canonical(blocks[-1])
    # Prose has brackets of its own, such as a footnote's [1], so the type that was asked for comes first.
    opening = "[" if item.own_fields["schema"].get("type") == "array" else "{"
    parts = sorted(_bracketed(visible), key=lambda part: (part.startswith(opening), '"' in part))
    return canonical(parts[-1]) if parts else None


def _values_of(keyword: str, schema: Any) -> Iterator[Any]:
    if isinstance(schema, dict) and keyword in schema:
        yield schema[keyword]
    if isinstance(schema, dict | list):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            yield from _values_of(keyword, inner)


def _multiple_of(validator: Any, step: float, value: Any, _: Any) -> Iterator[Exception]:
    """The keyword in exact arithmetic. In floating point, 19.99 is no multiple of 0.01."""
    from jsonschema import ValidationError

    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value} is not a multiple of {step}")


@lru_cache(maxsize=256)
def _validator(schema_text: str) -> Any:
    """Raises ValueError for a schema that cannot be used. A `$ref` is never fetched."""
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    schema = json.loads(schema_text)
    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        raise ValueError('the schema must be a JSON object, such as {"type": "object"}. `{}` accepts any JSON.')
    validator = validators.validator_for(schema, Draft202012Validator)
    try:
        validator.check_schema(schema)
        validator = validators.extend(validator, {"multipleOf": _multiple_of})  # type: ignore[no-untyped-call]
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for reference in _values_of("$ref", schema):
            if isinstance(reference, str):
                resolver.lookup(reference)
        validator(schema, registry=Registry()).is_valid(None)
    except SchemaError as error:
        raise ValueError(f"the schema is not valid at {error.json_path}: {error.message[:200]}. Correct it.") from None
    except (Unresolvable, RecursionError):
        raise ValueError("a `$ref` in the schema leads nowhere inside it. Put what it names in `$defs`.") from None
    return validator(schema, registry=Registry())


def schema_error(schema: object, answer: str) -> str | None:
    """Where and how a JSON text breaks the schema, if it does."""
    try:
        error = next(_validator(compact_json(schema)).iter_errors(json.loads(answer)), None)
    except (RecursionError, OverflowError):
        return "it is too deep or too large to check"
    return error and f"{error.json_path}: {error.message[:300]}"


class JsonGrader(Grader):
    gives_reasons = True

    async def __call__(self, answer: Transcript, judge: str | None, context: Context) -> Score:
        given = read_json_answer(answer.item, answer.reply)
        if given is None:
            visible = without_reasoning(answer.reply).strip()
            status = Status.EMPTY if not visible else Status.REFUSED if is_refusal(visible) else Status.UNPARSED
            return Score(0.0, reason="it holds no valid JSON", status=status)
        if error := schema_error(answer.item.own_fields["schema"], given):
            return Score(0.0, reason=f"it does not fit the schema at {error}", extracted=given)
        if answer.item.label not in ("", given):
            return Score(0.0, reason="it differs from the label", extracted=given)
        return Score(1.0, extracted=given)


def _with_schema(draft: Draft, item: Item, _: Settings) -> Item | Reason:
    schema: Any = draft.get("schema")
    try:
        schema = json.loads(schema) if isinstance(schema, str) else schema
        _validator(compact_json(schema))
    except (ValueError, RecursionError):
        return Reason.BAD_SPEC
    # A model's regular expression could run for hours.
    has_pattern = any(isinstance(each, str) for each in _values_of("pattern", schema))
    if has_pattern or any(_values_of("patternProperties", schema)) or not _SCHEMA_KEYWORDS & schema.keys():
        return Reason.BAD_SPEC
    return replace(item, spec=compact_json({"schema": schema}).encode(errors="replace").decode())


_FORM = Form(
    "json",
    "json",
    "Its answer is one JSON object of three to eight values, which the candidate must work out or extract from facts "
    "that the question states. Replies are compared with yours exactly, so every value must have one right form: use "
    "numbers with their unit and rounding stated, booleans, a choice from an `enum`, or text copied from the "
    "question, and say how any array is ordered. The candidate is shown the question and the schema. Give the schema "
    "as a JSON Schema in which every property is required and no other is allowed, with no `pattern`, no `const` and "
    "nothing that gives the answer away. Give the schema and the answer each as a string that holds JSON.",
    {"question": text(), "schema": text(), "reasoning": text(), "answer": text()},
    _with_schema,
    cites=True,
    tokens=(320, 600),
)


class Json(Kind):
    name = "json"
    own_fields = ("schema",)
    forms = (_FORM,)
    grader = JsonGrader()
    instructions = "Answer the exam question with one JSON value that fits the schema, and nothing else."
    purpose = "answer_json"
    is_voted = label_is_json = True

    def recognises(self, fields: Mapping[str, Any], label: str) -> bool:
        schema = fields.get("schema")
        if not isinstance(schema, dict) or not _SCHEMA_KEYWORDS & schema.keys():
            return False
        if label.lstrip().startswith(("{", "[")):
            return True
        value = canonical(label)
        # With a plain label or none, the column may be something that the question is about.
        try:
            _validator(compact_json(schema))
        except ValueError:
            return False
        return not label or (value is not None and not schema_error(schema, value))

    def label_from_file(self, label: str, choices: Sequence[str], fields: Mapping[str, Any]) -> str:
        schema = fields.get("schema")
        _validator(compact_json(schema))
        if not super().label_from_file(label, choices, fields):
            return ""
        # A cell such as `red` or `42` may mean a string.
        readings = list(filter(None, [canonical(label), canonical(json.dumps(label))]))
        for reading in readings:
            if not schema_error(schema, reading):
                return reading
        if label.lstrip().startswith(("{", "[")) and not canonical(label):
            raise ValueError("the label is not valid JSON. Check its quotes, commas and spaces.")
        raise ValueError(f"the label does not fit the schema at {schema_error(schema, readings[0])}. Correct one.")

    def label_from_draft(self, answer: str) -> str | None:
        return canonical(answer)

    def check(self, item: Item) -> Reason | None:
        schema = item.own_fields["schema"]
        if schema_error(schema, item.label):
            return Reason.BAD_LABEL
        has_one_option = any(isinstance(options, list) and len(options) == 1 for options in _values_of("enum", schema))
        if (
            has_one_option
            or list(_values_of("const", schema))
            or item.label in map(canonical, _bracketed(item.question))
        ):
            return Reason.LABEL_IN_QUESTION
        return super().check(item)

    def shown(self, item: Item) -> str:
        return f"{item.question}\n\nJSON Schema: {json.dumps(item.own_fields['schema'], ensure_ascii=False)}"

    def read_answer(self, item: Item, reply: str, language: str | None) -> str | None:
        return read_json_answer(item, reply)

    def label_from_person(self, item: Item, text: str, language: str) -> str:
        try:
            return self.label_from_file(text, (), item.own_fields)
        except ValueError:
            raise ValueError("JSON that fits the item's schema") from None
