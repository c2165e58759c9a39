"""What a stage is given, and what it returns."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from examboard.gateway.gateway import Gateway
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.stages.declared.stage import Stage
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES
from examboard.tables.parquet import Rows

# A table's rows by its short name, or a file's text by its path.
Outputs = Mapping[str, Rows | str]
Locate = Callable[[str], Path]


class Run:
    """One run of one stage. It can reach only what the stage declares, since DVC watches nothing else.

    `path` finds an input that the settings name. `most_items` is set in a rehearsal, which takes the exam's first
    items through the stages.
    """

    gateway: Gateway

    def __init__(
        self,
        stage: Stage,
        path: Locate,
        settings: Settings,
        read: Callable[[str], pa.Table],
        most_items: int | None = None,
    ) -> None:
        self.path, self.most_items = path, most_items
        self.settings = settings.only(stage.settings)
        self.files: dict[str, str] = {}
        self._stage = stage
        self._inputs: dict[str, pa.Table] = {name: read(name) for name in stage.reads}

    def frame(self, table: str, *columns: str) -> pd.DataFrame:
        frame: pd.DataFrame = (self._inputs[table].select(columns) if columns else self._inputs[table]).to_pandas()
        return frame

    def rows(self, table: str, *columns: str) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = (
            self._inputs[table].select(columns) if columns else self._inputs[table]
        ).to_pylist()
        return rows

    def items(self, table: str = "labels/items") -> list[Item]:
        return [Item.from_row(row) for row in self.rows(table)]

    def history(self, name: str) -> pd.DataFrame:
        """Empty until the project is renewed."""
        table, path = TABLES[f"history/{name}"], self.path(self.settings.sources.history) / f"{name}.parquet"
        frame: pd.DataFrame = (
            parquet.read_file(table, path) if path.exists() else table.schema.empty_table()
        ).to_pandas()
        return frame

    def perform(self) -> dict[str, Rows]:
        """The stage's tables, by their full names. Its other outputs go into `files`."""
        outputs: Outputs = import_module(f"examboard.stages.{self._stage.name}").run(self)
        self.files = {name: text for name, text in outputs.items() if isinstance(text, str)}
        return {f"{self._stage.name}/{name}": rows for name, rows in outputs.items() if not isinstance(rows, str)}
