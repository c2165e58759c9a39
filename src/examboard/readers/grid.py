"""Build a DataFrame from rows of cells, indexed by the row numbers that the user sees."""

from collections.abc import Iterable, Sequence

import pandas as pd

from examboard.readers import limits
from examboard.readers.header import Header, accept_header, filled_width
from examboard.readers.layout import Layout, Row
from examboard.readers.source import Source


def column_of(values: Sequence[object], index: pd.Index) -> pd.Series:
    """Make a text column if every value is text. Otherwise keep each value's type, so that 3 never becomes 3.0."""
    is_text = set(map(type, values)) <= {str, type(None)}
    return pd.Series(values, index=index, dtype="str" if is_text else object)


def frame_from_grid(rows: Sequence[Row], header: Header, layout: Layout, source: Source) -> pd.DataFrame:
    """Check the header of a whole sheet, and build a frame from the rows below it."""
    accept_header(header, rows, layout, source)
    return frame_from_rows(enumerate(rows[header.rows_above :], header.rows_above + 1), header, layout, source)


def frame_from_rows(rows: Iterable[tuple[int, Row]], header: Header, layout: Layout, source: Source) -> pd.DataFrame:
    """Build a frame from numbered rows. Blank rows are skipped, short ones padded, and wide ones refused."""
    width = len(header.names)
    numbers: list[int] = []
    cells: list[object] = []
    for number, row in rows:
        filled = filled_width(row)
        if not filled:
            continue
        if filled > width:
            raise source.error(
                f"it has {filled} cells where the table has {width} columns. "
                "Put quotes around any cell that holds the separator, or name the extra column.",
                number,
            )
        if len(numbers) == layout.max_rows:
            raise source.error(limits.too_many_rows(layout.max_rows))
        numbers.append(number)
        cells.extend(row[:width])
        cells.extend([""] * (width - len(row)))
    index = pd.Index(numbers, dtype="int64")
    frame = pd.DataFrame({position: column_of(cells[position::width], index) for position in range(width)})
    return frame.set_axis(header.names, axis="columns")
