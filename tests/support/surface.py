"""Everything that a user's program can rely on, as one list of names."""

import dataclasses
import inspect
import warnings

import typer

import examboard
from editions.kit import as_json
from examboard.cli.app import app
from examboard.settings.schema import Settings
from examboard.tables.catalogue import TABLES


def surface(project):
    """`project` has the editions `first` and `second`."""
    return sorted({*_commands(), *_settings(), *_api(), *_columns(), *_json_fields(project)})


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"command {name}"
        for each in command.params:
            for option in each.opts:
                yield f"command {name} {option} default={each.default!r} required={each.required}"


def _settings():
    with warnings.catch_warnings(action="ignore"):
        schema = Settings.model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        for name, field in section.get("properties", {}).items():
            # A section's own default grows with each new setting in it.
            default = None if "$ref" in field else field.get("default")
            yield f"setting {section['title']}.{name} default={default!r}"


def _api():
    for name in examboard.__all__:
        value = getattr(examboard, name)
        yield f"api {name}"
        if inspect.isfunction(value):
            for position, each in enumerate(inspect.signature(value).parameters.values()):
                place = "keyword" if each.kind is each.KEYWORD_ONLY else position
                yield f"api {name}({each.name}) at {place} default={each.default!r}"
        elif dataclasses.is_dataclass(value):
            yield from (f"api {name}.{field.name}" for field in dataclasses.fields(value))


def _columns():
    for name, table in TABLES.items():
        yield from (f"table {name} {column.name} {column.type}" for column in table.columns)


def _json_fields(project):
    item_id = project.table("ensemble/benchmark")["item_id"][0]
    for command in (
        ["editions"],
        ["editions", "first"],
        ["trace", item_id],
        ["diff", "first", "second"],
        ["verify", "first"],
        ["rank", "data/scores/scores.parquet"],
    ):
        printed = as_json(project, *command)
        for name, value in (printed[0] if isinstance(printed, list) else printed).items():
            yield f"json {command[0]} {name}"
            if isinstance(value, list) and value and isinstance(value[0], dict):
                yield from (f"json {command[0]} {name}.{inner}" for inner in value[0])
