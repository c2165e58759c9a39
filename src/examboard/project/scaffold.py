"""Making a project's folder: its three files, a git repository and a DVC one."""

import logging
import re
import shutil
import subprocess
from pathlib import Path

from examboard.errors import ExamboardError, InputError
from examboard.files import write_text
from examboard.settings.loading import FILE_NAME, parse_settings

PREFECT_YAML = """\
# For `prefect deploy --all`, run in this folder. It needs a process work pool named `local`.
# Give a deployment `schedules: [{cron: "0 6 1 * *"}]` to run it every month.
deployments:
  - name: build
    entrypoint: examboard.flows.build:build
    work_pool: {name: local}
    concurrency_limit: 1
  - name: edition
    entrypoint: examboard.flows.edition:edition
    work_pool: {name: local}
    concurrency_limit: 1
  - name: watch
    entrypoint: examboard.flows.watch:watch
    work_pool: {name: local}
    concurrency_limit: 1
"""

# Review sheets hold questions and labels.
_IGNORED = ["/data/*/", "/.examboard/", "/review/", "/edition-inputs"]


def create(folder: Path, params: str, dvc_yaml: str, *, complete: bool) -> None:
    """Nothing of the user's is overwritten, and nothing is written if the settings are wrong."""
    try:
        parse_settings(params if complete else re.sub(r"model: +#", "model: to-come #", params))
    except InputError as error:
        problems = str(error).partition("\n")[2]
        raise InputError(f"These options would not make valid settings:\n{problems}") from None
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder.")
    # The settings come last: a folder that has them is a whole project.
    files = {"dvc.yaml": dvc_yaml, "prefect.yaml": PREFECT_YAML, FILE_NAME: params}
    for name, content in files.items():
        path = folder / name
        if path.exists() and (name == FILE_NAME or path.read_bytes() != content.encode()):
            raise InputError(f"{path} already exists, and is left as it is. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    _init_dvc(folder)
    _ignore(folder / ".gitignore")
    for name, content in files.items():
        write_text(folder / name, content)


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=False)


def _init_dvc(folder: Path) -> None:
    from dvc.config import Config
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.WARNING)
    if not shutil.which("git"):
        raise ExamboardError("git is not installed, and DVC needs it. Install it from https://git-scm.com.")
    # 1 means inside a repository and not ignored by it. Anywhere else the project gets its own.
    if _git(folder, "check-ignore", "--quiet", "dvc.yaml").returncode != 1:
        made = _git(folder, "init", "--quiet")
        if made.returncode:
            raise ExamboardError(f"git could not make a repository in {folder}: {made.stderr.strip()}")
    try:
        if not (folder / ".dvc").is_dir():
            Repo.init(str(folder), subdir=not (folder / ".git").exists()).close()
        with Config(str(folder / ".dvc")).edit() as config:
            config["core"] |= {"analytics": False, "check_update": False}
    except DvcException as error:
        raise ExamboardError(f"DVC could not be set up in {folder}: {error}") from None


def _ignore(path: Path) -> None:
    present = path.read_bytes() if path.exists() else b""
    missing = "".join(f"{pattern}\n" for pattern in _IGNORED if pattern.encode() not in present.splitlines())
    with path.open("ab") as file:
        file.write((b"\n" if present and not present.endswith(b"\n") else b"") + missing.encode())
