"""Parse well-formed delimited text with Arrow. `delimited` handles the files that this module turns down."""

import mmap

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from examboard.readers.columns import with_line_feeds
from examboard.readers.limits import MAX_CELL_BYTES

_MAX_SHORT_ROWS = 1000


def parse_csv(
    data: bytes | mmap.mmap, start: int, separator: str, width: int
) -> tuple[pd.DataFrame, dict[int, str]] | None:
    """Parse UTF-8 from byte `start` into a frame of the full rows and the text of the short ones, numbered from 1.

    Return None for a single column, a stray quote, a row that is too wide, or many short rows.
    """
    body, has_quotes = pa.py_buffer(data)[start:], data.find(b'"', start) >= 0
    if width == 1 or (has_quotes and not _is_well_quoted(body, separator)):
        return None
    short_rows: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        short_rows[row.number] = row.text
        return "skip" if row.actual_columns < width and len(short_rows) <= _MAX_SHORT_ROWS else "error"

    names = [str(position) for position in range(width)]
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False)
    # Arrow numbers short rows only on one thread, so threads are tried first unless the last row is short.
    has_footer = not has_quotes and data[-5000:].rstrip().rpartition(b"\n")[2].count(separator.encode()) < width - 1
    for use_threads in (False,) if has_footer else (True, False):
        reading = pyarrow.csv.ReadOptions(use_threads=use_threads, column_names=names, block_size=2 * MAX_CELL_BYTES)
        parsing = pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=None if use_threads else set_aside,
        )
        try:
            frame = pyarrow.csv.read_csv(pa.BufferReader(body), reading, parsing, as_text).to_pandas()
        except pa.ArrowInvalid:
            continue
        frame.index = pd.RangeIndex(1, len(frame) + len(short_rows) + 1).delete([number - 1 for number in short_rows])
        return frame.apply(with_line_feeds) if has_quotes else frame, short_rows
    return None


def _is_well_quoted(body: pa.Buffer, separator: str) -> bool:
    """Whether every quoted cell is closed. Arrow does not check, and lets an open quote swallow the rows after it."""
    gap = rf"\x{ord(separator):02x}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{gap}][^{gap}]*)?)'
    offsets = pa.array([0, body.size], pa.int64()).buffers()[1]
    as_one_value = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, body])
    return bool(pc.match_substring_regex(as_one_value, rf"\A{cell}(?:[{gap}]{cell})*\z")[0].as_py())
