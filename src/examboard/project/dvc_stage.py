"""Having DVC bring one stage up to date."""

import logging
import os
import re
import sysconfig
from pathlib import Path

from examboard.errors import ExamboardError, InputError


class StageFailed(ExamboardError):
    def __init__(self, stage: str, exit_code: int) -> None:
        super().__init__(f"The {stage} stage stopped; its message is above. Finished stages and calls are kept.")
        self.stage = stage
        self.exit_code = InputError.exit_code if exit_code == InputError.exit_code else 1

    def __reduce__(self) -> tuple[type, tuple[str, int]]:
        return StageFailed, (self.stage, self.exit_code)


def reproduce(project: Path, stage: str) -> bool:
    """Returns whether the stage had to run."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    # DVC looks `examboard` up on PATH, where an environment that is not activated is missing.
    scripts = sysconfig.get_path("scripts")
    if not os.environ.get("PATH", "").startswith(scripts + os.pathsep):
        os.environ["PATH"] = scripts + os.pathsep + os.environ.get("PATH", os.defpath)
    # DVC would give its advice on git after every stage.
    logging.getLogger("dvc").setLevel(logging.WARNING)
    try:
        with Repo(str(project), _wait_for_lock=True) as repo:
            return bool(repo.reproduce([f"{project / 'dvc.yaml'}:{stage}"], single_item=True, run_cache=False))
    except DvcException as error:
        cause = error.__cause__ or error
        if exited := re.search(r"exited with (-?\d+)", str(cause)):
            raise StageFailed(stage, int(exited[1])) from None
        raise ExamboardError(
            f"DVC could not run {stage}: {cause}\nA project needs the dvc.yaml and .dvc that `examboard init` makes."
        ) from None
