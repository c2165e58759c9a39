"""A project's `.examboard` folder: the reply cache and the record of spending, kept in step with the recorded calls."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from examboard.errors import ExamboardError
from examboard.gateway.cache import FILE_NAME, ReplyCache
from examboard.gateway.calls import Reply
from examboard.gateway.gateway import Gateway
from examboard.gateway.ledger import Ledger
from examboard.gateway.prices import refuse_unknown_prices
from examboard.pipeline.prompts import read_prompts
from examboard.pipeline.stage import Stage
from examboard.progress import dollars, note
from examboard.settings.schema import Settings
from examboard.tables import parquet
from examboard.tables.catalogue import CALLING_STAGES, TABLES

FOLDER = ".examboard"


def state_folder(project: Path) -> Path:
    """The project's `.examboard`. An experiment that DVC runs in a temporary folder shares its origin's."""
    origin = os.environ.get("DVC_ROOT")
    is_copy = origin and project.resolve().is_relative_to(Path(origin, ".dvc", "tmp").resolve())
    return Path(origin if origin and is_copy else project) / FOLDER


def recorded_calls(project: Path, stages: Sequence[str], columns: list[str]) -> Iterator[dict[str, Any]]:
    for table in (TABLES[f"{stage}/calls"] for stage in stages):
        if (project / table.path).exists():
            try:
                recorded = parquet.read(table, project, columns)
            except ExamboardError as error:
                raise ExamboardError(f"{error}\nTo do without these recorded calls, delete the file first.") from None
            for batch in recorded.to_batches(max_chunksize=1000):
                yield from batch.to_pylist()


def open_cache(project: Path, stages: Sequence[str] = CALLING_STAGES) -> closing[ReplyCache]:
    def recorded() -> Iterator[tuple[str, Reply]]:
        for row in recorded_calls(project, stages, ["call_id", *(field.name for field in fields(Reply))]):
            yield row["call_id"], Reply.from_row(row)

    return closing(ReplyCache(state_folder(project) / FILE_NAME, recorded))


@contextmanager
def open_ledger(project: Path, settings: Settings) -> Iterator[Ledger]:
    refuse_unknown_prices(settings)
    with closing(Ledger(state_folder(project) / "spend.sqlite", settings.budget)) as ledger:
        if settings.budget is not None:
            costs = recorded_calls(project, CALLING_STAGES, ["call_id", "cost"])
            ledger.adopt((row["call_id"], row["cost"]) for row in costs if row["cost"])
        try:
            yield ledger
        finally:
            if ledger.billed_beyond_caps:
                beyond = dollars(ledger.billed_beyond_caps)
                note(f"Warning: endpoints billed {beyond} beyond the caps of their calls, which no budget can stop.")


def open_gateway(
    stage: Stage, path: Callable[[str], Path], settings: Settings, cache: ReplyCache, ledger: Ledger | None
) -> Gateway:
    prompts = stage.own_prompts(read_prompts(path(settings.prompts)))
    return Gateway(
        settings.models, cache, ledger, accept_gaps=settings.accept_gaps, prompts=prompts, dask=settings.dask
    )
