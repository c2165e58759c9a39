"""Read the YAML file of judging criteria that `examboard calibrate` writes and a person may edit."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from examboard.readers.encoding import read_text
from examboard.readers.source import Source
from examboard.settings.judging import OwnAspect
from examboard.settings.section import Section, Text

FORMAT_VERSION = 1


class Entry(OwnAspect):
    aspect: Text
    judge: Text | None = None
    # What the test showed. It is for the reader, and grading ignores it.
    test: Any = None


class _File(Section):
    version: Literal["1"]
    rubric: Annotated[list[Entry], Field(min_length=1)]


def read_criteria(path: Path) -> list[dict[str, Any]]:
    """Return rows of `aspect, low, high, criteria, judge`. A row without a judge applies to every judge."""
    source = Source(path)
    try:
        # Every value is read as text, so that a judge called 4.10 keeps its name.
        given = YAML(typ="base", pure=True).load(read_text(path))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise source.error(f"it is not valid YAML{where}. Indent the criteria below `criteria: >-`.") from None
    version = given.get("version") if isinstance(given, dict) else None
    if isinstance(version, str) and version.isdecimal() and int(version) > FORMAT_VERSION:
        raise source.error(f"it is in format {version}, from a newer examboard. Upgrade to read it.")
    try:
        entries = _File.model_validate(given).rubric
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(f"entry {part + 1}" if isinstance(part, int) else part for part in first["loc"])
        problem = f"{place}: {first['msg'].removeprefix('Value error, ').lower()}" if place else "it holds no criteria"
        raise source.error(f"{problem}. It should be as `examboard calibrate` writes it.") from None
    rows: dict[tuple[str, str | None], dict[str, Any]] = {}
    for entry in entries:
        if (entry.aspect, entry.judge) in rows:
            raise source.error(f"{entry.aspect} has two entries for {entry.judge or 'every judge'}. Keep one.")
        rows[entry.aspect, entry.judge] = entry.model_dump(exclude={"test"})
    return list(rows.values())
