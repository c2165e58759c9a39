"""The flow that builds the benchmark."""

from prefect import flow

from examboard.flows.artifacts import show_results
from examboard.flows.tasks import RETRIES, RETRY_SECONDS, run_stages, sole_run


@flow(name="examboard-build", persist_result=False)
def build(project: str = ".", retries: int = RETRIES, retry_seconds: float = RETRY_SECONDS) -> list[str]:
    """Bring the project up to date, and return the stages that had to run."""
    with sole_run(project, "build") as folder:
        ran = run_stages(folder, retries, retry_seconds)
        show_results(folder)
        return ran
