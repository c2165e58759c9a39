"""Read a Parquet file into a DataFrame of cells."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from examboard.readers import limits
from examboard.readers.layout import Layout
from examboard.readers.source import Source


def read_parquet(source: Source, layout: Layout) -> pd.DataFrame:
    source.form.insert(0, "Parquet")
    with source.open() as stream:
        try:
            file = pq.ParquetFile(stream)
            _refuse_excess(file.metadata, layout, source)
            table = file.read()
            table.validate(full=True)
        except (pa.ArrowException, OSError):
            raise source.error("the Parquet file is damaged or cut off. Copy or download it again.") from None
    index = pd.RangeIndex(1, table.num_rows + 1)
    frame = pd.DataFrame({position: _series(column, index) for position, column in enumerate(table.columns)})
    return frame.set_axis(table.column_names, axis="columns")


def _refuse_excess(metadata: pq.FileMetaData, layout: Layout, source: Source) -> None:
    if metadata.num_rows > layout.max_rows:
        raise source.error(limits.too_many_rows(layout.max_rows))
    size = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    if size > limits.MAX_UNPACKED_BYTES:
        raise source.error(limits.LARGE_ARCHIVE)


def _series(column: pa.ChunkedArray, index: pd.Index) -> pd.Series:
    """Convert a column to pandas. Nested values, and integers with gaps, become Python objects."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_float32(column.type):
        # By way of text, or 0.1 would become 0.100000001490116.
        column = column.cast(pa.string()).cast(pa.float64())
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    is_whole = pa.types.is_integer(column.type) and not column.null_count
    if is_text or is_whole or pa.types.is_float64(column.type):
        return pd.Series(column.to_pandas().array, index=index)
    return pd.Series(column.to_pylist(), index=index, dtype=object)
