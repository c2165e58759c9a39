"""`examboard stage`: running one stage of a project, with advice on cost and on what went wrong."""

from pathlib import Path

from examboard.errors import ExamboardError
from examboard.gateway.cache import ReplyCache
from examboard.gateway.gateway import CallsMissing
from examboard.gateway.ledger import BudgetSpent
from examboard.pipeline.declarations import ENSEMBLE, STAGES
from examboard.pipeline.run_log import log_run
from examboard.pipeline.runner import run_and_publish
from examboard.pipeline.state import FOLDER
from examboard.progress import note
from examboard.project.dvc_stage import write_error_file
from examboard.project.spending import left_to_pay, rewrite_warning_at
from examboard.project.steps import STEPS
from examboard.settings.loading import load_settings


def run_stage(name: str, project: Path) -> None:
    try:
        _run(name, project)
    except ExamboardError as error:
        if (project / FOLDER).is_dir():
            write_error_file(project, name, error, transient=isinstance(error, CallsMissing))
        raise


def _run(name: str, project: Path) -> None:
    settings = load_settings(project)

    def warn_of_rewriting(cache: ReplyCache) -> None:
        if warning := rewrite_warning_at(name, project, settings, cache):
            note(warning)

    try:
        run_and_publish(STAGES[name], STEPS[name], project, settings, warn_of_rewriting)
    except BudgetSpent as error:
        raise BudgetSpent(f"{error}\n{left_to_pay(project, settings)}") from None
    except CallsMissing as error:
        raise CallsMissing(f"{error}\nTo go on without them, set `accept_gaps: true` in params.yaml.") from None
    if name == ENSEMBLE.name:
        log_run(project, settings)
