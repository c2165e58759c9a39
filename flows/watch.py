"""The flow that asks an edition's candidates its items again, to see whether any has changed."""

import time
from contextlib import closing
from pathlib import Path

import pandas as pd
from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from examboard.editions import resit
from examboard.editions.edition import EditionStore
from examboard.flows.artifacts import show_drift
from examboard.flows.tasks import RETRIES, RETRY_SECONDS, is_transient, sole_run


@task(name="resit", cache_policy=NO_CACHE, persist_result=False, retry_condition_fn=is_transient)
def _resit(project: Path, edition: str | None, sitting: int) -> pd.DataFrame:
    with closing(EditionStore(project)) as store:
        drift: pd.DataFrame = resit.watch(project, store.edition(edition), sitting)
    return drift


@flow(name="examboard-watch", persist_result=False)
def watch(
    project: str = ".", edition: str | None = None, retries: int = RETRIES, retry_seconds: float = RETRY_SECONDS
) -> list[str]:
    """Return the models that have drifted since the edition, or since the latest one."""
    with sole_run(project, "watch") as folder:
        drift = _resit.with_options(retries=retries, retry_delay_seconds=retry_seconds)(folder, edition, time.time_ns())
        show_drift(folder, drift)
        return list(drift.loc[drift["drifted"], "model"])
