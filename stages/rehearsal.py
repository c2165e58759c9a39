"""Running the calling stages in memory, without publishing: for real in a pilot, or dry against the cache."""

from collections.abc import Callable, Sequence
from contextlib import closing, redirect_stderr, suppress
from io import StringIO
from pathlib import Path

import pandas as pd
import pyarrow as pa

from examboard.errors import ExamboardError
from examboard.gateway.cache import ReplyCache
from examboard.gateway.dry_run import DryGateway
from examboard.gateway.gateway import Gateway
from examboard.gateway.overrides import read_overrides
from examboard.project.estimate import Evidence
from examboard.settings.schema import Settings
from examboard.stages.context import Locate, Run
from examboard.stages.graph import STAGES
from examboard.tables.catalogue import CALLING_STAGES, TABLES
from examboard.tables.parquet import to_arrow


class InMemoryRun:
    """`tables` may be given those of the stages that are not to be run."""

    def __init__(self, path: Locate, settings: Settings, most_items: int | None = None) -> None:
        self._path, self._settings, self._most_items = path, settings, most_items
        self.tables: dict[str, pa.Table] = {}

    def perform(self, gateway_for: Callable[[str], Gateway], stages: Sequence[str] = CALLING_STAGES) -> None:
        for name in stages:
            run = Run(STAGES[name], self._path, self._settings, self.tables.__getitem__, self._most_items)
            with closing(gateway_for(name)) as run.gateway:
                self.tables |= {table: to_arrow(TABLES[table], rows) for table, rows in run.perform().items()}

    def frames(self) -> dict[str, pd.DataFrame]:
        return {name: table.to_pandas() for name, table in self.tables.items()}


def dry_run(project: Path, settings: Settings, cache: ReplyCache, until: str = CALLING_STAGES[-1]) -> Evidence:
    gateways: dict[str, DryGateway] = {}
    prompts = read_overrides(project / settings.prompts)

    def gateway_for(stage: str) -> Gateway:
        return gateways.setdefault(stage, DryGateway(settings.models, cache, prompts))

    # No more items can be cached than there are calls, and the rest need not be looked for.
    rehearsal = InMemoryRun(project.joinpath, settings, most_items=len(cache) + 1)
    # A stage may give up when none of its calls is cached. Then nothing later is cached either.
    with redirect_stderr(StringIO()), suppress(ExamboardError):
        rehearsal.perform(gateway_for, CALLING_STAGES[: CALLING_STAGES.index(until) + 1])
    tallies = {(stage, *task): tally for stage, each in gateways.items() for task, tally in each.tallies.items()}
    tables = rehearsal.frames()
    ended = {name.split("/")[0] for name in tables}
    return Evidence(
        tallies, tables, {stage: each.found for stage, each in gateways.items() if stage in ended or each.tallies}
    )
