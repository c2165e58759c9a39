"""Which weights an embedded model names, and where they are kept. Nothing here downloads a model."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from examboard.errors import InputError
from examboard.files import write_text
from examboard.hashing import digest, file_digest
from examboard.settings.model import Model

# Raise it whenever a conversion would give other bytes: it is part of each call's key.
CONVERSION_VERSION = 1


@dataclass(frozen=True)
class Convertible:
    revision: str
    quantization: str
    pre_tokenizer: str


# Their makers publish these as safetensors, so they are converted here.
CATALOGUE = {
    "ibm-granite/granite-4.0-350m": Convertible("bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2", "Q8_0", "dbrx"),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Convertible("12fd25f77366fa6b3b4b768ec3050bf629380bac", "Q8_0", "smollm"),
    "HuggingFaceTB/SmolLM2-360M-Instruct": Convertible("a10cc1512eabd3dde888204e902eca88bddb4951", "Q8_0", "smollm"),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": Convertible("31b70e2e869a7173562077fd711b654946d38674", "Q4_0", "smollm"),
    "allenai/OLMo-2-0425-1B-Instruct": Convertible("48d788eca847d4d7548f375ad03d3c9312f6139e", "Q4_0", "dbrx"),
}


@dataclass(frozen=True)
class Weights:
    identity: str
    # The user's own file, or the folder that appears, whole, once a repository has been fetched.
    path: Path
    repository: str | None = None
    commit: str | None = None
    selector: str = ""


def cache_folder() -> Path:
    return Path(os.environ.get("EXAMBOARD_CACHE") or user_cache_path("examboard"))


def locate(model: Model) -> Weights:
    """`model.model` is a GGUF file, or `OWNER/NAME` with an optional `:QUANTIZATION` or `:FILE.gguf`."""
    hosted = re.fullmatch(r"(\w[\w.-]*/[\w.-]+)(?::(.+))?", model.model)
    if hosted is None or hosted[1].lower().endswith(".gguf"):
        return _own_file(Path(model.model).expanduser())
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


def _own_file(path: Path) -> Weights:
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
    return Weights(f"sha256:{_remembered('digests', state, lambda: file_digest(path))}", path)


def _pinned(repository: str, revision: str) -> str:
    """A branch is pinned to the commit that it had at first use, so that results do not shift unseen."""

    def ask_the_hub() -> str:
        from examboard.gateway.embedded.hub import commit_of

        return commit_of(repository, revision)

    return _remembered("commits", (repository, revision), ask_the_hub)


def _remembered(kind: str, key: object, find: Callable[[], str]) -> str:
    path = cache_folder() / kind / f"v1-{digest(key)[:32]}"
    if not path.exists():
        write_text(path, find())
    return path.read_text()
