"""Tables to and from Parquet, always in their declared schema."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from examboard.errors import ExamboardError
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


def read_file(table: Table, path: Path, only: list[str] | None = None) -> pa.Table:
    wanted = [column for column in table.columns if only is None or column.name in only]
    remedy = f"Restore it with `dvc checkout`, or write it again with `dvc repro {table.path.parent.name}`."
    try:
        stored = pq.ParquetFile(path).read(only)
    except FileNotFoundError:
        raise ExamboardError(f"{table.path} is missing.\n{remedy}") from None
    except (pa.ArrowException, OSError):
        raise ExamboardError(f"{table.path} is not a whole Parquet file.\n{remedy}") from None
    # Other tools drop the version when they save a table. Its columns and checks then decide.
    version = int((stored.schema.metadata or {}).get(VERSION_KEY, table.version))
    if version > table.version:
        raise ExamboardError(f"{table.path} is in format {version}, from a newer examboard. Upgrade to read it.")
    columns = []
    for column in wanted:
        if column.name not in stored.column_names:
            raise ExamboardError(f"{table.path} has no column {column.name}.\n{remedy}")
        values = stored[column.name]
        try:
            all_null = values.null_count == len(values)
            columns.append(pa.nulls(len(values), column.type) if all_null else values.cast(column.type))
        except pa.ArrowException:
            raise ExamboardError(
                f"{table.path} has {values.type} in column {column.name}, not {column.type}.\n{remedy}"
            ) from None
    return pa.table(columns, names=[column.name for column in wanted])
