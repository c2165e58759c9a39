"""What a stage's `run` function is given, and what it returns."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from examboard.pipeline.stage import Stage
from examboard.records import Item, Transcript
from examboard.settings.schema import Settings
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES
from examboard.tables.parquet import Rows
from examboard.vocabulary import Status

if TYPE_CHECKING:
    from examboard.gateway.gateway import Gateway

# A table's rows by its short name, or a file's text by its path.
Outputs = Mapping[str, Rows | str]
Step = Callable[["Run"], Outputs]
Locate = Callable[[str], Path]


class Run:
    """One run of one stage. It can reach only what the stage declares, since DVC watches nothing else.

    `path` finds an input that the settings name. `most_items` is set in a pilot or an estimate, which takes only the
    exam's first items through the stages.
    """

    gateway: "Gateway"

    def __init__(
        self,
        stage: Stage,
        path: Locate,
        settings: Settings,
        read: Callable[[str], pa.Table],
        most_items: int | None = None,
    ) -> None:
        self.stage, self.path, self.most_items = stage, path, most_items
        self.settings = stage.own_settings(settings)
        self.files: dict[str, str] = {}
        self._inputs: dict[str, pa.Table] = {name: read(name) for name in stage.reads}

    def frame(self, table: str, *columns: str) -> pd.DataFrame:
        frame: pd.DataFrame = (self._inputs[table].select(columns) if columns else self._inputs[table]).to_pandas()
        return frame

    def rows(self, table: str) -> list[dict[str, Any]]:
        return list(self._inputs[table].to_pylist())

    def items(self, table: str = "labels/items") -> list[Item]:
        return [Item.from_row(row) for row in self.rows(table)]

    def answers_to(self, items: Iterable[Item]) -> list[Transcript]:
        by_id = {item.item_id: item for item in items}
        return [
            Transcript(by_id[row["item_id"]], row["model"], row["reply"], Status(row["status"]))
            for row in (self.rows("answers/answers") if by_id else ())
            if row["item_id"] in by_id
        ]

    def history(self, name: str) -> pd.DataFrame:
        """A table about the earlier editions. It is empty until the project is renewed."""
        table, path = TABLES[f"history/{name}"], self.path(self.settings.sources.history) / f"{name}.parquet"
        stored = parquet.read_file(table, path) if path.exists() else table.schema.empty_table()
        frame: pd.DataFrame = stored.to_pandas()
        return frame

    def perform(self, step: Step) -> dict[str, Rows]:
        """Run the stage's function, and return its tables by their full names. Its other outputs go into `files`."""
        outputs = step(self)
        self.files = {name: text for name, text in outputs.items() if isinstance(text, str)}
        return {f"{self.stage.name}/{name}": rows for name, rows in outputs.items() if not isinstance(rows, str)}
