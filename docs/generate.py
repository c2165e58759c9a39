"""Write the files that come from the code: the references, and the checkout's own project files."""

import ast
import inspect
import sys
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from enum import Enum
from io import StringIO
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

import typer
from pydantic import BaseModel

from examboard.cli.app import app
from examboard.pipeline.declarations import STAGES
from examboard.settings.model import Model
from examboard.settings.schema import Settings
from examboard.settings.section import Section
from examboard.tables.catalogue import TABLES
from examboard.tables.common import ITEM
from examboard.tables.spec import Column
from examboard.vocabulary import Reason

CHECKOUT = Path(__file__).parents[1]
NOTICE = "<!-- Written by docs/generate.py from the code. -->\n"

SETTINGS = """\
# Settings

A project's settings are in `params.yaml`. Only `subject`, `size` and `models` are required. An unknown or wrong
setting is an error that names it. Values are taken as typed, so `language: no` is Norwegian and `model: 4.10`
keeps its zero. A date needs quotes, because DVC cannot read a bare one.

```yaml
subject: German household insurance
size: 100
models:
  ours:
    model: qwen3:8b
    base_url: http://localhost:11434/v1
    roles: [generator, candidate, judge]
```
"""

TABLES_OPENING = """\
# The tables

Each stage writes Parquet files into its own folder here, beside `checks.json`, the results of their Great
Expectations suites. DVC tracks them; git holds only this page. A file's format version is in its Parquet
metadata, as `examboard.format_version`. Scores and rates run from 0 to 1. `report/` holds `index.html` and DVC's
metrics and plots. `examboard renew` writes `history/`.
"""

STATUSES = """\
## Statuses

| Status | Meaning | Score |
|---|---|---|
| answered | a reply arrived and is not graded yet | |
| graded | by rule or by a judge | 0 to 1 |
| unparsed, empty, refused, truncated | the model's doing | 0, and counted as forfeited |
| failed, filtered, not_applicable | not the model's doing | null |
| unreadable | the judge's reply could not be read, twice | null |
"""


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]]) + "\n"


def meanings(cls: type) -> dict[str, str]:
    """The docstring under each of a class's attributes."""
    found = {}
    for owner in reversed(cls.__mro__):
        if owner.__module__.startswith("examboard"):
            for above, below in pairwise(ast.parse(inspect.getsource(owner)).body[0].body):
                if isinstance(above, ast.AnnAssign | ast.Assign) and isinstance(below, ast.Expr):
                    name = above.target if isinstance(above, ast.AnnAssign) else above.targets[0]
                    found[name.id] = " ".join(below.value.value.split())
    return found


def shown(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {shown(inner)}" for key, inner in value.items())
    if isinstance(value, tuple | list):
        return ", ".join(map(shown, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | Enum):
        return f"`{value}`" if value else ""
    return f"{value:g}" if isinstance(value, int | float) else ""


def setting_rows(section: type[BaseModel], names: list[str], prefix: str = "") -> Iterator[list[str]]:
    said = meanings(section)
    for name in names:
        field = section.model_fields[name]
        inner = [
            each
            for each in (field.annotation, *get_args(field.annotation))
            if inspect.isclass(each) and issubclass(each, Section) and each is not Model and meanings(each)
        ]
        if name in said:
            yield [f"`{prefix}{name}`", shown(field.default), said[name]]
        elif not inner:
            sys.exit(f"The setting {prefix}{name} needs a docstring.")
        for each in inner:
            keyed = "NAME." if getattr(field.annotation, "__origin__", None) is dict else ""
            yield from setting_rows(each, list(each.model_fields), f"{prefix}{name}.{keyed}")


def settings_page() -> str:
    parts = [SETTINGS]
    for group in (Settings, Model, *reversed(Settings.__bases__)):
        if rows := list(setting_rows(group, list(inspect.get_annotations(group)))):
            parts += [f"## {group.__doc__}\n", table(["Setting", "Default", "Meaning"], rows)]
    return "\n".join(parts)


def columns(listed: tuple[Column, ...]) -> str:
    def described(column: Column) -> str:
        short_list = column.name not in ("status", "reason") and ", ".join(column.among)
        return f"`{column.name}`" + (f" ({note})" if (note := column.means or short_list) else "")

    return ", ".join(map(described, listed))


def tables_page() -> str:
    rows = {}
    written = [name for stage in STAGES.values() for name in stage.tables]
    for name in [*written, *(name for name in TABLES if name not in written)]:
        alike = name.endswith(("/calls", "/rejects"))
        described = columns(TABLES[name].columns).replace(columns(ITEM), "the item columns")
        rows[f"*/{name.split('/')[1]}" if alike else name] = [TABLES[name].row, described]
    listed = [[f"`{name}`", *rows[name]] for name in sorted(rows, key=lambda name: name.startswith("*"))]
    reasons = [[reason.value, meanings(Reason)[reason.name]] for reason in Reason]
    parts = [TABLES_OPENING, f"The item columns are {columns(ITEM)}.\n"]
    parts += [table(["Table", "One row for each", "Columns"], listed), STATUSES]
    return "\n".join([*parts, "## Reasons for rejecting\n", table(["Reason", "Meaning"], reasons)])


def commands_page() -> str:
    parts = ["# Commands\n", "A command exits 0 on success, 2 on bad input or settings, and 1 otherwise.\n"]
    for name, command in typer.main.get_command(app).commands.items():
        if not command.hidden:
            rows = [[f"`{usage(each)}`", each.help or ""] for each in command.params if not each.hidden]
            parts += [f"## `examboard {name}`\n", f"{inspect.cleandoc(command.help)}\n"]
            parts += [table(["Argument", "Meaning"], rows)] if rows else []
    return "\n".join(parts)


def usage(parameter: Any) -> str:
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return value if parameter.required else f"[{value}]"
    return parameter.opts[0] + ("" if parameter.is_flag else f" {value}")


def project_files() -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        app(["init", folder], standalone_mode=False)
        return {name: Path(folder, name).read_text() for name in ("params.yaml", "dvc.yaml", "prefect.yaml")}


def generated() -> dict[str, str]:
    pages = {"docs/settings.md": settings_page(), "docs/commands.md": commands_page(), "data/README.md": tables_page()}
    return {name: NOTICE + page for name, page in pages.items()} | project_files()


if __name__ == "__main__":
    for name, text in generated().items():
        (CHECKOUT / name).write_text(text, encoding="utf-8")
