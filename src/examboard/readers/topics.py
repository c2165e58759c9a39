"""Read a list or a taxonomy of topics."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from examboard.readers.layout import Column, Layout, Row, quoted
from examboard.readers.table import Reading, Table, read_table

_TIERS = [Column(f"tier {depth}", f"level_{depth}") for depth in range(1, 9)]


def _headerless_columns(rows: Sequence[Row]) -> list[str] | None:
    """Return the column name for a plain list with one topic on each line, which needs no header."""
    if any(len(row) != 1 for row in rows) or any(TOPICS.recognised(row) for row in rows[:5]):
        return None
    for separator in ",;\t":
        counts = {str(row[0]).count(separator) for row in rows}
        if len(rows) > 2 and len(counts) == 1 and counts != {0}:
            return None  # A table after all, whose columns have to be named.
    return ["topic"]


TOPICS = Layout(
    "topics",
    (
        Column("path", "full_path"),
        Column("topic", fallbacks="name title topics topic_name subject category theme label"),
        Column("id", "topic_id unique_id"),
        Column("parent", "parent_id"),
        Column("subtopic", "subcategory"),
        Column("description"),
        *_TIERS,
    ),
    headerless=_headerless_columns,
)


def read_topics(path: Path) -> Reading:
    """Return `topic`, its `path` as a list of names from the root down to itself, and `description` if given."""
    table = read_table(path, TOPICS)
    paths = _paths(table)
    for row, names in zip(table.cells.index, paths, strict=True):
        if not names:
            raise table.source.error("the topic is blank. Fill it in, or remove the row.", row)
    topics = pd.DataFrame({"topic": [names[-1] for names in paths], "path": paths}, index=table.cells.index)
    if "description" in table:
        topics["description"] = table.text("description")
    repeated = topics["path"].map(tuple).duplicated()
    if repeated.any():
        table.source.note(
            f"repeated topics were read once: {quoted(topics['topic'][repeated].iloc[0])} and any others."
        )
    return table.reading(topics[~repeated])


def _paths(table: Table) -> list[list[str]]:
    """Return each row's path, from a path column, a column for each level, or parents."""
    if "path" in table:
        return [_split_path(text) for text in table.text("path").tolist()]
    if len(tiers := [tier.name for tier in _TIERS if tier.name in table]) > 1:
        return _paths_from_levels(table, tiers)
    if "topic" not in table:
        raise table.source.error(TOPICS.explain_missing(TOPICS.columns[1], table.cells.columns))
    if "parent" in table:
        return _paths_from_parents(table)
    if "subtopic" in table:
        return _paths_from_levels(table, ["topic", "subtopic"])
    return [_split_path(re.sub(r"^(?:[-*•]|\d+[.)])\s+", "", text)) for text in table.text("topic").tolist()]


def _paths_from_levels(table: Table, levels: list[str]) -> list[list[str]]:
    return [list(filter(None, row)) for row in zip(*(table.text(name).tolist() for name in levels), strict=True)]


def _split_path(path: str) -> list[str]:
    """Split `/Science/Physics` or `Science > Physics` into names. `TCP/IP` is one name."""
    names = path.split("/") if path.startswith("/") else path.split(" > ")
    return [name.strip() for name in names if name.strip()]


def _paths_from_parents(table: Table) -> list[list[str]]:
    """Build each row's path by following its parent, which is another row's id or name."""
    names, parents = table.text("topic", required=True).tolist(), table.text("parent").tolist()
    positions = {key: n for keys in (names, table.text("id").tolist()) for n, key in enumerate(keys) if key}
    paths = []
    for row, name, parent in zip(table.cells.index, names, parents, strict=True):
        path = [name]
        while parent:
            if len(path) > 50 or (parent not in positions and "id" in table):
                remedy = "Check that it is in the file, and is not its own ancestor."
                raise table.source.error(f"the parent {quoted(parent)} leads to no root. {remedy}", row)
            path.insert(0, names[positions[parent]] if parent in positions else parent)
            parent = parents[positions[parent]] if parent in positions else ""
        paths.append(path)
    return paths
