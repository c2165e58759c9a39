"""Tables to and from Parquet, always in their declared schema."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from examboard.errors import ExamboardError
from examboard.migrations import migrate
from examboard.tables.spec import VERSION_KEY, Table

Rows = Sequence[Mapping[str, Any]] | pd.DataFrame


def to_arrow(table: Table, rows: Rows) -> pa.Table:
    def values(name: str) -> list[Any]:
        if isinstance(rows, pd.DataFrame):
            return rows[name].tolist() if name in rows else [None] * len(rows)
        return [row.get(name) for row in rows]

    columns = [pa.array(values(column.name), column.type, from_pandas=True) for column in table.columns]
    return pa.table(columns, schema=table.schema)


def encode(data: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(data, sink, compression="zstd")
    return bytes(sink.getvalue())


def read(table: Table, project: Path, only: list[str] | None = None) -> pa.Table:
    return read_file(table, project / table.path, only)


def read_frame(table: Table, project: Path, only: list[str] | None = None) -> pd.DataFrame:
    frame: pd.DataFrame = read(table, project, only).to_pandas()
    return frame


def read_file(table: Table, path: Path, only: list[str] | None = None) -> pa.Table:
    """Read a table, or only some of its columns, in today's format whichever release wrote it."""
    wanted = [column for column in table.columns if only is None or column.name in only]
    remedy = f"Restore it with `dvc checkout`, or write it again with `dvc repro {table.path.parent.name}`."
    try:
        stored = pq.ParquetFile(path).read(None if table.migrations else only)
    except FileNotFoundError:
        raise ExamboardError(f"{table.path} is missing.\n{remedy}") from None
    except (pa.ArrowException, OSError):
        raise ExamboardError(f"{table.path} is not a whole Parquet file.\n{remedy}") from None
    # Other tools drop the version when they save a table, so a migration must leave newer data as it is.
    version = int((stored.schema.metadata or {}).get(VERSION_KEY, 1))
    stored = migrate(stored, version, table.migrations, table.path)
    columns = []
    for column in wanted:
        is_stored = column.name in stored.column_names
        if not is_stored and not column.optional:
            raise ExamboardError(f"{table.path} has no column {column.name}.\n{remedy}")
        values = stored[column.name] if is_stored else pa.nulls(len(stored))
        try:
            all_null = values.null_count == len(values)
            columns.append(pa.nulls(len(values), column.type) if all_null else values.cast(column.type))
        except pa.ArrowException:
            raise ExamboardError(
                f"{table.path} has {values.type} in column {column.name}, not {column.type}.\n{remedy}"
            ) from None
    return pa.table(columns, names=[column.name for column in wanted])
