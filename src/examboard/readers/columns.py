"""Operations on whole columns of text, made cheap by looking at their bytes before their cells."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from examboard.readers.cells import as_text


def first_row(mask: pd.Series) -> int | None:
    return int(mask.index[int(mask.to_numpy().argmax())]) if mask.any() else None


def cell_texts(cells: pd.Series) -> pd.Series:
    """Cells as text that is the same however the file was saved: trimmed, composed, with plain line ends."""
    if pd.api.types.is_integer_dtype(cells):
        return from_arrow(pa.array(cells).cast(pa.large_string()), cells.index)
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = pd.Series([as_text(cell) for cell in cells.tolist()], index=cells.index, dtype="str")
    texts = to_arrow(cells)
    if texts.null_count:
        texts = texts.fill_null("")
    # As signed bytes, everything beyond ASCII is negative.
    lowest = min((content.view(np.int8).min() for content in _contents(texts)), default=127)
    if lowest <= ord(" "):
        texts = plain_line_ends(pc.utf8_trim_whitespace(texts))
    result = from_arrow(texts, cells.index)
    return result if lowest >= 0 else result.str.normalize("NFC")


def to_arrow(texts: pd.Series) -> pa.ChunkedArray:
    cells = pa.array(texts)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def from_arrow(texts: pa.ChunkedArray, index: pd.Index) -> pd.Series:
    return pd.Series(pd.array(texts, dtype="str"), index=index, copy=False)


def may_hold(texts: pa.ChunkedArray, character: str) -> bool:
    """False if no cell has this ASCII character."""
    return any((content == ord(character)).any() for content in _contents(texts))


def largest_chunk(texts: pa.ChunkedArray) -> int:
    """In bytes. No cell is longer."""
    return max((content.size for content in _contents(texts)), default=0)


def plain_line_ends(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(texts, "\r\n?", "\n") if may_hold(texts, "\r") else texts


def commas_to_points(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    chunks = []
    for chunk in texts.chunks:
        valid, offsets, content = chunk.buffers()
        swapped = pa.py_buffer(bytes(content or b"").replace(b",", b"."))
        chunks.append(pa.Array.from_buffers(chunk.type, len(chunk), [valid, offsets, swapped], offset=chunk.offset))
    return pa.chunked_array(chunks, texts.type)


def _contents(texts: pa.ChunkedArray) -> Iterator[npt.NDArray[np.uint8]]:
    """The bytes behind the cells, end to end. A slice of a column may bring its neighbours' along."""
    for chunk in texts.chunks:
        if (content := chunk.buffers()[2]) is not None and content.size:
            yield np.frombuffer(content, np.uint8)
