"""Running one stage for DVC: its checked inputs, the gateway, and publishing."""

from contextlib import closing
from pathlib import Path

from filelock import FileLock

from examboard.editions.runs import log_run
from examboard.errors import ExamboardError
from examboard.files import write_text
from examboard.gateway.gateway import CallsMissing
from examboard.gateway.ledger import BudgetSpent
from examboard.progress import note, plural
from examboard.project.dvc_stage import write_error_file
from examboard.project.state import FOLDER, open_cache, open_gateway, open_ledger, state_folder
from examboard.settings.loading import load_settings
from examboard.settings.schema import Settings
from examboard.stages.context import Run
from examboard.stages.declared.results import ENSEMBLE
from examboard.stages.graph import STAGES
from examboard.stages.spending import left_to_pay, rewrite_warning_at
from examboard.tables.parquet import Rows
from examboard.tables.store import Store


def run_stage(name: str, project: Path) -> None:
    try:
        _run(name, project)
    except ExamboardError as error:
        if (project / FOLDER).is_dir():
            write_error_file(project, name, error, passing=isinstance(error, CallsMissing))
        raise


def _run(name: str, project: Path) -> None:
    stage, settings, store = STAGES[name], load_settings(project), Store(project, state_folder(project))
    # A stage whose DVC was killed may still be running.
    with FileLock(project / FOLDER / f"{name}.lock"):
        for left_by_a_kill in (project / "data" / name).glob(".*.partial"):
            left_by_a_kill.unlink()
        run = Run(stage, project.joinpath, settings, store.read)
        try:
            outputs = _with_calls(name, project, run, settings) if stage.makes_calls else run.perform()
        except BudgetSpent as error:
            raise BudgetSpent(f"{error}\n{left_to_pay(project, settings)}") from None
        except CallsMissing as error:
            raise CallsMissing(f"{error}\nTo go on without them, set `accept_gaps: true` in params.yaml.") from None
        if outputs:
            store.publish(outputs, stage.checks)
        for path, text in run.files.items():
            write_text(project / path, text)
        if stage is ENSEMBLE:
            log_run(project, settings)


def _with_calls(name: str, project: Path, run: Run, settings: Settings) -> dict[str, Rows]:
    with open_cache(project, [name]) as cache, open_ledger(project, settings) as ledger:
        if warning := rewrite_warning_at(name, project, settings, cache):
            note(warning)
        with closing(open_gateway(project.joinpath, settings, cache, ledger)) as run.gateway:
            outputs, calls = run.perform(), run.gateway.record()
    if calls:
        note(f"{name}: used {plural(len(calls), 'call')}, {run.gateway.calls_made:,} of them new.")
    return outputs | {f"{name}/calls": calls}
