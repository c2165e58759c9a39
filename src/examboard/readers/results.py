"""Read a table of scores, a table of judges' verdicts between two answers, or a table of model families."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from examboard.readers.columns import first_row
from examboard.readers.items import ITEM_ID
from examboard.readers.layout import Column, Layout, plain_name, quoted
from examboard.readers.limits import MAX_ITEMS, MAX_SCORE_ROWS, too_many_rows
from examboard.readers.logs import read_logs
from examboard.readers.names import read_names
from examboard.readers.numbers import read_numbers
from examboard.readers.replies import MODEL
from examboard.readers.table import Reading, Table, read_cells, read_table

JUDGE = Column("judge", "judge_model", "rater grader annotator evaluator")
_ITEM_ID = replace(ITEM_ID, fallbacks=f"{ITEM_ID.fallbacks} item question", required=True)
_GROUPS = (Column("cluster"), Column("topic", fallbacks="subject category"), Column("capability"))
_ABOUT_ITEM = (Column("generator"), *_GROUPS, Column("status"))
SCORES = Layout(
    "scores",
    (
        _ITEM_ID,
        replace(MODEL, required=True),
        Column("score", fallbacks="correct is_correct acc accuracy exact_match grade rating", required=True),
        JUDGE,
        Column("length"),
        *_ABOUT_ITEM,
    ),
    MAX_SCORE_ROWS,
)
VERDICTS = Layout(
    "verdicts",
    (
        _ITEM_ID,
        Column("model_a", "model_1", required=True),
        Column("model_b", "model_2", required=True),
        Column("winner", "verdict", "preference better", required=True),
        JUDGE,
        Column("len_a", "length_a"),
        Column("len_b", "length_b"),
        Column("markdown_a"),
        Column("markdown_b"),
        *_ABOUT_ITEM,
    ),
    MAX_SCORE_ROWS,
)
# Enough to find the header of either.
_EITHER = Layout(
    "results",
    tuple({c.name: replace(c, required=c is _ITEM_ID) for c in (*SCORES.columns, *VERDICTS.columns)}.values()),
    MAX_SCORE_ROWS,
)
FAMILIES = Layout(
    "families",
    (replace(MODEL, required=True), Column("family", "model_family", "provider vendor", required=True)),
)
_WINNERS = {
    **dict.fromkeys(("a", "modela", "1", "model1", "first", "left"), "a"),
    **dict.fromkeys(("b", "modelb", "2", "model2", "second", "right"), "b"),
    **dict.fromkeys(("tie", "tiebothbad", "bothbad", "draw", "equal"), "tie"),
}


def read_results(path: Path) -> Reading:
    """Read scores (`item_id, model, score`) or verdicts (`item_id, model_a, model_b, winner`), or a tool's logs.

    A `winner` is `a`, `b` or `tie`. A blank score or winner is null, never zero.
    """
    if logs := read_logs(path):
        return logs
    cells, source = read_cells(path, _EITHER)
    is_verdicts = len(VERDICTS.missing(cells.columns)) < max(1, len(SCORES.missing(cells.columns)))
    table = Table(cells, VERDICTS if is_verdicts else SCORES, source)
    columns = {"item_id": table.ids("item_id", required=True)}
    if len(cells) > MAX_ITEMS and columns["item_id"].nunique() > MAX_ITEMS:
        raise source.error(too_many_rows(MAX_ITEMS, "items"))
    columns |= read_names(table, ("model_a", "model_b") if is_verdicts else ("model",), ("judge", "generator"))
    if is_verdicts:
        columns["winner"] = _winners(table, columns["model_a"], columns["model_b"])
    else:
        columns["score"] = read_numbers(table, table.headers["score"])
    for name in ("length", "len_a", "len_b", "markdown_a", "markdown_b"):
        if name in table:
            columns[name] = read_numbers(table, table.headers[name], whole=True)
    for name in (*(column.name for column in _GROUPS), "status"):
        if name in table:
            columns[name] = table.text(name).replace("", None)
    return table.reading(pd.DataFrame(columns, copy=False))


def _winners(table: Table, model_a: pd.Series, model_b: pd.Series) -> pd.Series:
    """Convert each winner to `a`, `b`, `tie` or null. A cell may name the side or the model."""
    texts = table.text("winner")
    # -1 and 1 are a scale of their own, on which 1 is not the first answer.
    meanings = {text: None if text[:1] == "-" else _WINNERS.get(plain_name(text)) for text in texts.unique()}
    winners = texts.map(meanings).astype("str")
    if winners.hasnans:
        named = pd.Series(None, index=texts.index, dtype="str").mask(texts == model_a, "a").mask(texts == model_b, "b")
        winners = winners.fillna(named)
    is_blank = texts.isin(["", "NA", "N/A", "NaN", "nan", "null", "None"])
    if (row := first_row(winners.isna() & ~is_blank)) is not None:
        remedy = "Write a, b, tie or the name of the winning model, or leave it blank."
        raise table.source.error(f"the winner {quoted(texts[row])} is not understood. {remedy}", row)
    return winners


def read_families(path: Path) -> Reading:
    """Read `model, family`, with one row for each model."""
    table = read_table(path, FAMILIES)
    families = pd.DataFrame(read_names(table, ("model",)) | read_names(table, ("family",))).drop_duplicates()
    if (row := first_row(families["model"].duplicated())) is not None:
        raise table.source.error("an earlier row puts this model in another family. Keep one.", row)
    return table.reading(families)
