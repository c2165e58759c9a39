"""Numbers as people type them: decimal commas, grouped thousands, percentages, yes and no."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from examboard.readers.columns import cell_texts, first_row, may_contain
from examboard.readers.layout import quoted
from examboard.readers.table import Table

# 1,450 or 1.450: a thousand and more, or less than two?
AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
# Thousands in threes, or in the Indian way (12,34,567), or not grouped at all.
_NUMBER = (
    r"[+-]?(?:(?:[1-9]\d{0,2}(?:[GROUP '’]\d{3})+|[1-9]\d?(?:[GROUP]\d\d)+[GROUP]\d{3}|\d+)(?:[MARK]\d+)?"
    r"|[MARK]\d+)(?:[eE][+-]?\d{1,3})?"
)
_SPELLINGS = {
    mark: re.compile(_NUMBER.replace("MARK", mark).replace("GROUP", group), re.ASCII)
    for mark, group in ((".", ","), (",", "."))
}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "-", "–", "—"}
_WORDS = dict.fromkeys(("true", "yes", "correct", "right", "pass", "wahr", "vrai", "verdadero"), 1.0)
_WORDS |= dict.fromkeys(("false", "no", "incorrect", "wrong", "fail", "falsch", "faux", "falso"), 0.0)


def spellings(text: str) -> dict[str, str]:
    """The number in plain digits under each decimal mark that can explain the text."""
    typed = unicodedata.normalize("NFKC", text).replace("−", "-")
    if len(typed) > 400 or any(unicodedata.category(character) == "No" for character in text):
        return {}  # Normalising would turn 2² into 22.
    return {
        mark: re.sub(rf"[^\deE+\-{mark}]", "", typed).replace(mark, ".")
        for mark, pattern in _SPELLINGS.items()
        if pattern.fullmatch(typed)
    }


def evident_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark, if the numbers that can be read in one way only agree on it."""
    marks = {mark for text in texts if len(found := spellings(text)) == 1 for mark in found}
    return marks.pop() if len(marks) == 1 else None


def read_numbers(table: Table, header: str, *, whole: bool = False) -> pd.Series:
    """A column as floats, with NaN where there is none. With `whole`, 1.450 is more likely 1450."""
    cells = table.cells[header]
    if pd.api.types.is_numeric_dtype(cells):
        numbers = cells.astype(float)
    else:
        # A workbook's or JSON's own numbers are exact, and never ambiguous.
        stored = (
            cells.map(lambda cell: type(cell) is float or isinstance(cell, Decimal)) if cells.dtype == object else None
        )
        texts = cell_texts(cells if stored is None else cells.mask(stored, ""))
        plain = _cast(texts, whole, table.source.separator)
        numbers = _interpret(texts, table, header, whole) if plain is None else plain
        if stored is not None:
            numbers[stored] = cells[stored].astype(float)
    if (row := first_row(numbers.abs() == math.inf)) is not None:
        raise table.source.error(f"{quoted(header)} is infinite. Correct it, or leave it blank.", row)
    return numbers


def _cast(texts: pd.Series, whole: bool, separator: str | None) -> pd.Series | None:
    """The quick way, for columns of plain numbers."""
    if separator == ";" and not whole and not may_contain(texts, "."):
        texts = texts.str.replace(",", ".")
    cells = pa.array(texts)
    if pc.any(blank := pc.equal(cells, "")).as_py():
        cells = pc.if_else(blank, None, cells)
    number_type = pa.int64() if whole else pa.float64()
    with suppress(pa.ArrowInvalid):
        cells[:100].cast(number_type)  # Failing on every cell is slow, so fail early.
        numbers = cells.cast(number_type).cast(pa.float64())
        return pd.Series(numbers.to_numpy(zero_copy_only=False), index=texts.index, copy=True)
    return None


def _interpret(texts: pd.Series, table: Table, header: str, whole: bool) -> pd.Series:
    codes, distinct = pd.factorize(texts)
    written: list[str] = distinct.tolist()
    mark = evident_mark(text.rstrip("% \xa0") for text in written)
    values = []
    for code, text in enumerate(written):
        try:
            values.append(_value(text, mark, whole, table.source.separator))
        except ValueError as problem:
            row = texts.index[int(np.argmax(codes == code))]
            raise table.source.error(f"{quoted(text)} in the column {quoted(header)} {problem}", row) from None
    if placeholders := [text for text in written if text and text.casefold() in _MISSING]:
        row = first_row(texts == placeholders[0])
        table.source.note(f"{quoted(placeholders[0])} in the column {quoted(header)} was read as no value.", row)
    return pd.Series(np.array(values, dtype=float)[codes], index=texts.index)


def _value(text: str, mark: str | None, whole: bool, separator: str | None) -> float:
    word = text.casefold()
    if word in _MISSING or word in _WORDS:
        return _WORDS.get(word, math.nan)
    digits = text.removesuffix("%").rstrip()
    found = spellings(digits)
    if not found:
        raise ValueError("is not a number. Correct it, or leave it blank.")
    if ambiguous := AMBIGUOUS.fullmatch(digits):
        if mark is None and whole:
            mark = "," if ambiguous[1] == "." else "."
        elif mark is None and (ambiguous[1] == "." or separator == ";"):
            mark = ambiguous[1]
        elif mark is None:
            raise ValueError(f"could be {found['.']} or {found[',']}. Write it as one of those.")
    number = found.get(mark or "") or next(iter(found.values()))
    return float(number) if digits == text else float(Decimal(number) / 100)


def is_numeric(cells: pd.Series) -> bool:
    """Whether a column is meant to hold numbers: most of its first filled cells do."""
    texts = cell_texts(cells)
    sample = texts[~texts.str.lower().isin(_MISSING)].head(200).tolist()
    return sum(bool(spellings(text.rstrip("% "))) or text.casefold() in _WORDS for text in sample) > len(sample) / 2
