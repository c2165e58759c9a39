"""Read the review sheets that a person has filled in: corrections of labels, and ratings of answers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from examboard.readers.layout import Column, Layout, plain_name, quoted
from examboard.readers.numbers import read_numbers
from examboard.readers.table import Table, read_table
from examboard.settings.paths import files_at

FORMAT_VERSION = 1
CONFIRMED, INVALID = "ok", "invalid"
_SHEET = Layout(
    "reviews",
    (Column("item_id", required=True), *map(Column, ("answer_id", "question", "answer", "correction", "version"))),
)


@dataclass(frozen=True)
class Correction:
    text: str
    # The sheet and row, for messages.
    place: str


@dataclass(frozen=True)
class Rating:
    answer_id: str
    item_id: str
    question: str
    answer: str
    aspect: str
    rating: float


def read_corrections(folder: Path) -> dict[str, Correction]:
    """Return the corrections by item id. A later sheet overrides an earlier one."""
    corrections = {}
    for path, table in _sheets(folder):
        for row, item_id, text in zip(table.cells.index, table.ids("item_id"), table.text("correction"), strict=True):
            if text:
                corrections[item_id.removeprefix("item-")] = Correction(text, f"{path}, row {row}")
    return corrections


def read_sheet_ratings(folder: Path, scales: Mapping[str, tuple[int, int]]) -> list[Rating]:
    """Return every rating that was filled in. `scales` gives the lowest and highest rating of each aspect."""
    ratings = []
    for _, table in _sheets(folder):
        about = pd.DataFrame({name: table.text(name) for name in ("answer_id", "item_id", "question", "answer")})
        about["item_id"] = about["item_id"].str.removeprefix("item-")
        for aspect, (low, high) in scales.items():
            given = _ratings_on(aspect, table)
            for row, rating in zip(given.index, given, strict=True):
                if not low <= rating <= high:
                    problem = f"{quoted(aspect)} is {rating:g}, and its scale is {low} to {high}. Correct the rating."
                    raise table.source.error(problem, row)
                if not about.at[row, "answer_id"]:
                    raise table.source.error("this row has a rating but no answer to rate. Clear the rating.", row)
                ratings.append(Rating(*about.loc[row], aspect, rating))  # type: ignore[call-arg]
    return ratings


def _ratings_on(aspect: str, table: Table) -> "pd.Series[float]":
    """Return the ratings of one aspect, from the sheet's own column or one that the person added beside it."""
    headers = [header for header in table.unused() if plain_name(header) == plain_name(aspect)]
    filled = {header: given for header in headers if len(given := read_numbers(table, header).dropna())}
    if len(filled) > 1:
        raise table.source.error(f"{' and '.join(map(quoted, filled))} both hold ratings. Keep them in one column.")
    return next(iter(filled.values()), pd.Series(dtype=float))


def _sheets(folder: Path) -> list[tuple[Path, Table]]:
    """Read every sheet in the folder, in numerical order, so that sheet 10 follows sheet 9."""
    paths = sorted(files_at(folder), key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(9), path.name))
    sheets = [(path, read_table(path, _SHEET)) for path in paths]
    for _, table in sheets:
        if any(each.isdecimal() and int(each) > FORMAT_VERSION for each in table.ids("version").unique()):
            raise table.source.error("it is from a newer examboard. Upgrade to read it.")
    return sheets
