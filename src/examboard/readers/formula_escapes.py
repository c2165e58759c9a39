"""Remove the apostrophes that examboard writes into CSV so that a spreadsheet will not run a cell as a formula.

Nothing marks a file as ours, and a user's cell such as `'-ing' is` looks the same. So the file is recognised by its
columns, and where a user could have chosen the same columns, by its cells too.
"""

import re

import pandas as pd

from examboard.readers.cells import looks_like_formula
from examboard.readers.columns import may_contain
from examboard.readers.layout import quoted
from examboard.readers.source import Source

_EXPORT = {"item_id", "kind", "question", "choices", "label"}
# Columns that only we write together: a project's benchmark, the output of `ask` and `grade`, and a review sheet.
_ONLY_OURS = (
    {*_EXPORT, "canary"},
    {"item_id", "model", "reply", "extracted", "status", "score"},
    {"item_id", "answer_id", "correction"},
)
_EXPORT_HEADER = re.compile(rb"item_id([,\t])kind\1question\1choices\1label[^\r\n]*\r\n")
_OPENS_WITH_QUOTATION = re.compile(r"'[^']*[^'\s(]'(?!\w)")


def unescape_formulas(cells: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Take our apostrophes off the cells of a CSV file, if we wrote it. Add a note wherever that is a guess."""
    names = set(cells.columns)
    if "item_id" not in names:
        return cells
    columns = dict(cells.items())
    if {"answer_id", "correction"} <= names:
        # A person types the corrections in a review sheet. Only one that copies our suggestion has our apostrophe.
        columns["correction"] = cells["correction"][cells["correction"] == cells.get("likelier", "")]
    escaped = {name: found for name, column in columns.items() if len(found := _escaped_cells(column))}
    if not escaped:
        return cells
    if not any(signature <= names for signature in _ONLY_OURS):
        texts = pd.concat(escaped.values()).sort_index(kind="stable")
        are_quotations = all(map(_OPENS_WITH_QUOTATION.match, texts))
        apostrophes = f"the apostrophe in front of {quoted(texts.iloc[0])} and of cells like it"
        if not _could_be_export(cells) or (are_quotations and not _EXPORT_HEADER.match(source.head(4096))):
            if names >= _EXPORT or not are_quotations:
                source.note(f"{apostrophes} was kept. If `examboard export` added it, delete it.", texts.index[0])
            return cells
        remedy = "If it belongs to the text, save the file as XLSX or JSON Lines."
        source.note(f"{apostrophes} was removed, since the file looks like an export. {remedy}", texts.index[0])
    for name, texts in escaped.items():
        cells[name] = cells[name].mask(cells.index.isin(texts.index), texts.str[1:])
    return cells


def _escaped_cells(column: pd.Series) -> pd.Series:
    """Return the cells that are an apostrophe followed by text that we would escape."""
    candidates = column[column.str.startswith("'")] if may_contain(column, "'") else column.iloc[:0]
    return candidates.loc[[looks_like_formula(text[1:]) for text in candidates]]


def _could_be_export(cells: pd.DataFrame) -> bool:
    """Whether the table is as `export` writes one: kinds and choices in our spelling, and every formula escaped."""
    if not set(cells.columns) >= _EXPORT:
        return False
    has_our_spelling = cells["kind"].str.fullmatch("[a-z_]+") & cells["choices"].str.fullmatch(r'(?s)\[".*"\]|')
    texts = (text for _, column in cells.items() for text in column if not text.startswith("'"))
    return bool(has_our_spelling.all()) and not any(map(looks_like_formula, texts))
