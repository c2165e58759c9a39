"""Read CSV, TSV and other delimited text.

Arrow parses a well-formed file. Any other goes through the `csv` module, which is over ten times slower, but
copes with spaces before quotes and rows of any width, and can say in which row a quote is not closed.
"""

import csv
import re
from _csv import Reader
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO

import pandas as pd

from examboard.errors import InputError
from examboard.readers import limits
from examboard.readers.arrow_csv import parse_csv
from examboard.readers.encoding import UTF8, open_text
from examboard.readers.grid import frame_from_rows
from examboard.readers.header import HEAD_ROWS, Header, accept_header, filled_width, find_header, is_blank
from examboard.readers.layout import Layout
from examboard.readers.source import Source

# The ASCII unit separator stands for no separator: a list with one value on each line.
_NO_SEPARATOR = "\x1f"
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", _NO_SEPARATOR: "one column"}
_CODE_FENCE = re.compile(r"```\w*\s*")
_UNCLOSED_QUOTE = (
    "a quote is not closed, or text follows it. "
    'Check that the file is complete, and write a quote inside a quoted cell twice ("").'
)


def read_delimited(source: Source, encoding: str, lines: int, layout: Layout) -> pd.DataFrame:
    """Return the cells below the header as text, indexed by row number. The file has `lines` lines."""
    # The setting is global, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_BYTES + 1))
    separator, head, header = _find_separator(source, encoding, layout)
    source.separator = separator
    source.form[:0] = ["text", _SEPARATORS[separator]]
    if not head and len(source.head(8)) == 8:
        raise source.error(limits.LONG_CELL, 1)
    accept_header(header, head, layout, source)
    body = _Body(source, encoding, separator, header, layout)
    if lines - header.rows_above > layout.max_rows + 1:
        body.refuse_too_many_rows()
    frame = body.parse_with_arrow()
    return body.parse_with_csv() if frame is None else frame


def _rows(lines: Iterable[str], separator: str, *, strict: bool = False, quotes: bool = True) -> Reader:
    quote = '"' if quotes else None
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict)


def _find_separator(source: Source, encoding: str, layout: Layout) -> tuple[str, list[list[str]], Header]:
    """Pick the separator that gives the best header, then the most rows of that width. Also return the first rows."""
    trials = []
    for separator in _SEPARATORS:
        head: list[list[str]] = []
        # A cell that is too long ends the sample. Its row is reported when the whole file is parsed.
        with open_text(source, encoding) as text, suppress(csv.Error):
            head.extend(islice(_rows(text, separator), HEAD_ROWS))
        header = find_header(head, layout)
        width = len(header.names)
        full_rows = sum(len(row) == width for row in head[header.rows_above :])
        trials.append(((header.fit, width > 1, full_rows), separator, head, header))
    return max(trials, key=lambda trial: trial[0])[1:]


@dataclass(frozen=True)
class _Body:
    """The part of a delimited file that is below its header."""

    source: Source
    encoding: str
    separator: str
    header: Header
    layout: Layout

    @contextmanager
    def _open(self) -> Iterator[IO[str]]:
        with open_text(self.source, self.encoding) as text:
            list(islice(_rows(text, self.separator), self.header.rows_above))
            yield text

    def refuse_too_many_rows(self) -> None:
        """Count the rows without keeping them. Many lines may be few rows, when cells hold line breaks."""
        with self._open() as text, suppress(csv.Error):
            filled = filter(any, _rows(text, self.separator))
            if next(islice(filled, self.layout.max_rows, None), None):
                raise self.source.error(limits.too_many_rows(self.layout.max_rows))

    def parse_with_arrow(self) -> pd.DataFrame | None:
        """Parse a file whose quotes are in order and whose rows fit the header, but for a few short ones."""
        data = self.source.view() if self.encoding == UTF8 else self.source.read().decode(self.encoding).encode()
        with open_text(self.source, self.encoding) as text:
            reader = _rows(text, self.separator)
            list(islice(reader, self.header.rows_above))
        above = re.match(rb"(?:\xef\xbb\xbf)?(?:[^\r\n]*+(?>\r\n?|\n)){%d}" % reader.line_num, data)
        if not above or not (parsed := parse_csv(data, above.end(), self.separator, len(self.header.names))):
            return None
        frame, short_rows = parsed
        frame = frame.set_axis(frame.index + self.header.rows_above).set_axis(self.header.names, axis="columns")
        padded = self._frame(
            (self.header.rows_above + number, next(_rows([line], self.separator), []))
            for number, line in short_rows.items()
        )
        return pd.concat([frame, padded]).sort_index() if len(padded) else frame

    def parse_with_csv(self) -> pd.DataFrame:
        """Parse any file, or refuse it with the number of its first bad row."""
        try:
            return self._frame(self._numbered_rows(quotes=True))
        except InputError:
            # Tab-separated files and plain lists are often written without quoting, so a quote is just text.
            if self.separator not in ("\t", _NO_SEPARATOR):
                raise
            if not all(len(row) == len(self.header.names) or is_blank(row) for _, row in self._numbered_rows(False)):
                raise
            return self._frame(self._numbered_rows(quotes=False))

    def _numbered_rows(self, quotes: bool) -> Iterator[tuple[int, list[str]]]:
        """Yield each row with its number. Without `quotes`, a quotation mark is an ordinary character."""
        number = self.header.rows_above
        with self._open() as text:
            try:
                for row in _rows(text, self.separator, strict=True, quotes=quotes):
                    number += 1
                    yield number, row
            except csv.Error as error:
                problem = limits.LONG_CELL if "limit" in str(error) else _UNCLOSED_QUOTE
                raise self.source.error(problem, number + 1) from None

    def _frame(self, rows: Iterable[tuple[int, list[str]]]) -> pd.DataFrame:
        """Build a frame from numbered rows, leaving out Markdown code fences and noting rows that are too short."""
        width = filled_width(self.header.names)
        short: list[int] = []

        def data_rows() -> Iterator[tuple[int, list[str]]]:
            for number, row in rows:
                if len(row) == 1 and _CODE_FENCE.fullmatch(row[0]):
                    continue
                if len(row) < width and not is_blank(row):
                    short.append(number)
                yield number, row

        frame = frame_from_rows(data_rows(), self.header, self.layout, self.source)
        if short:
            others = f" (so have {len(short) - 1:,} more)" if len(short) > 1 else ""
            self.source.note(f"it has fewer cells than the header{others}; the last ones were read as blank.", short[0])
        return frame
