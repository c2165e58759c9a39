"""Read numbers as people type them: decimal commas, grouped thousands, percentages, yes and no."""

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
    """Map each decimal mark that fits the text to the number it gives: `1,450` is `{".": "1450", ",": "1.450"}`."""
    typed = unicodedata.normalize("NFKC", text).replace("−", "-")
    if len(typed) > 400 or any(unicodedata.category(character) == "No" for character in text):
        return {}  # Normalising would turn 2² into 22.
    return {
        mark: re.sub(rf"[^\deE+\-{mark}]", "", typed).replace(mark, ".")
        for mark, pattern in _SPELLINGS.items()
        if pattern.fullmatch(typed)
    }


def evident_mark(texts: Iterable[str]) -> str | None:
    """Return the decimal mark on which all the unambiguous numbers agree, if there is one."""
    marks = {mark for text in texts if len(found := spellings(text)) == 1 for mark in found}
    return marks.pop() if len(marks) == 1 else None


def read_numbers(table: Table, header: str, *, whole: bool = False) -> pd.Series:
    """Read a column as floats, with NaN for blanks. `whole` expects integers, so that 1.450 is likelier 1450."""
    cells = table.cells[header]
    if pd.api.types.is_numeric_dtype(cells):
        numbers = cells.astype(float)
    elif cells.dtype == object:
        # Numbers that a workbook or JSON stores as numbers are exact, so only the other cells are parsed.
        is_stored = cells.map(lambda cell: type(cell) is float or isinstance(cell, Decimal))
        numbers = _parse_column(cell_texts(cells.mask(is_stored, "")), table, header, whole)
        numbers[is_stored] = cells[is_stored].astype(float)
    else:
        numbers = _parse_column(cell_texts(cells), table, header, whole)
    if (row := first_row(numbers.abs() == math.inf)) is not None:
        raise table.source.error(f"{quoted(header)} is infinite. Correct it, or leave it blank.", row)
    return numbers


def _parse_plain(texts: pd.Series, whole: bool, separator: str | None) -> pd.Series | None:
    """Convert a column of plain numbers in one fast step. Return None if any cell is something else."""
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


def _parse_column(texts: pd.Series, table: Table, header: str, whole: bool) -> pd.Series:
    """Convert a column of text, or refuse the first cell that is not a number."""
    if (plain := _parse_plain(texts, whole, table.source.separator)) is not None:
        return plain
    codes, distinct = pd.factorize(texts)
    written: list[str] = distinct.tolist()
    mark = evident_mark(text.rstrip("% \xa0") for text in written)
    values = []
    for code, text in enumerate(written):
        try:
            values.append(_parse_cell(text, mark, whole, table.source.separator))
        except ValueError as problem:
            row = texts.index[int(np.argmax(codes == code))]
            raise table.source.error(f"{quoted(text)} in the column {quoted(header)} {problem}", row) from None
    if placeholders := [text for text in written if text and text.casefold() in _MISSING]:
        row = first_row(texts == placeholders[0])
        table.source.note(f"{quoted(placeholders[0])} in the column {quoted(header)} was read as no value.", row)
    return pd.Series(np.array(values, dtype=float)[codes], index=texts.index)


def _parse_cell(text: str, mark: str | None, whole: bool, separator: str | None) -> float:
    """Parse one cell. `mark` is the column's decimal mark, if known. A ValueError says what is wrong."""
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
