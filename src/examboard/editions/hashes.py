"""Checking that every file of an edition is the one that was released."""

from collections.abc import Iterator

from examboard.editions.edition import Damaged, Edition
from examboard.editions.manifest import locked_outputs, md5_of
from examboard.pipeline import input_copies


def damage(edition: Edition) -> Iterator[dict[str, str]]:
    files, project = edition.manifest["files"], edition.store.project
    locked = locked_outputs(edition.store.git.file_at(edition.name, "dvc.lock") or "")
    here = locked_outputs((project / "dvc.lock").read_text(encoding="utf-8")) if (project / "dvc.lock").exists() else {}
    for path in sorted({*files, *locked}):
        md5 = files.get(path, {}).get("md5")
        try:
            if not path.startswith(input_copies.FOLDER) and locked.get(path) != md5:
                raise Damaged(f"{path} has one hash in dvc.lock and another in the manifest.")
            if md5_of(edition.file(path)) != md5:
                raise Damaged(f"{path} does not have the hash that dvc.lock gives it.")
            # What a person opens is the working copy, where the checkout claims to be this edition.
            if here == locked and path in here and (project / path).exists() and md5_of(project / path) != md5:
                raise Damaged(f"{path} has changed in the working copy. `dvc checkout --force` restores it.")
        except Damaged as problem:
            yield {"file": path, "problem": str(problem)}
