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

from examboard.editions.git import Git
from examboard.errors import ExamboardError, InputError
from examboard.files import scratch_for
from examboard.hashing import file_digest
from examboard.progress import listed
from examboard.project.state import state_folder
from examboard.settings.loading import validated
from examboard.settings.schema import Settings
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES

MANIFEST = "edition.json"
FORMAT_VERSION = 1


class Damaged(ExamboardError):
    pass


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
        """Oldest first."""
        found = [Edition(self, name) for name in self.git.edition_tags()]
        return sorted(found, key=lambda edition: (edition.manifest["number"], edition.manifest["date"]))

    def edition(self, name: str | None = None) -> "Edition":
        """The latest, if none is named."""
        names = [edition.name for edition in self.editions]
        if not names:
            raise InputError(
                "This project has no edition. Release one with `examboard release NAME`, or `git fetch --tags`."
            )
        if name is not None and name not in names:
            raise InputError(f"There is no edition {name}. There are {listed(reversed(names))}.")
        return self.editions[-1 if name is None else names.index(name)]

    def stored(self, md5: str) -> Path | None:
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
        """Inside the project, so that no kill leaves questions elsewhere, and the next command clears up after one."""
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
    def __init__(self, shelf: EditionStore, name: str) -> None:
        self.shelf, self.name = shelf, name
        try:
            self.manifest: dict[str, Any] = json.loads(shelf.git.file_at(name, MANIFEST) or "")
            version = self.manifest["format_version"]
        except (ValueError, KeyError, TypeError):
            raise Damaged(f"The tag {name} has no readable {MANIFEST}. Fetch the tag again, or delete it.") from None
        if version > FORMAT_VERSION:
            raise ExamboardError(
                f"The edition {name} is in format {version}, from a newer examboard. Upgrade to read it."
            )

    @cached_property
    def settings(self) -> Settings:
        return validated(self.manifest["settings"], f"The settings of {self.name} cannot be read")

    def file(self, path: str) -> Path:
        """Never a file that has changed."""
        if path not in self.manifest["files"]:
            raise Damaged(f"{path} is no part of {self.name}.")
        recorded = self.manifest["files"][path]
        found = self.shelf.stored(recorded["md5"])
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

    def unpacked(self, prefix: str, folder: Path) -> None:
        """Copies the files whose paths start with `prefix` into `folder`, under those paths."""
        for path in (path for path in self.manifest["files"] if path.startswith(prefix)):
            if not (folder / path).resolve().is_relative_to(folder.resolve()):
                raise Damaged(f"{self.name} names a file outside the project: {path}")
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(self.file(path).read_bytes())
