"""Read columns of model names, merging variant spellings so that one model is not ranked as two."""

import unicodedata
from collections import Counter

import pandas as pd

from examboard.readers.columns import first_row
from examboard.readers.layout import quoted
from examboard.readers.limits import MAX_MODELS
from examboard.readers.table import Table


def read_names(table: Table, models: tuple[str, ...], others: tuple[str, ...] = ()) -> dict[str, pd.Series]:
    """Return the named columns. Spellings that differ only in case, width or a final stop become the commonest.

    `models` may not be blank, and count towards the limit. `others`, such as judges, may be people.
    """
    columns = {name: table.text(name) for name in (*models, *others) if name in table}
    spellings: dict[str, list[str]] = {name: column.unique().tolist() for name, column in columns.items()}
    for name in models:
        if "" in spellings[name]:
            table.text(name, required=True)
    distinct = {_normalised(text) for name in models for text in spellings[name]}
    if len(distinct) > MAX_MODELS:
        raise table.source.error(
            f"it names {len(distinct):,} models, over the limit of {MAX_MODELS}. "
            f"Check that the column {quoted(table.headers[models[0]])} holds models, or split the file."
        )
    written = {text for texts in spellings.values() for text in texts}
    if len(set(map(_normalised, written))) < len(written):
        columns = _with_usual_spellings(columns, table)
    return {name: column.replace("", None) if "" in spellings[name] else column for name, column in columns.items()}


def _with_usual_spellings(columns: dict[str, pd.Series], table: Table) -> dict[str, pd.Series]:
    """Replace each variant of a name by its commonest spelling, and note the first few."""
    counts: Counter[str] = Counter()
    for column in columns.values():
        counts.update({str(text): count for text, count in column.value_counts(sort=False).items()})
    usual: dict[str, str] = {}
    for text, _ in counts.most_common():
        usual.setdefault(_normalised(text), text)
    variants = {text: usual[_normalised(text)] for text in counts if usual[_normalised(text)] != text}
    for text, spelling in list(variants.items())[:5]:
        row = min(row for column in columns.values() if (row := first_row(column == text)) is not None)
        table.source.note(f"{quoted(text)} was read as {quoted(spelling)}.", row)
    return {name: column.replace(variants) for name, column in columns.items()}


def _normalised(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
