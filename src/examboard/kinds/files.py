"""Turning the rows of a user's file into items: each row's kind, its checked label, and its kind's own fields."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import pandas as pd

from examboard.kinds import FORMS, KINDS, extra_columns
from examboard.kinds.images import image_url
from examboard.progress import listed, note
from examboard.readers import item_parts, items, replies
from examboard.readers.benchmarks import Published
from examboard.readers.cells import as_text
from examboard.readers.choice_labels import letters
from examboard.readers.choices import Options
from examboard.readers.layout import plain_name, quoted
from examboard.readers.number_labels import plain_numbers
from examboard.readers.table import Reading, Table, read_table
from examboard.records import OWN_BANK, Item, compact_json
from examboard.vocabulary import Capability

_CAPABILITIES = frozenset(Capability)


@dataclass(frozen=True)
class ItemFile:
    # The columns that a command passes on, and how the file was understood.
    reading: Reading
    # The same rows in the columns of an `Item`.
    fields: pd.DataFrame

    def with_frame(self, frame: pd.DataFrame) -> "ItemFile":
        return ItemFile(replace(self.reading, frame=frame), self.fields)

    def items(self, path: Path) -> Iterator[Item]:
        """A row's image is found from the folder of `path`, which is the file's."""
        names = list(self.fields.columns)
        rows = zip(self.fields.index, *(self.fields[name].tolist() for name in names), strict=True)
        for slot, (number, *values) in enumerate(rows):
            row = {name: value for name, value in zip(names, values, strict=True) if isinstance(value, str | list)}
            if "image" in row:
                row["image"] = image_url(str(row["image"]), path.parent, f"{path}, row {number}")
            defaults = {"label": "", "topic": "your own"}
            ours = {"generator": OWN_BANK, "slot": slot, "attempt": 0}
            yield Item.from_row(defaults | row | ours | _capability_and_form(row))


def items_in(path: Path, graders: Collection[str] = ()) -> list[Item]:
    """Read a file that a project's settings name, and say how it was understood."""
    file = read_items(path, graders=graders)
    note(file.reading.account("items"))
    return list(file.items(path))


def read_items(
    path: Path, *, keep_other_columns: bool = False, graders: Collection[str] | None = (), default_grader: bool = False
) -> ItemFile:
    """Read `item_id, kind, question, choices, label`, and whichever optional columns the file has.

    `graders` are the names that a `grader` column may use. With `default_grader`, a single one needs no such column.
    None accepts any name and keeps the columns that a grader may need, for a file that is only being converted.
    """
    table = read_table(path, items.ITEMS)
    table.text("question", required=True)
    unpacked = extra_columns.unpack_spec(table)
    if graders is None:
        graders = set(extra_columns.named_graders(table).unique()) - {""}
        keep_other_columns = bool(graders) and not unpacked
    fields, layout_name = _item_fields(table, None, extra_columns.chosen_graders(table, graders, default_grader))
    fields.insert(0, "item_id", items.unique_ids(table, fields))
    fields = fields.join(items.descriptive_columns(table))
    frame = fields.drop(columns=["spec", "grader"])
    used_fields = {name for kind in fields["kind"].unique() for name in KINDS[kind].own_fields}
    others = [name for name in table.unused() if name not in frame]
    kept = [name for name in others if keep_other_columns or name in unpacked or plain_name(name) in used_fields]
    if left_out := [name for name in others if name not in kept and not graders]:
        table.source.note(f"not part of an item, and left out: {', '.join(map(quoted, left_out[:20]))}.")
    return ItemFile(table.reading(frame.join(table.cells[kept]), layout_name), fields)


def read_replies(path: Path, language: str | None = None, graders: Collection[str] = ()) -> ItemFile:
    """Read `item_id, model, reply, kind, label`, then `question` and `choices` if given, and all other columns.

    `language` only decides whether a label such as 1,450 has a decimal comma.
    """
    decimal_mark = replies.decimal_mark(language) if language else None
    table = read_table(path, replies.REPLIES)
    has_own_fields = any(extra_columns.header_of(table, name) for kind in KINDS.values() for name in kind.own_fields)
    if not ("label" in table or "kind" in table or graders or has_own_fields):
        raise table.source.error(replies.REPLIES.explain_missing(replies.LABEL, table.cells.columns))
    original = table.cells.copy(deep=False)
    fields, layout_name = _item_fields(
        table, decimal_mark, extra_columns.chosen_graders(table, graders, has_default=True)
    )
    frame = replies.with_replies(table, fields.drop(columns=["spec", "grader"]), original)
    about = items.descriptive_columns(table)
    return ItemFile(table.reading(frame, layout_name), fields.join(about).assign(item_id=frame["item_id"]))


def _item_fields(table: Table, decimal_mark: str | None, graders: list[str | None]) -> tuple[pd.DataFrame, str | None]:
    """The columns `kind, question, choices, label, spec, grader`, and the name of the benchmark whose layout it is."""
    user_columns = extra_columns.rows_for_grader(table) if any(graders) else repeat({})
    published = item_parts.recognise_layout(table)
    own = extra_columns.own_fields(table)
    stated = item_parts.stated_kinds(table, KINDS)
    labels = table.raw("label").tolist()
    # By position, the labels that no reader may rewrite: JSON, and those that go to a user's grader.
    verbatim: dict[int, str] = {}
    for at, (fields, grader) in enumerate(zip(own, graders, strict=True)):
        if fields or grader or (stated[at] and KINDS[stated[at]].label_is_json):
            stated[at], label = _kind_and_label(table, at, stated[at], labels[at], fields, has_grader=bool(grader))
            if label is not None:
                labels[at] = verbatim[at] = label
    rows = item_parts.read_rows(table, stated, labels, published)
    verbatim = {at: label for at, label in verbatim.items() if not rows[at].options.texts}
    for at, label in verbatim.items():
        rows[at].label = label
    specs = []
    for row, fields, grader, columns in zip(rows, own, graders, user_columns, strict=False):
        kind = KINDS[row.kind]
        fields = {name: fields[name] for name in kind.own_fields if name in fields}
        if row.kind == "choice" and "reply" in table and not row.options.texts:
            choices: tuple[str, ...] = tuple(ascii_uppercase)  # A recorded letter can be graded without its options.
        else:
            choices = row.options.texts
        try:
            if row.label or choices or kind.own_fields or not grader:
                row.label = kind.label_from_file(row.label, choices, fields)
        except ValueError as problem:
            raise table.source.error(str(problem), row.number) from None
        spec = (columns if grader else {}) | fields
        specs.append(compact_json(spec) if spec else None)
    plain = _plain_labels(table, [row for at, row in enumerate(rows) if at not in verbatim], published, decimal_mark)
    columns = {
        "kind": pd.array([row.kind for row in rows], "str"),
        "question": pd.array([row.question for row in rows], "str"),
        "choices": pd.Series([list(row.options.texts) for row in rows], table.cells.index, object),
        "label": pd.array([plain.get(row.number, row.label) or None for row in rows], "str"),
        "spec": pd.array(specs, "str"),
        "grader": pd.array(graders, "str"),
    }
    return pd.DataFrame(columns, index=table.cells.index), published.name


def _kind_and_label(
    table: Table, at: int, stated: str, cell: object, fields: dict[str, Any], *, has_grader: bool
) -> tuple[str, str | None]:
    """Let a kind claim a row by its own fields. Also returns the row's label, if it must stay as it was written."""
    number, text = int(table.cells.index[at]), as_text(cell)
    if not extra_columns.is_json_file(table):
        text = text.strip()
    as_json = text if isinstance(cell, str) or not text else json.dumps(cell, default=as_text)
    kind = stated or next((name for name, each in KINDS.items() if each.recognises(fields, as_json)), "")
    if not kind and not has_grader and any(isinstance(value, dict) for value in fields.values()):
        table.source.note(f"the column {listed(map(quoted, fields))} did not decide a kind. To use it, state the kind.")
    if kind and KINDS[kind].label_is_json:
        cells = [cell, *(table.cells[extra_columns.header_of(table, name) or name].iloc[at] for name in fields)]
        if "Parquet" in table.source.form and any(map(_has_null_field, cells)):
            problem = (
                "Parquet gives an object the keys of the other rows, as nulls. Store JSON as text, or use JSON Lines."
            )
            raise table.source.error(problem, number)
        return kind, as_json
    if not has_grader:
        return kind, None
    is_nested = isinstance(cell if extra_columns.is_json_file(table) else extra_columns.nested_value(cell), list | dict)
    return kind or ("open" if is_nested else ""), text


def _has_null_field(value: object) -> bool:
    if isinstance(value, dict):
        return None in value.values() or any(map(_has_null_field, value.values()))
    return isinstance(value, list) and any(map(_has_null_field, value))


def _plain_labels(
    table: Table, rows: list[item_parts.Row], published: Published, decimal_mark: str | None
) -> dict[int, str]:
    """By row, a choice's letter and a number's plain notation. Both are decided over the whole column."""
    any_letter = Options(tuple(ascii_uppercase))
    choices = {r.number: (r.label, r.options if r.options.texts else any_letter) for r in rows if r.kind == "choice"}
    numbers = {row.number: row.label for row in rows if row.kind == "number" and not published.latex}
    return letters(choices, published.positions, table.source) | plain_numbers(numbers, table, decimal_mark)


def _capability_and_form(row: dict[str, Any]) -> dict[str, Any]:
    """Files use these two columns for other things, so a value that is not ours is dropped."""
    form = FORMS.get(row.get("form", ""))
    capability = row.get("capability") if row.get("capability") in _CAPABILITIES else None
    # A safety item needs both.
    is_safety_form = form is not None and form.capability is Capability.SAFETY
    if capability == Capability.SAFETY and not is_safety_form:
        capability = None
    if is_safety_form and capability != Capability.SAFETY:
        form = None
    return {"capability": capability, "form": form and form.name}
