"""Fetching a model from Hugging Face into the cache folder, whole or not at all."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils.tqdm import tqdm

from examboard.errors import ExamboardError, InputError
from examboard.gateway.embedded.catalogue import CATALOGUE, Weights

Emit = Callable[..., None]

_NEEDED_TO_CONVERT = re.compile(r"(tokenizer_)?config\.json|tokenizer\.json|chat_template\.jinja|model.*\.safetensors")
_SHARD = re.compile(r"-\d{5}-of-\d{5}")
_USUAL_QUANTIZATIONS = ("q4_k_m", "q4_0", "q8_0")


def commit_of(repository: str, revision: str) -> str:
    with _user_errors(repository):
        return str(HfApi().model_info(repository, revision=revision).sha)


def fetch(weights: Weights, emit: Emit) -> None:
    """Download the model, and convert it if need be. One rename makes its folder appear, once it is complete."""
    assert weights.repository
    weights.path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{weights.path}.lock"):
        if weights.path.exists():
            return
        download = Path(f"{weights.path}.download")
        names = _download(weights.repository, weights, download, emit)
        finished = Path(f"{weights.path}.partial")
        shutil.rmtree(finished, ignore_errors=True)
        finished.mkdir()
        if weights.repository in CATALOGUE:
            from examboard.gateway.embedded.conversion import convert

            def report(done: int, total: int) -> None:
                emit(progress=[f"Converting {weights.repository}", total, "tensors"], done=done)

            convert(download, finished / "model.gguf", CATALOGUE[weights.repository], report)
        else:
            for name in names:
                (download / name).rename(finished / Path(name).name)
        finished.rename(weights.path)
        shutil.rmtree(download)


def choose_gguf(repository: str, names: list[str], selector: str) -> list[str]:
    """The one GGUF file that is meant, or all the shards of it."""
    models: dict[str, list[str]] = {}
    for name in sorted(names):
        if name.lower().endswith(".gguf") and "mmproj" not in name.lower():
            models.setdefault(_SHARD.sub("", name), []).append(name)
    if not models:
        raise InputError(
            f"{repository} holds no GGUF file.\n"
            f"Name a GGUF repository of the model, or one of these: {', '.join(CATALOGUE)}."
        )
    if len(models) == 1 and not selector:
        return next(iter(models.values()))
    for wanted in [_SHARD.sub("", selector)] if selector else _USUAL_QUANTIZATIONS:
        ending = re.compile(rf"(^|[-./_]){re.escape(wanted)}(\.gguf)?$", re.IGNORECASE)
        matches = [model for model in models if ending.search(model)]
        if len(matches) == 1:
            return models[matches[0]]
    raise InputError(f"Say which file of {repository} to use, as `{repository}:FILE`: {', '.join(models)}.")


def _download(repository: str, weights: Weights, folder: Path, emit: Emit) -> list[str]:
    """Download the files that are needed, if the disk has room, and return their names."""
    with _user_errors(repository):
        files = HfApi().model_info(repository, revision=weights.commit).siblings or []
        names = [file.rfilename for file in files]
        if repository in CATALOGUE:
            names = [name for name in names if _NEEDED_TO_CONVERT.fullmatch(name)]
        else:
            names = choose_gguf(repository, names, weights.selector)
        sizes = [get_hf_file_metadata(hf_hub_url(repository, n, revision=weights.commit)).size or 0 for n in names]
        total = sum(sizes)
        emit(note=f"Downloading {repository} from Hugging Face, once: {total / 1e9:.1f} GB, into {folder.parent}")
        present = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        needed = total * (2 if repository in CATALOGUE else 1) - present
        if shutil.disk_usage(folder.parent).free < needed:
            raise ExamboardError(
                f"{repository} needs {needed / 1e9:.1f} GB free in {folder.parent}.\n"
                "Make room, or set EXAMBOARD_CACHE to a folder on another disk."
            )

        def report(done: int) -> None:
            emit(progress=[f"Downloading {repository}", total // 10**6, "MB"], done=min(done, total) // 10**6)

        for index, name in enumerate(names):
            bar = _reporting_bar(sum(sizes[:index]), report)
            hf_hub_download(repository, name, revision=weights.commit, local_dir=folder, tqdm_class=bar)
        report(total)
    return names


def _reporting_bar(before: int, report: Callable[[int], None]) -> type[tqdm]:
    """A silent progress bar class that reports the bytes received, counting from `before`."""

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            self.received = before + options.get("initial", 0)
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            report(self.received)

    return Bar


@contextmanager
def _user_errors(repository: str) -> Iterator[None]:
    """Turn the hub's errors into ours, with a remedy."""
    try:
        yield
    except ExamboardError:
        raise
    # The hub's client lets the errors of its HTTP library through, and they share no base class.
    except Exception as error:
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise InputError(
                f"Hugging Face does not serve {repository} (HTTP {error.response.status_code}).\n"
                "Check its name and revision. For a gated or private model, set HF_TOKEN."
            ) from None
        raise ExamboardError(
            f"{repository} could not be fetched from Hugging Face: {str(error).partition(chr(10))[0]}\n"
            "Check the connection and the disk, then run again."
        ) from None
