"""Running one stage for DVC: reading its checked inputs, opening its gateway, and publishing its outputs."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from examboard.files import write_text
from examboard.gateway.cache import ReplyCache
from examboard.pipeline.context import Run, Step
from examboard.pipeline.stage import Stage
from examboard.pipeline.state import FOLDER, open_cache, open_gateway, open_ledger, state_folder
from examboard.progress import note, plural
from examboard.settings.schema import Settings
from examboard.tables.store import Store


def run_and_publish(
    stage: Stage, step: Step, project: Path, settings: Settings, before_calls: Callable[[ReplyCache], None]
) -> None:
    store = Store(project, state_folder(project))
    # A stage whose DVC was killed may still be running.
    with FileLock(project / FOLDER / f"{stage.name}.lock"):
        for left_by_a_kill in (project / "data" / stage.name).glob(".*.partial"):
            left_by_a_kill.unlink()
        run = Run(stage, project.joinpath, settings, store.read)
        if stage.calls:
            with open_cache(project, [stage.name]) as cache, open_ledger(project, settings) as ledger:
                before_calls(cache)
                with closing(open_gateway(stage, project.joinpath, settings, cache, ledger)) as run.gateway:
                    outputs = run.perform(step)
                    outputs[f"{stage.name}/calls"] = calls = run.gateway.record()
            if calls:
                note(f"{stage.name}: used {plural(len(calls), 'call')}, {run.gateway.calls_made:,} of them new.")
        else:
            outputs = run.perform(step)
        if outputs:
            store.publish(outputs, stage.checks)
        for path, text in run.files.items():
            write_text(project / path, text)
