"""What a stage is given, and what it returns."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from examboard.gateway.gateway import Gateway
from examboard.items import Item
from examboard.settings.schema import Settings
from examboard.tables.parquet import Rows

from .declared.stage import Stage

Outputs = Mapping[str, Rows]


class Run:
    """One run of one stage. It can reach only what the stage declares, since DVC watches nothing else.

    `most_items` is set in a rehearsal, which takes the exam's first items through the stages.
    """

    gateway: Gateway

    def __init__(
        self,
        stage: Stage,
        project: Path,
        settings: Settings,
        read: Callable[[str], pa.Table],
        most_items: int | None = None,
    ) -> None:
        self.project, self.most_items = project, most_items
        self.settings = settings.only(stage.settings)
        self._stage = stage
        self._inputs: dict[str, pa.Table] = {name: read(name) for name in stage.reads}

    def frame(self, table: str) -> pd.DataFrame:
        frame: pd.DataFrame = self._inputs[table].to_pandas()
        return frame

    def rows(self, table: str) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = self._inputs[table].to_pylist()
        return rows

    def items(self, table: str = "labels/items") -> list[Item]:
        return [Item.from_row(row) for row in self.rows(table)]

    def perform(self) -> dict[str, Rows]:
        """The stage's tables, by their full names."""
        outputs: Outputs = import_module(f"examboard.stages.{self._stage.name}").run(self)
        return {f"{self._stage.name}/{table}": rows for table, rows in outputs.items()}
