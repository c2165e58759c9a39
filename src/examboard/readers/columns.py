"""Fast operations on whole columns of cells."""

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa

from examboard.readers.cells import as_text


def first_row(mask: pd.Series) -> int | None:
    """Return the number of the first row in which `mask` is true, if there is one."""
    return int(mask.index[int(mask.argmax())]) if mask.any() else None


def cell_texts(cells: pd.Series) -> pd.Series:
    """Convert a column to text and tidy it as `cells.tidy` does. A missing cell becomes an empty string."""
    if pd.api.types.is_integer_dtype(cells):
        cells = pd.Series(pa.array(cells).cast(pa.large_string()), index=cells.index, dtype="str")
    elif not isinstance(cells.dtype, pd.StringDtype):
        cells = pd.Series([as_text(cell) for cell in cells.tolist()], index=cells.index, dtype="str")
    texts = cells.fillna("")
    # Read as signed bytes, everything beyond ASCII is negative. Most columns need neither step below.
    lowest = min((block.min() for block in _byte_blocks(texts)), default=127)
    if lowest <= ord(" "):
        texts = with_line_feeds(texts.str.strip())
    return texts.str.normalize("NFC") if lowest < 0 else texts


def with_line_feeds(texts: pd.Series) -> pd.Series:
    """Turn every kind of line end into a line feed."""
    return texts.str.replace("\r\n?", "\n", regex=True) if may_contain(texts, "\r") else texts


def may_contain(texts: pd.Series, character: str) -> bool:
    """Return False only if no cell has this ASCII character. It is many times faster than `str.contains`."""
    return any((block == ord(character)).any() for block in _byte_blocks(texts))


def _byte_blocks(texts: pd.Series) -> list[npt.NDArray[np.int8]]:
    """Return the UTF-8 in which Arrow stores the cells. For a slice of a column, it may include other rows."""
    buffers = [chunk.buffers()[2] for chunk in pa.table({"texts": texts})["texts"].chunks]
    return [np.frombuffer(buffer, np.int8) for buffer in buffers if buffer]
