"""Writing a table whole or not at all, with the same bytes for the same rows."""

import csv
import gzip
import io
import json
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import IO, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from examboard.errors import InputError
from examboard.files import replacing
from examboard.interop.destination import Destination
from examboard.readers.cells import FORMULA_START, as_text

_FORMULA = re.compile(FORMULA_START)
_SIGNED_NUMBER = re.compile(r"[+-]\d[\d.,/]*(?:[eE][+-]?\d+)?%?|-", re.ASCII)


def write_table(table: pd.DataFrame, destination: Destination) -> None:
    write = _WRITERS[destination.format]
    if destination.path is None:
        write(table, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        return
    try:
        with (
            replacing(destination.path) as scratch,
            scratch.open("wb") as file,
            gzip.GzipFile("", "wb", 6, file, mtime=0) if destination.gzipped else nullcontext(file) as stream,
        ):
            write(table, cast(IO[bytes], stream))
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


def _rows(table: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    for start in range(0, len(table), 10_000):
        block = table.iloc[start : start + 10_000]
        yield from zip(*(_values(column) for _, column in block.items()), strict=True)


def _records(table: pd.DataFrame) -> Iterator[bytes]:
    names = [str(name) for name in table.columns]
    for row in _rows(table):
        record = json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=as_text)
        # Some readers of JSON Lines take these for line ends.
        yield re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", record).encode()


def _write_json_lines(table: pd.DataFrame, stream: IO[bytes]) -> None:
    for record in _records(table):
        stream.write(record + b"\n")


def _write_json(table: pd.DataFrame, stream: IO[bytes]) -> None:
    stream.write(b"[")
    for position, record in enumerate(_records(table)):
        stream.write((b",\n" if position else b"\n") + record)
    stream.write(b"\n]\n")


def _inert(value: object) -> str:
    """A cell that no spreadsheet will run. The reader takes the apostrophe off again."""
    text = repr(value) if isinstance(value, float) else "" if value == [] else as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def _write_delimited(separator: str, table: pd.DataFrame, stream: IO[bytes]) -> None:
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(map(_inert, table.columns))
    writer.writerows(map(_inert, row) for row in _rows(table))
    text.detach()


def _write_parquet(table: pd.DataFrame, stream: IO[bytes]) -> None:
    pq.write_table(pa.table({str(name): _arrow(column) for name, column in table.items()}), stream)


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


def _write_workbook(table: pd.DataFrame, stream: IO[bytes]) -> None:
    from examboard.interop.workbook import write_workbook

    write_workbook([str(name) for name in table.columns], list(_rows(table)), stream)


_WRITERS: dict[str, Callable[[pd.DataFrame, IO[bytes]], None]] = {
    "jsonl": _write_json_lines,
    "json": _write_json,
    "csv": partial(_write_delimited, ","),
    "tsv": partial(_write_delimited, "\t"),
    "parquet": _write_parquet,
    "xlsx": _write_workbook,
}
