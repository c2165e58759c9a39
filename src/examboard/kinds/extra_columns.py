"""The columns of a user's file beyond an item's usual ones: a kind's own fields, and those for a user's grader."""

import json
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from examboard.kinds import KINDS
from examboard.progress import listed
from examboard.readers.cells import as_text
from examboard.readers.columns import cell_texts, first_row
from examboard.readers.layout import quoted
from examboard.readers.table import Table


def header_of(table: Table, name: str) -> str | None:
    return table.headers.get(name) or table.find_unused(name)


def nested_value(cell: object) -> Any:
    """A cell's value. In CSV and XLSX a nested one is JSON text."""
    if isinstance(cell, str) and cell.lstrip().startswith(("{", "[")):
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            return cell
    return None if cell != cell else cell


def own_fields(table: Table) -> list[dict[str, Any]]:
    """Each row's filled cells among the columns that some kind has as its own."""
    rows: list[dict[str, Any]] = [{} for _ in range(len(table.cells))]
    for name in {name for kind in KINDS.values() for name in kind.own_fields}:
        if header := header_of(table, name):
            for row, cell in zip(rows, table.cells[header].tolist(), strict=True):
                if as_text(cell).strip():
                    row[name] = nested_value(cell)
    return rows


def rows_for_grader(table: Table) -> Iterator[dict[str, Any]]:
    """Each row as a user's grader sees it, less the columns that the item or the answer holds anyway."""
    held = ("item_id", "kind", "question", "choices", "grader", "spec")
    of_the_answer = [table.headers.get(name) for name in ("model", "reply", "status")]
    cells = table.cells[[name for name in table.cells.columns if name not in (*held, *of_the_answer)]]
    is_json = is_json_file(table)
    for values in cells.astype(object).to_numpy().tolist():
        row = {
            name: nested_value(cell) if cell != cell or not is_json else cell
            for name, cell in zip(cells, values, strict=True)
        }
        if not isinstance(row.get("label"), list | dict):
            row.pop("label", None)
        yield json.loads(json.dumps(row, default=as_text))


def named_graders(table: Table) -> pd.Series:
    header = header_of(table, "grader")
    return cell_texts(table.cells[header]) if header else table.text("grader")


def chosen_graders(table: Table, known: Collection[str], has_default: bool) -> list[str | None]:
    """Each row's grader. The column only chooses among those that the user named: a file never names code."""
    named = named_graders(table)
    used = set(named.unique()) - {""}
    if used and not known:
        table.source.note("its column 'grader' is ignored, as no grader of yours was named.")
        return [None] * len(named)
    if known and not used and not has_default:
        table.source.note("no row names a grader in a column 'grader', so none of yours is used for this file.")
    if has_default and len(known) == 1 and len(used) <= 1:
        if not used <= set(known):
            table.source.note(
                f"the rows that name the grader {quoted(min(used))} go to {min(known)}, the only one given."
            )
        return [next(iter(known)) if name or not used else None for name in named.tolist()]
    if unknown := used - set(known):
        problem = f"the grader {quoted(min(unknown))} is none of yours. Use {listed(known, 'or')}."
        raise table.source.error(problem, first_row(named == min(unknown)))
    if has_default and known and not used:
        raise table.source.error("it has no column 'grader' to choose among several graders. Add one.")
    return [name or None for name in named.tolist()]


def unpack_spec(table: Table) -> list[str]:
    """Give one of our own tables a column for each field in its `spec`, as a user's file has. Returns their names."""
    if not {"spec", "slot", "attempt", "grader"} <= set(table.cells.columns):
        return []
    specs = [nested_value(cell) for cell in table.cells.pop("spec").tolist()]
    specs = [spec if isinstance(spec, dict) else {} for spec in specs]
    names = [name for name in dict.fromkeys(name for spec in specs for name in spec) if name not in table.cells]
    for name in names:
        table.cells[name] = pd.Series([spec.get(name) for spec in specs], table.cells.index, object)
    return [*names, "grader"] if table.cells["grader"].notna().any() else names


def is_json_file(table: Table) -> bool:
    return any("JSON" in form for form in table.source.form)
