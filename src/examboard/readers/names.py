"""The names of models, which must match across rows and columns or one model is ranked as two."""

import unicodedata
from collections import Counter

import pandas as pd

from examboard.readers.layout import quoted
from examboard.readers.limits import MAX_MODELS
from examboard.readers.table import Table, first_row


def read_names(table: Table, models: tuple[str, ...], others: tuple[str, ...] = ()) -> dict[str, pd.Series]:
    """Columns of names. Spellings that differ only in case, width or a final stop become the commonest.

    `models` may not be blank, and count towards the limit. `others`, such as judges, may be people.
    """
    columns = {name: table.text(name) for name in (*models, *others) if name in table}
    counts = {name: column.value_counts(sort=False).to_dict() for name, column in columns.items()}
    spellings: Counter[str] = Counter()
    for name in columns:
        if name in models and "" in counts[name]:
            table.text(name, required=True)
        spellings.update({str(text): count for text, count in counts[name].items()})
    usual: dict[str, str] = {}
    for spelling, _ in spellings.most_common():
        usual.setdefault(_folded(spelling), spelling)
    distinct = {_folded(str(text)) for name in columns if name in models for text in counts[name]}
    if len(distinct) > MAX_MODELS:
        raise table.source.error(
            f"it names {len(distinct):,} models, over the limit of {MAX_MODELS}. "
            f"Check that the column {quoted(table.headers[models[0]])} holds models, or split the file."
        )
    for name, column in columns.items():
        odd = {text: usual[_folded(str(text))] for text in counts[name] if usual[_folded(str(text))] != text}
        for text, spelling in list(odd.items())[:5]:
            table.source.note(f"{quoted(text)} was read as {quoted(spelling)}.", first_row(column == text))
        if odd:
            column = column.replace(odd)
        columns[name] = column.replace("", None) if "" in counts[name] else column
    return columns


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
