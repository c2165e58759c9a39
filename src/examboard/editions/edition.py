"""Reading a released edition without checking it out: its manifest from git, and its files from DVC's store."""

import json
import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from examboard.editions.git import Git
from examboard.errors import ExamboardError, InputError
from examboard.files import scratch_for
from examboard.hashing import file_digest
from examboard.migrations import Migrations, migrate
from examboard.pipeline import input_copies
from examboard.pipeline.state import FOLDER, state_folder
from examboard.progress import listed
from examboard.settings.loading import validated
from examboard.settings.schema import Settings
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES

MANIFEST = "edition.json"
MIGRATIONS: Migrations[dict[str, Any]] = ()


class Damaged(ExamboardError):
    """A part of an edition is missing, or is not what was released."""


def editions_lock(project: Path) -> FileLock:
    """Only one command at a time releases or renews."""
    return FileLock(project / FOLDER / "editions.lock")


@contextmanager
def dvc_repo(project: Path) -> Iterator[Any]:
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.ERROR)
    try:
        with Repo(str(project), _wait_for_lock=True) as repo:
            yield repo
    except DvcException as error:
        raise ExamboardError(f"DVC failed: {error.__cause__ or error}") from None


class EditionStore:
    """A project's editions. Whatever it fetches from the remote is gone when it is closed."""

    def __init__(self, project: Path) -> None:
        self.project, self.git = project, Git(project)
        self._open = ExitStack()

    @cached_property
    def editions(self) -> list["Edition"]:
        """All editions, oldest first."""
        found = [Edition(self, name) for name in self.git.edition_tags()]
        return sorted(found, key=lambda edition: (edition.manifest["number"], edition.manifest["date"]))

    def edition(self, name: str | None = None) -> "Edition":
        """The edition of that name, or else the latest."""
        names = [edition.name for edition in self.editions]
        if not names:
            raise InputError(
                "This project has no edition. Release one with `examboard release NAME`, or `git fetch --tags`."
            )
        if name is not None and name not in names:
            raise InputError(f"There is no edition {name}. There are {listed(reversed(names))}.")
        return self.editions[-1 if name is None else names.index(name)]

    def stored(self, md5: str) -> Path | None:
        """The file with this hash, from DVC's cache or else from its remote."""
        local = Path(self._repo.cache.local.oid_to_path(md5))
        fetched = self.scratch / md5
        if local.exists() or fetched.exists():
            return local if local.exists() else fetched
        if not self._repo.config["core"].get("remote"):
            return None
        try:
            remote = self._repo.cloud.get_remote_odb()
            remote.fs.get_file(remote.oid_to_path(md5), str(fetched))
        except FileNotFoundError:
            return None
        except Exception as error:  # Each kind of remote has errors of its own.
            raise ExamboardError(f"The DVC remote could not be read: {error}\nCheck that `dvc pull` works.") from None
        return fetched

    @cached_property
    def scratch(self) -> Path:
        """A temporary folder. It is in the project, so that a killed command leaves no questions elsewhere."""
        own = scratch_for(state_folder(self.project) / "fetched")
        if not own.exists():
            own.mkdir(parents=True)
            self._open.callback(shutil.rmtree, own, ignore_errors=True)
        return Path(self._open.enter_context(tempfile.TemporaryDirectory(dir=own))).resolve()

    def close(self) -> None:
        self._open.close()

    @cached_property
    def _repo(self) -> Any:
        return self._open.enter_context(dvc_repo(self.project))


class Edition:
    """One release: its manifest, its settings and its files."""

    def __init__(self, store: EditionStore, name: str) -> None:
        self.store, self.name = store, name
        try:
            self.manifest: dict[str, Any] = json.loads(store.git.file_at(name, MANIFEST) or "")
            version = self.manifest["format_version"]
        except (ValueError, KeyError, TypeError):
            raise Damaged(f"The tag {name} has no readable {MANIFEST}. Fetch the tag again, or delete it.") from None
        self.manifest = migrate(self.manifest, version, MIGRATIONS, f"The edition {name}")

    @cached_property
    def settings(self) -> Settings:
        return validated(self.manifest["settings"], f"The settings of {self.name} cannot be read")

    def file(self, path: str) -> Path:
        """Where a file of the edition lies, once its hash is checked."""
        if path not in self.manifest["files"]:
            raise Damaged(f"{path} is no part of {self.name}.")
        recorded = self.manifest["files"][path]
        found = self.store.stored(recorded["md5"])
        if found is None:
            raise Damaged(f"{path} of {self.name} is neither in DVC's cache nor on its remote.")
        if file_digest(found) != recorded["sha256"]:
            raise Damaged(f"{path} of {self.name} has changed in DVC's store (object {recorded['md5']}).")
        return found

    def table(self, name: str) -> pd.DataFrame:
        frame: pd.DataFrame = self.arrow(name).to_pandas()
        return frame

    def arrow(self, name: str) -> Any:
        return parquet.read_file(TABLES[name], self.file(TABLES[name].path.as_posix()))

    def input_path(self, name: str) -> Path:
        """The edition's copy of a file or folder that its settings name."""
        return self._inputs / input_copies.stored_as(name)

    @cached_property
    def _inputs(self) -> Path:
        folder = self.store.scratch / f"edition-{self.manifest['number']}"
        for path in (path for path in self.manifest["files"] if path.startswith(input_copies.FOLDER)):
            if not (folder / path).resolve().is_relative_to(folder.resolve()):
                raise Damaged(f"{self.name} names a file outside the project: {path}")
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(self.file(path).read_bytes())
        return folder
