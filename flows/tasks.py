"""One Prefect task for each DVC stage. Those that do not depend on each other overlap."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture

from examboard.errors import ExamboardError
from examboard.gateway.gateway import CallsMissing
from examboard.pipeline.declarations import STAGES
from examboard.pipeline.stage import STAMP
from examboard.pipeline.state import FOLDER
from examboard.progress import note
from examboard.project.dvc_stage import StageFailed, reproduce
from examboard.project.webhook import notify
from examboard.settings.loading import load_settings

RETRIES, RETRY_SECONDS = 2, 60


def is_transient(_task: Any, _run: Any, state: Any) -> bool:
    """Whether a task is worth retrying. A failed check or a spent budget would only fail again."""
    error = state.result(raise_on_failure=False)
    return isinstance(error, CallsMissing) or (isinstance(error, StageFailed) and error.transient)


# DVC decides what is up to date, so Prefect caches nothing.
@task(cache_policy=NO_CACHE, persist_result=False, retry_condition_fn=is_transient)
def _stage(project: Path, name: str) -> bool:
    return reproduce(project, name)


def run_stages(project: Path, retries: int, retry_seconds: float) -> list[str]:
    """Run every stage as a task, and return those that were out of date."""
    # Each stage keeps to a model's limits on its own, and an embedded model takes every core.
    models = load_settings(project).models.values()
    in_turn = any(m.embedded or m.concurrency or m.requests_per_minute or m.tokens_per_minute for m in models)
    futures: dict[str, PrefectFuture[bool]] = {}
    for name, after in {STAMP: [], **{stage.name: stage.after for stage in STAGES.values()}}.items():
        upstream = list(futures.values())[-1:] if in_turn else [futures[each] for each in after]
        named = _stage.with_options(name=name, retries=retries, retry_delay_seconds=retry_seconds)
        futures[name] = named.submit(project, name, wait_for=upstream, return_state=False)
    for future in futures.values():
        future.wait()
    return [name for name, future in futures.items() if future.result()]


@contextmanager
def sole_run(project: str, flow: str) -> Iterator[Path]:
    """Waits for any other flow of the project, and notifies the webhook if this one fails."""
    folder = Path(project).resolve()
    settings, lock = load_settings(folder), FileLock(folder / FOLDER / "flow.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        note("Waiting for another run of this project to end.")
        lock.acquire()
    try:
        yield folder
    except Exception as error:
        cause = getattr(error, "cause", None) or (error if isinstance(error, ExamboardError) else type(error).__name__)
        notify(settings, "failure", f"The {flow} flow of {folder.name} failed: {cause}")
        raise
    finally:
        lock.release()
