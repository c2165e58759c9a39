"""Freezing the current results as an edition. The tag comes last, so a kill leaves a whole edition or none."""

import json
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from examboard.editions import inputs
from examboard.editions.edition import MANIFEST, EditionStore, dvc_repo
from examboard.editions.manifest import manifest
from examboard.errors import ExamboardError, InputError
from examboard.files import write_text
from examboard.progress import listed, note
from examboard.settings.schema import Settings

_COMMITTED = (
    *("params.yaml", "dvc.yaml", "dvc.lock", "prefect.yaml", MANIFEST, f"{inputs.FOLDER}.dvc"),
    *(".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"),
)


def release(
    project: Path, name: str, settings: Settings, stamps: Mapping[str, Any], chosen: str | None, why: str | None
) -> dict[str, Any]:
    """`stamps` are each stage's digests as they are now."""
    if chosen is not None and chosen not in settings.models:
        raise InputError(f"--chosen names {chosen}, and the models are {listed(settings.models)}.")
    with closing(EditionStore(project)) as shelf, dvc_repo(project) as repo:
        shelf.git.refuse_unusable_name(name)
        _refuse_stale(project, repo, stamps)
        inputs.copy_inputs(project, settings)
        repo.add(str(project / inputs.FOLDER))
        decision = {"chosen": chosen, "why": why} if chosen or why else None
        record = manifest(shelf, name, settings, {stage: each["code"] for stage, each in stamps.items()}, decision)
        write_text(project / MANIFEST, json.dumps(record, indent=1, ensure_ascii=False) + "\n")
        shelf.git.commit_and_tag(name, [path for path in _COMMITTED if (project / path).exists()])
        _back_up(repo, name, push=settings.push)
    return record


def _refuse_stale(project: Path, repo: Any, stamps: Mapping[str, Any]) -> None:
    from ruamel.yaml import YAML

    lock = project / "dvc.lock"
    locked = (YAML(typ="base").load(lock.read_text(encoding="utf-8")) or {}).get("stages", {}) if lock.exists() else {}
    changed = {
        name.rpartition(":")[2]
        for name, why in repo.status([str(project / "dvc.yaml")]).items()
        if why != ["always changed"]
    }
    stale = [
        stage
        for stage, stamp in {"stamp": None, **stamps}.items()
        if stage in changed or stage not in locked
        or (stamp and stamp not in (each.get(stage) for each in locked[stage].get("params", {}).values()))
    ]  # fmt: skip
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
