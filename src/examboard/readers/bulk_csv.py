"""Delimited text through Arrow: many times faster than `csv`, for files that both read alike."""

import csv
import mmap

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from examboard.readers.columns import plain_line_ends
from examboard.readers.limits import MAX_CELL_BYTES

_MAX_ODD_ROWS = 1000


def read_bulk(
    data: bytes | mmap.mmap, start: int, separator: str, width: int
) -> tuple[pd.DataFrame, dict[int, list[str]]] | None:
    """The rows from byte `start` that are `width` wide, and apart from them the others, all counted from 0.

    None if the text needs the slower reader, which also words the errors.
    """
    body = pa.py_buffer(data)[start:]
    has_quotes = data.find(b'"', start) >= 0
    if width == 1 or (has_quotes and not _is_well_quoted(body, separator)):
        return None
    odd: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = next(csv.reader([row.text], delimiter=separator, skipinitialspace=True), [])
        return "skip" if len(odd) <= _MAX_ODD_ROWS else "error"

    names = [str(position) for position in range(width)]
    # Arrow numbers the odd rows only when it works on one thread. A footer is the likeliest of them.
    last_line = data[-1000:].rstrip(b"\r\n").rpartition(b"\n")[2]
    has_footer = not has_quotes and len(last_line) < 900 and last_line.count(separator.encode()) < width - 1
    for is_threaded in (False,) if has_footer else (True, False):
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(body),
                pyarrow.csv.ReadOptions(use_threads=is_threaded, column_names=names, block_size=2 * MAX_CELL_BYTES),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=has_quotes,
                    ignore_empty_lines=False,
                    invalid_row_handler=None if is_threaded else set_aside,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            continue
        if has_quotes:
            table = pa.table([plain_line_ends(column) for column in table.columns], names)
        frame: pd.DataFrame = table.to_pandas()
        if odd:
            frame.index = pd.Index(np.delete(np.arange(len(frame) + len(odd)), list(odd)))
        return frame, odd
    return None


def _is_well_quoted(body: pa.Buffer, separator: str) -> bool:
    """Arrow forgives an unclosed quote by swallowing rows, so it only gets files that have none."""
    gap = rf"\x{ord(separator):02x}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{gap}][^{gap}]*)?)'
    offsets = pa.array([0, body.size], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, body])
    return bool(pc.match_substring_regex(whole, rf"\A{cell}(?:[{gap}]{cell})*\z")[0].as_py())
