"""Having DVC bring one stage up to date."""

import json
import logging
import os
import re
import sysconfig
from contextlib import suppress
from pathlib import Path

from examboard.errors import ExamboardError, InputError
from examboard.files import write_text


class StageFailed(ExamboardError):
    """A stage exited with an error. `transient` is whether a later try may succeed."""

    def __init__(self, stage: str, exit_code: int, cause: str | None = None, transient: bool = False) -> None:
        super().__init__(f"The {stage} stage stopped; its message is above. Finished stages and calls are kept.")
        self.stage, self.cause, self.transient = stage, cause, transient
        self.exit_code = InputError.exit_code if exit_code == InputError.exit_code else 1

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return StageFailed, (self.stage, self.exit_code, self.cause, self.transient)


def write_error_file(project: Path, stage: str, error: ExamboardError, *, transient: bool) -> None:
    """Leave a stage's error where the flow can read it, since DVC passes on nothing but the exit code."""
    with suppress(OSError):
        write_text(_error_file(project, stage), json.dumps({"cause": f"{stage}: {error}", "transient": transient}))


def _error_file(project: Path, stage: str) -> Path:
    return project / ".examboard" / f"{stage}.fault"


def reproduce(project: Path, stage: str) -> bool:
    """Run `dvc repro` on one stage, and return whether it had to run."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    # DVC looks `examboard` up on PATH, where an environment that is not activated is missing.
    scripts = sysconfig.get_path("scripts")
    if not os.environ.get("PATH", "").startswith(scripts + os.pathsep):
        os.environ["PATH"] = scripts + os.pathsep + os.environ.get("PATH", os.defpath)
    # DVC would give its advice on git after every stage.
    logging.getLogger("dvc").setLevel(logging.WARNING)
    error_file = _error_file(project, stage)
    error_file.unlink(missing_ok=True)
    try:
        with Repo(str(project), _wait_for_lock=True) as repo:
            return bool(repo.reproduce([f"{project / 'dvc.yaml'}:{stage}"], single_item=True, run_cache=False))
    except DvcException as error:
        cause = error.__cause__ or error
        if exited := re.search(r"exited with (-?\d+)", str(cause)):
            raise StageFailed(
                stage, int(exited[1]), **(json.loads(error_file.read_bytes()) if error_file.exists() else {})
            ) from None
        raise ExamboardError(
            f"DVC could not run {stage}: {cause}\nA project needs the dvc.yaml and .dvc that `examboard init` makes."
        ) from None
