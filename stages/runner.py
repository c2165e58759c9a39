"""What every stage shares: its declared inputs and settings, the gateway, and publishing."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, closing
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from filelock import FileLock

from examboard.errors import ExamboardError
from examboard.gateway.gateway import Gateway
from examboard.items import Item
from examboard.progress import note, plural
from examboard.settings.loading import load_settings
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES
from examboard.tables.store import Store

from .graph import STAGES, Stage

STATE_FOLDER = ".examboard"

Outputs = Mapping[str, parquet.Rows]


class Run:
    """One run of one stage. It can reach only what the stage declares, since DVC watches nothing else."""

    gateway: Gateway

    def __init__(self, stage: Stage, project: Path, store: Store) -> None:
        self.project = project
        self.settings = load_settings(project).only(stage.settings)
        self._inputs: dict[str, pa.Table] = {name: store.read(name) for name in stage.reads}

    def frame(self, table: str) -> pd.DataFrame:
        frame: pd.DataFrame = self._inputs[table].to_pandas()
        return frame

    def rows(self, table: str) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = self._inputs[table].to_pylist()
        return rows

    def items(self, table: str = "labels/items") -> list[Item]:
        return [Item.from_row(row) for row in self.rows(table)]


def run_stage(name: str, project: Path) -> None:
    stage = STAGES[name]
    state = _state_folder(project)
    store = Store(project, state)
    with ExitStack() as stack:
        # A stage whose DVC was killed may still be running.
        stack.enter_context(FileLock(project / STATE_FOLDER / f"{name}.lock"))
        _sweep(project / "data" / name)
        run = Run(stage, project, store)
        if stage.makes_calls:
            run.gateway = Gateway(run.settings.models, state / "replies.sqlite", accept_gaps=run.settings.accept_gaps)
            stack.enter_context(closing(run.gateway))
            _refill(run.gateway, project, name)
        outputs = dict(import_module(f"examboard.stages.{name}").run(run))
        if stage.makes_calls:
            outputs["calls"] = run.gateway.record()
            run.gateway.hang_up()
            if outputs["calls"]:
                note(f"{name}: used {plural(len(outputs['calls']), 'call')}, {run.gateway.calls_made:,} of them new.")
        if outputs:
            store.publish({f"{name}/{table}": rows for table, rows in outputs.items()}, stage.checks)


def _state_folder(project: Path) -> Path:
    """An experiment that DVC runs in a temporary folder shares the cache of the project it came from."""
    origin = os.environ.get("DVC_ROOT")
    is_copy = origin and project.resolve().is_relative_to(Path(origin, ".dvc", "tmp").resolve())
    return Path(origin if origin and is_copy else project) / STATE_FOLDER


def _sweep(folder: Path) -> None:
    for left_by_a_kill in folder.glob(".*.partial"):
        left_by_a_kill.unlink()


def _refill(gateway: Gateway, project: Path, stage: str) -> None:
    table = TABLES[f"{stage}/calls"]
    if (project / table.path).exists():
        try:
            recorded = parquet.read(table, project).drop_columns("request")
        except ExamboardError as error:
            raise ExamboardError(f"{error}\nTo do without these recorded calls, delete the file first.") from None
        for batch in recorded.to_batches(max_chunksize=1000):
            gateway.refill(batch.to_pylist())
