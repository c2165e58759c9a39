"""How a table is declared: its columns, its key, and the rules that its rows must keep."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from examboard.migrations import Migrations, current_version

Frames = Mapping[str, pd.DataFrame]

VERSION_KEY = b"examboard.format_version"

TEXT, TEXTS = pa.string(), pa.list_(pa.string())
INTEGER, NUMBER, FLAG = pa.int64(), pa.float64(), pa.bool_()
DATE = pa.timestamp("us", tz="UTC")


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType = TEXT
    optional: bool = False
    among: Collection[str] = ()
    between: tuple[float | None, float | None] | None = None
    # The table whose column of the same name holds every value of this one.
    refers_to: str | None = None
    # For `data/README.md`, where the name does not say it all.
    means: str = ""


@dataclass(frozen=True)
class Rule:
    name: str
    holds: Callable[[pd.DataFrame, Frames], "pd.Series[bool]"]
    otherwise: str


@dataclass(frozen=True)
class Table:
    name: str
    # What it has one row for.
    row: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    rules: tuple[Rule, ...] = ()
    # Why the table would have no rows, for one that must have some.
    empty_means: str | None = None
    # Rows in = kept + rejected: how many rows the related tables call for.
    row_count: Callable[[pd.DataFrame, Frames], int] | None = None
    # The tables that the rules and the row count read.
    reads: tuple[str, ...] = ()
    # A new optional column needs none: an older file gets nulls for it.
    migrations: Migrations[pa.Table] = ()

    @property
    def version(self) -> int:
        return current_version(self.migrations)

    @property
    def path(self) -> Path:
        return Path("data", f"{self.name}.parquet")

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(c.name, c.type) for c in self.columns], {VERSION_KEY: str(self.version)})

    @property
    def related(self) -> list[str]:
        return sorted({*self.reads, *(column.refers_to for column in self.columns if column.refers_to)})
