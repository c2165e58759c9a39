"""Freezing the current results as an edition. The tag comes last, so a kill leaves a whole edition or none."""

import json
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from examboard.editions.edition import MANIFEST, EditionStore, dvc_repo, editions_lock
from examboard.editions.manifest import manifest
from examboard.errors import ExamboardError, InputError
from examboard.files import write_text
from examboard.pipeline import input_copies
from examboard.pipeline.digests import digests
from examboard.progress import listed, note
from examboard.settings.loading import load_settings

_COMMITTED = (
    *("params.yaml", "dvc.yaml", "dvc.lock", "prefect.yaml", MANIFEST, f"{input_copies.FOLDER}.dvc"),
    *(".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"),
)


def release(project: Path, name: str, chosen: str | None = None, why: str | None = None) -> dict[str, Any]:
    """Returns the edition's manifest."""
    settings = load_settings(project)
    if chosen is not None and chosen not in settings.models:
        raise InputError(f"--chosen names {chosen}, and the models are {listed(settings.models)}.")
    with editions_lock(project), closing(EditionStore(project)) as store, dvc_repo(project) as repo:
        stamps = digests(project, settings)
        store.git.refuse_unusable_name(name)
        _refuse_stale(project, repo, stamps)
        input_copies.copy_inputs(project, settings)
        repo.add(str(project / input_copies.FOLDER))
        decision = {"chosen": chosen, "why": why} if chosen or why else None
        record = manifest(store, name, settings, {stage: each["code"] for stage, each in stamps.items()}, decision)
        write_text(project / MANIFEST, json.dumps(record, indent=1, ensure_ascii=False) + "\n")
        store.git.commit_and_tag(name, [path for path in _COMMITTED if (project / path).exists()])
        _back_up(repo, name, push=settings.push)
    return record


def _refuse_stale(project: Path, repo: Any, stamps: Mapping[str, Any]) -> None:
    lock = project / "dvc.lock"
    locked = (YAML(typ="base").load(lock.read_text(encoding="utf-8")) or {}).get("stages", {}) if lock.exists() else {}
    changed = {
        name.rpartition(":")[2]
        for name, why in repo.status([str(project / "dvc.yaml")]).items()
        if why != ["always changed"]
    }
    stale = ["stamp"] if "stamp" in changed or "stamp" not in locked else []
    for stage, stamp in stamps.items():
        locked_stamps = [params.get(stage) for params in locked.get(stage, {}).get("params", {}).values()]
        if stage in changed or stamp not in locked_stamps:
            stale.append(stage)
    if stale:
        raise ExamboardError(
            f"These stages are stale, failed or have not run: {listed(stale, most=20)}.\n"
            "Run `examboard run` or `dvc repro` to the end, then release."
        )


def _back_up(repo: Any, name: str, *, push: bool) -> None:
    has_remote = bool(repo.config["core"].get("remote"))
    if not (push and has_remote):
        remedy = "Run `dvc push`" if has_remote else "Add one with `dvc remote add --default NAME URL`, run `dvc push`"
        note(
            f"Warning: no DVC remote holds {name} yet, so it is lost with this folder.\n"
            f"{remedy}, and `git push --follow-tags`."
        )
        return
    try:
        repo.push()
    except Exception as error:  # Each kind of remote has errors of its own.
        raise ExamboardError(
            f"{name} is released, but could not be pushed: {error}\nRun `dvc push` to try again."
        ) from None
    note(f"Pushed {name} to the DVC remote. Its tag leaves with `git push --follow-tags`.")
