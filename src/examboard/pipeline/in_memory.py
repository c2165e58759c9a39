"""Running stages without publishing their tables: for a pilot, an estimate, or a new model on an edition."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

import pandas as pd
import pyarrow as pa

from examboard.gateway.gateway import Gateway
from examboard.pipeline.context import Locate, Run, Step
from examboard.pipeline.declarations import STAGES
from examboard.pipeline.stage import Stage
from examboard.settings.schema import Settings
from examboard.tables.catalogue import CALLING_STAGES, TABLES
from examboard.tables.parquet import to_arrow


class InMemoryRun:
    """`tables` collects what the stages write. It may first be given the tables of stages that are not to run."""

    def __init__(
        self, steps: Mapping[str, Step], path: Locate, settings: Settings, most_items: int | None = None
    ) -> None:
        self._steps, self._path, self._settings, self._most_items = steps, path, settings, most_items
        self.tables: dict[str, pa.Table] = {}

    def perform(self, gateway_for: Callable[[Stage], Gateway], stages: Sequence[str] = CALLING_STAGES) -> None:
        for name in stages:
            run = Run(STAGES[name], self._path, self._settings, self.tables.__getitem__, self._most_items)
            with closing(gateway_for(STAGES[name])) as run.gateway:
                outputs = run.perform(self._steps[name])
            self.tables |= {table: to_arrow(TABLES[table], rows) for table, rows in outputs.items()}

    def frames(self) -> dict[str, pd.DataFrame]:
        return {name: table.to_pandas() for name, table in self.tables.items()}
