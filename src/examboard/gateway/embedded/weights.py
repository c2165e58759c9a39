"""Which weights an embedded model names, and where they are kept. Nothing here downloads a model."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from examboard.errors import InputError
from examboard.files import write_text
from examboard.gateway.embedded.catalogue import CATALOGUE, CONVERSION_VERSION, Weights
from examboard.hashing import digest, file_digest
from examboard.settings.model import Model


def cache_folder() -> Path:
    return Path(os.environ.get("EXAMBOARD_CACHE") or user_cache_path("examboard"))


def locate(model: Model) -> Weights:
    """Resolve `model.model`: a GGUF file, or `OWNER/NAME` with an optional `:QUANTIZATION` or `:FILE.gguf`."""
    hosted = re.fullmatch(r"(\w[\w.-]*/[\w.-]+)(?::(.+))?", model.model)
    if hosted is None or hosted[1].lower().endswith(".gguf"):
        return _local_file(Path(model.model).expanduser())
    repository, selector = hosted[1], hosted[2] or ""
    known = CATALOGUE.get(repository)
    if known and selector:
        raise InputError(f"{repository} is always converted to {known.quantization}. Remove `:{selector}`.")
    commit = model.revision or (known.revision if known else "main")
    if not re.fullmatch(r"[0-9a-f]{40}", commit):
        commit = _pinned(repository, commit)
    form = f"{known.quantization}-v{CONVERSION_VERSION}" if known else selector.lower()
    identity = f"{repository}@{commit}:{form}"
    folder = cache_folder() / "models" / f"{repository.replace('/', '--')}-{digest(identity)[:12]}"
    return Weights(identity, folder, repository, commit, selector)


def _local_file(path: Path) -> Weights:
    if not path.is_file():
        raise InputError(
            f"There is no file {path}.\n"
            "An embedded model is the path of a GGUF file, or a Hugging Face repository written OWNER/NAME."
        )
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise InputError(f"{path} is not a GGUF file. Download or convert it again.")
    status = path.stat()
    state = str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return Weights(f"sha256:{_cached_on_disk('digests', state, lambda: file_digest(path))}", path)


def _pinned(repository: str, revision: str) -> str:
    """The commit that a branch had at first use, so that results do not shift unseen."""

    def ask_the_hub() -> str:
        from examboard.gateway.embedded.hub import commit_of

        return commit_of(repository, revision)

    return _cached_on_disk("commits", (repository, revision), ask_the_hub)


def _cached_on_disk(kind: str, key: object, find: Callable[[], str]) -> str:
    path = cache_folder() / kind / f"v1-{digest(key)[:32]}"
    if not path.exists():
        write_text(path, find())
    return path.read_text()
