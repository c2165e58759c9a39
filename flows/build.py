"""The flow that builds the benchmark: one task for each DVC stage."""

from pathlib import Path

from examboard.stages.graph import STAGES, STAMP  # type: ignore[import-not-found]
from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE

from examboard.project.dvc_stage import reproduce


# DVC decides what is up to date, so Prefect caches nothing.
@task(cache_policy=NO_CACHE, persist_result=False)
def _stage(project: Path, name: str) -> bool:
    return reproduce(project, name)


@flow(name="examboard-build", persist_result=False)
def build(project: str = ".") -> list[str]:
    """Bring the project up to date, and return the stages that had to run."""
    folder = Path(project).resolve()
    states: dict[str, State[bool]] = {}
    ran = []
    for name, after in {STAMP: [], **{stage.name: stage.after for stage in STAGES.values()}}.items():
        upstream = [states[each] for each in after]
        states[name] = _stage.with_options(name=name)(folder, name, wait_for=upstream, return_state=True)
        if states[name].result():
            ran.append(name)
    return ran
