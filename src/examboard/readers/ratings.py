"""Read a table of ratings: people's or judges' scores of answers, with one column for each aspect."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from examboard.readers.layout import Column, Layout, plain_name, quoted
from examboard.readers.limits import MAX_SCORE_ROWS
from examboard.readers.names import read_names
from examboard.readers.numbers import is_numeric, read_numbers
from examboard.readers.results import JUDGE
from examboard.readers.table import Reading, read_table

RATINGS = Layout(
    "ratings",
    (
        Column("id", fallbacks="answer_id sample_id item_id question_id", required=True),
        Column("group", fallbacks="item_id question_id doc_id"),
        Column("system", "model", "candidate"),
        JUDGE,
        Column("prompt"),
        Column("source", fallbacks="question input"),
        Column("output", fallbacks="reply response answer summary"),
        Column("reference"),
        Column("context"),
    ),
    MAX_SCORE_ROWS,
)
_NOT_ASPECTS = {"length", "index", "unnamed0", "column1"}


def read_ratings(path: Path) -> Reading:
    """Return `id` and the other known columns as text, then each aspect as floats under its name in lower case."""
    table = read_table(path, RATINGS)
    columns = {name: table.text(name) for name in table.headers} | {"id": table.ids("id", required=True)}
    columns |= read_names(table, (), ("system", "judge"))
    numeric = [h for h in table.unused() if plain_name(h) not in _NOT_ASPECTS and is_numeric(table.cells[h])]
    if not numeric:
        raise table.source.error("no column holds ratings. Add a column of numbers for each aspect.")
    for header in numeric:
        aspect = aspect_name(header)
        if aspect in columns:
            raise table.source.error(f"two columns rate {quoted(aspect)}. Rename or remove one.")
        columns[aspect] = read_numbers(table, header)
    if others := [quoted(header) for header in table.unused() if header not in numeric]:
        table.source.note(f"not ratings, and left out: {', '.join(others[:20])}.")
    return table.reading(pd.DataFrame(columns))


def aspect_name(header: str) -> str:
    return "_".join(header.casefold().split())


def aspects(ratings: pd.DataFrame) -> Sequence[str]:
    """List the aspects in a frame from `read_ratings`."""
    return [str(name) for name in ratings.select_dtypes("float").columns]
