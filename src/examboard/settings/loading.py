"""Reading `params.yaml`, and saying what is wrong with it."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from examboard.errors import InputError
from examboard.settings.judging import OwnAspect
from examboard.settings.model import Model, Price
from examboard.settings.schema import Settings
from examboard.settings.section import Scalar, Section

FILE_NAME = "params.yaml"
_OTHER_NAMES = {"api_key": "api_key_env", "key": "api_key_env", "url": "base_url", "name": "model"}


class _TextConstructor(SafeConstructor):
    """Leaves scalars as typed and lets the schema convert them, so that a model `4.10` stays `4.10`."""

    def construct_as_typed(self, node: Any) -> Scalar:
        scalar = Scalar(self.construct_scalar(node))
        scalar.value = SafeConstructor.yaml_constructors[node.tag](self, node)
        return scalar

    def refuse_date(self, node: Any) -> None:
        raise InputError(
            f"{FILE_NAME} has a bare date at line {node.start_mark.line + 1}, which DVC cannot read.\n"
            f'Put quotes around it: "{node.value}".'
        )


for _tag in ("int", "float", "bool"):
    _TextConstructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _TextConstructor.construct_as_typed)
_TextConstructor.add_constructor("tag:yaml.org,2002:timestamp", _TextConstructor.refuse_date)


def load_settings(project: Path) -> Settings:
    try:
        return parse_settings((project / FILE_NAME).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise InputError(
            f"There is no {FILE_NAME} in {project}.\nGo to a project's folder, or make one with `examboard init DIR`."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{FILE_NAME} is not UTF-8, the only encoding DVC reads. Save it as UTF-8.") from None


def parse_settings(text: str) -> Settings:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _TextConstructor
    try:
        given = yaml.load(text)
    except YAMLError as error:
        raise InputError(_explain_syntax(error)) from None
    return validated({} if given is None else given, f"{FILE_NAME} needs mending")


def validated(given: object, heading: str) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        problems = "\n".join(f"  {line}" for line in _explain_all(error.errors()))
        raise InputError(f"{heading}:\n{problems}") from None


def _explain_syntax(error: YAMLError) -> str:
    where = ""
    if isinstance(error, MarkedYAMLError) and error.problem_mark:
        # The parser quotes both values of a repeated key, and one may be a secret.
        problem = re.sub(r" with value .*", "", str(error.problem), flags=re.DOTALL)
        where = f" at line {error.problem_mark.line + 1}: {problem}"
    return (
        f"{FILE_NAME} is not valid YAML{where}.\n"
        "Indent with spaces, name each setting once, and put quotes around text that holds `: ` or ` #`."
    )


def _explain_all(errors: Sequence[ErrorDetails]) -> Iterable[str]:
    misspelt = {
        (*error["loc"][:-1], _suggestion(error["loc"])) for error in errors if error["type"] == "extra_forbidden"
    }
    for error in errors:
        # A list whose only entry is wrong is also "too short", which would only confuse.
        has_inner = any(o["loc"][: len(error["loc"])] == error["loc"] != o["loc"] for o in errors)
        if not has_inner and not (error["type"] == "missing" and error["loc"] in misspelt):
            yield _explain(error)


def _explain(error: ErrorDetails) -> str:
    place = error["loc"]
    name = ".".join(str(part) for part in place if isinstance(part, str) and part != "[key]") or "the file"
    match error["type"]:
        case "extra_forbidden":
            suggestion = _suggestion(place)
            if suggestion:
                return f"{name} is not a setting. Did you mean {suggestion}?"
            return f"{name} is not a setting. Here you can set: {', '.join(_section(place).model_fields)}."
        case "missing":
            return f"{name} is missing."
        case "value_error":
            return f"{name} {error['ctx']['error']}."
        case "model_type" | "dict_type":
            return f"{name} must be a map, with an indented `name: value` on each line."
        case "enum" | "literal_error":
            allowed = re.findall(r"'(\w+)'", error["ctx"]["expected"])
            close = get_close_matches(str(error["input"]).lower(), allowed, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            return f"{name}: {error['input']!r} is not one of {', '.join(allowed)}.{hint}"
        case "string_type":
            return f"{name} must be text. Put quotes around it."
        case _:
            return f"{name}: {error['msg'].replace('Input should', 'must')}."


def _section(place: Sequence[Any]) -> type[Section]:
    """The section in which the last name of `place` was written."""
    if len(place) == 1:
        return Settings
    if place[0] == "models":
        return Price if len(place) > 3 else Model
    if place[0] == "aspects":
        return OwnAspect
    section: type[Section] = Settings.model_fields[place[0]].annotation  # type: ignore[assignment]
    return section


def _suggestion(place: Sequence[Any]) -> str | None:
    name, known = str(place[-1]).lower(), _section(place).model_fields
    if _OTHER_NAMES.get(name) in known:
        return _OTHER_NAMES[name]
    nested = {
        inner: f"{outer}.{inner}"
        for outer, field in Settings.model_fields.items()
        if not get_args(field.annotation)
        for inner in getattr(field.annotation, "model_fields", ())
    }
    options = nested | {option: option for option in known}
    close = get_close_matches(name, options, n=1, cutoff=0.7)
    return options[close[0]] if close else None
