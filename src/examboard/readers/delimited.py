"""CSV, TSV and their relatives."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import pandas as pd

from examboard.errors import InputError
from examboard.readers import limits
from examboard.readers.bulk_csv import read_bulk
from examboard.readers.cells import FORMULA_START
from examboard.readers.columns import may_hold, to_arrow
from examboard.readers.encoding import UTF8, open_text
from examboard.readers.grid import frame_from_rows
from examboard.readers.header import HEAD_ROWS, Header, accept_header, filled_width, find_header, is_blank
from examboard.readers.layout import Layout
from examboard.readers.source import Source

# The unit separator stands for none at all: a list with one value on each line.
_NO_SEPARATOR = "\x1f"
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", _NO_SEPARATOR: "one column"}
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_CODE_FENCE = re.compile(r"```\w*\s*")


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool = True

    def reader(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )


def read_delimited(source: Source, encoding: str, lines: int, layout: Layout) -> pd.DataFrame:
    # The setting is global, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_BYTES + 1))
    dialect, head, header = _find_dialect(source, encoding, layout)
    source.separator = dialect.separator
    source.form[:0] = ["text", _SEPARATORS[dialect.separator]]
    if not head and len(source.head(8)) == 8:
        raise source.error(limits.LONG_CELL, 1)
    accept_header(header, head, layout, source)
    if lines - header.rows_above > layout.max_rows + 1:
        _refuse_excess_rows(source, encoding, dialect, header, layout)
    frame = _read_regular(source, encoding, dialect, header)
    if frame is None:
        frame = _read_irregular(source, encoding, dialect, header, layout)
    # Only files that may be our own: elsewhere a cell such as '-ing' means its apostrophe.
    return _restore_formula_text(frame) if "item_id" in header.names else frame


def _find_dialect(source: Source, encoding: str, layout: Layout) -> tuple[_Dialect, list[list[str]], Header]:
    """The separator that reveals the best header, and then the most rows as wide as that header."""
    trials = []
    for separator in _SEPARATORS:
        dialect = _Dialect(separator)
        head: list[list[str]] = []
        # A cell that is too long ends the sample. Reading proper names its row.
        with open_text(source, encoding) as text, suppress(csv.Error):
            head.extend(islice(dialect.reader(text, strict=False), HEAD_ROWS))
        header = find_header(head, layout)
        width = len(header.names)
        even = sum(len(row) == width for row in head[header.rows_above :])
        trials.append(((header.fit, width > 1, even), dialect, head, header))
    return max(trials, key=lambda trial: trial[0])[1:]


def _refuse_excess_rows(source: Source, encoding: str, dialect: _Dialect, header: Header, layout: Layout) -> None:
    """Count without keeping: many lines may still be few rows, when cells hold line breaks."""
    with open_text(source, encoding) as text:
        filled = filter(any, islice(dialect.reader(text, strict=False), header.rows_above, None))
        try:
            excess = next(islice(filled, layout.max_rows, None), None)
        except csv.Error:
            return  # Reading proper names the row.
    if excess:
        raise source.error(limits.too_many_rows(layout.max_rows))


def _read_regular(source: Source, encoding: str, dialect: _Dialect, header: Header) -> pd.DataFrame | None:
    data = source.view() if encoding == UTF8 else source.read().decode(encoding).encode()
    start = len(codecs.BOM_UTF8) if data[:3] == codecs.BOM_UTF8 else 0
    lines = _LINE.finditer(data, start)
    list(islice(dialect.reader((line[0].decode() for line in lines), strict=False), header.rows_above))
    body = next(lines, None)
    width = len(header.names)
    if body is None or (bulk := read_bulk(data, body.start(), dialect.separator, width)) is None:
        return None
    frame, odd = bulk
    if any(len(row) > width for row in odd.values()):
        return None
    short = {at: row for at, row in odd.items() if not _is_filler(row)}
    if short:
        padded = [row + [""] * (width - len(row)) for row in short.values()]
        frame = pd.concat([frame, pd.DataFrame(padded, list(short), frame.columns, dtype="str")])
        frame = frame if frame.index.is_monotonic_increasing else frame.sort_index()
    first = header.rows_above + 1
    _note_short_rows([first + at for at, row in short.items() if len(row) < filled_width(header.names)], source)
    frame.index += first
    return frame.set_axis(header.names, axis="columns")


def _read_irregular(source: Source, encoding: str, dialect: _Dialect, header: Header, layout: Layout) -> pd.DataFrame:
    try:
        with open_text(source, encoding) as text:
            return frame_from_rows(_rows(text, dialect, header, source), header, layout, source)
    except InputError:
        # Tab-separated files and plain lists often know no quoting, and a quote in them is just text.
        if not dialect.quoted or dialect.separator not in ("\t", _NO_SEPARATOR):
            raise
        unquoted = replace(dialect, quoted=False)
        with open_text(source, encoding) as text:
            rows = _rows(text, unquoted, header, source)
            if any(len(row) != len(header.names) and not is_blank(row) for row in rows):
                raise
        return _read_irregular(source, encoding, unquoted, header, layout)


def _rows(text: Iterable[str], dialect: _Dialect, header: Header, source: Source) -> Iterator[list[str]]:
    lines = iter(text)
    list(islice(dialect.reader(lines, strict=False), header.rows_above))
    width = filled_width(header.names)
    number = header.rows_above
    short: list[int] = []
    try:
        for number, row in enumerate(dialect.reader(lines), header.rows_above + 1):
            if len(row) < max(width, 2) and _is_filler(row):
                row.clear()
            elif len(row) < width:
                short.append(number)
            yield row
    except csv.Error as error:
        unclosed = (
            "a quote is not closed, or text follows it. "
            'Check that the file is complete, and write a quote inside a quoted cell twice ("").'
        )
        raise source.error(limits.LONG_CELL if "limit" in str(error) else unclosed, number + 1) from None
    _note_short_rows(short, source)


def _is_filler(row: list[str]) -> bool:
    return is_blank(row) or (len(row) == 1 and bool(_CODE_FENCE.fullmatch(row[0])))


def _note_short_rows(short: list[int], source: Source) -> None:
    if short:
        others = f" (so have {len(short) - 1:,} more)" if len(short) > 1 else ""
        source.note(f"it has fewer cells than the header{others}; the last ones were read as blank.", short[0])


def _restore_formula_text(frame: pd.DataFrame) -> pd.DataFrame:
    for position in range(frame.shape[1]):
        cells = frame.iloc[:, position]
        if may_hold(to_arrow(cells), "'"):
            frame.isetitem(position, cells.str.replace(f"^'({FORMULA_START})", r"\1", regex=True).array)
    return frame
