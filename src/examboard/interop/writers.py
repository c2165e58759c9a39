"""Writing a table whole or not at all, with the same bytes for the same rows."""

import csv
import gzip
import io
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import IO, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from examboard.errors import InputError
from examboard.files import replacing
from examboard.interop.destination import Destination
from examboard.readers.cells import as_text, looks_like_formula

Blocks = Iterable[pd.DataFrame]


def write_table(table: pd.DataFrame, destination: Destination) -> None:
    write_blocks([table], destination)


def write_blocks(blocks: Blocks, destination: Destination) -> None:
    """A table too large to hold, as at least one block of rows. All have the same columns."""
    write = _WRITERS[destination.format]
    if destination.path is None:
        write(blocks, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return
    try:
        with (
            replacing(destination.path) as scratch,
            scratch.open("wb") as file,
            gzip.GzipFile("", "wb", 6, file, mtime=0) if destination.gzipped else nullcontext(file) as stream,
        ):
            write(blocks, cast(IO[bytes], stream))
    except OSError as error:
        raise InputError(
            f"{destination.path} cannot be written ({error.strerror or error}). "
            "Close it if it is open, or choose another --out."
        ) from None


def _values(column: pd.Series) -> list[object]:
    """Plain Python values, with None for every way of saying that there is none."""
    if column.dtype == object:
        return [_plain(value) for value in column.tolist()]
    values: list[object] = column.astype(object).where(column.notna(), None).tolist()
    return [_plain(value) for value in values] if column.dtype.kind == "f" else values


def _plain(value: object) -> object:
    match value:
        case float():
            return value if math.isfinite(value) else None
        case np.ndarray() | np.generic():
            return _plain(value.tolist())
        case list() | tuple():
            return [_plain(each) for each in value]
        case dict():
            return {as_text(key): _plain(each) for key, each in value.items()}
        case _:
            return None if value is pd.NA or value is pd.NaT else value


def _names_and_rows(blocks: Blocks) -> tuple[list[str], Iterator[tuple[object, ...]]]:
    rest = iter(blocks)
    first = next(rest)
    parts = (block.iloc[at : at + 10_000] for block in chain([first], rest) for at in range(0, len(block), 10_000))
    rows = (zip(*(_values(column) for _, column in part.items()), strict=True) for part in parts)
    return [str(name) for name in first.columns], chain.from_iterable(rows)


def _records(blocks: Blocks) -> Iterator[bytes]:
    names, rows = _names_and_rows(blocks)
    for row in rows:
        record = json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=as_text)
        # Some readers of JSON Lines take these for line ends.
        yield re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", record).encode()


def _write_json_lines(blocks: Blocks, stream: IO[bytes]) -> None:
    for record in _records(blocks):
        stream.write(record + b"\n")


def _write_json(blocks: Blocks, stream: IO[bytes]) -> None:
    stream.write(b"[")
    for position, record in enumerate(_records(blocks)):
        stream.write((b",\n" if position else b"\n") + record)
    stream.write(b"\n]\n")


def _escaped(value: object) -> str:
    """A cell as text that no spreadsheet will run as a formula. The reader takes the apostrophe off."""
    text = repr(value) if isinstance(value, float) else "" if value == [] else as_text(value)
    return f"'{text}" if looks_like_formula(text) else text


def _write_delimited(separator: str, blocks: Blocks, stream: IO[bytes]) -> None:
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text, delimiter=separator)
    names, rows = _names_and_rows(blocks)
    writer.writerow(map(_escaped, names))
    writer.writerows(map(_escaped, row) for row in rows)
    text.detach()


def _write_parquet(blocks: Blocks, stream: IO[bytes]) -> None:
    tables = (pa.table({str(name): _arrow(column) for name, column in block.items()}) for block in blocks)
    first = next(tables)
    with pq.ParquetWriter(stream, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def with_fixed_types(table: pd.DataFrame) -> pd.DataFrame:
    """Any rows of the result have the same Parquet types, which blocks of one file must."""
    mixed = [name for name, column in table.items() if column.dtype == object]
    return table.assign(**{str(name): pd.arrays.ArrowExtensionArray(_arrow(table[name])) for name in mixed})


def _arrow(column: pd.Series) -> pa.Array:
    if column.dtype != object:
        return pa.array(column, pa.string() if column.dtype == "str" else None)
    values = _values(column)
    if all(isinstance(value, list) and all(isinstance(each, str) for each in value) for value in values):
        return pa.array(values, pa.list_(pa.string()))
    try:
        if not any(isinstance(value, list | dict) for value in values):
            return pa.array(values)
    except (pa.ArrowException, OverflowError):
        pass
    # A Parquet column has one type, and text loses nothing.
    return pa.array([None if value is None else as_text(value) for value in values], pa.string())


def _write_workbook(blocks: Blocks, stream: IO[bytes]) -> None:
    from examboard.interop.workbook import write_workbook

    names, rows = _names_and_rows(blocks)
    write_workbook(names, list(rows), stream)


_WRITERS: dict[str, Callable[[Blocks, IO[bytes]], None]] = {
    "jsonl": _write_json_lines,
    "json": _write_json,
    "csv": partial(_write_delimited, ","),
    "tsv": partial(_write_delimited, "\t"),
    "parquet": _write_parquet,
    "xlsx": _write_workbook,
}
