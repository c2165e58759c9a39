"""Read the logs of Inspect AI and lm-evaluation-harness as a table of the scores that the tool gave."""

import json
import re
import sys
import zlib
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import pandas as pd

from examboard.errors import InputError
from examboard.readers.limits import MAX_SCORE_ROWS, too_many_rows
from examboard.readers.table import Reading

# Inspect compresses its logs with Zstandard, which `zipfile` reads only from Python 3.14.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_BAD_JSON = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, OSError, RuntimeError)
_LARGEST_UNPACKED = 2 * 2**30
_SCORE_WORDS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0, "yes": 1.0, "no": 0.0, "true": 1.0, "false": 0.0}
_ITEM_COLUMNS = ("generator", "topic", "capability", "cluster")
_SAMPLES_NAME = re.compile(r"samples_(?P<task>.+?)(?:_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+))?")

Row = dict[str, Any]


def read_logs(path: Path) -> Reading | None:
    """Read one log, or all those under a folder. Return None if `path` holds no log."""
    logs = {file: tool for file in (sorted(path.rglob("*")) if path.is_dir() else [path]) if (tool := _tool_of(file))}
    if not logs:
        return None
    rows: list[Row] = []
    notes: set[str] = set()
    for file, tool in logs.items():
        try:
            rows += (_inspect_rows if tool == "Inspect AI" else _harness_rows)(file, notes)
        except (*_BAD_JSON, *_BAD_ARCHIVE):
            raise InputError(f"{file} is not a whole log of {tool}. If its run was killed, run it again.") from None
        if len(rows) > MAX_SCORE_ROWS:
            raise InputError(f"{path}: {too_many_rows(MAX_SCORE_ROWS)}")
    if not rows:
        raise InputError(f"{path} holds no samples. Run the tool again with sample logging turned on.")
    table = pd.DataFrame(rows).astype({"score": float})
    table = table.drop(columns=[name for name in _ITEM_COLUMNS if table[name].isna().all()])
    return Reading(table, f"{path} (logs of {' and '.join(sorted(set(logs.values())))})", {}, tuple(sorted(notes)))


def _tool_of(path: Path) -> str | None:
    """Name the tool that wrote this file, or return None if it is not a log."""
    if not path.is_file() or path.suffix not in (".eval", ".json", ".jsonl"):
        return None
    with path.open("rb") as file:
        head = file.read(2000)
    if path.suffix == ".eval" or re.match(rb'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":', head):
        return "Inspect AI"
    return "lm-evaluation-harness" if re.match(rb'\{"doc_id":\s*\d+,\s*"doc":', head) else None


def _row(task: str, number: object, metadata: Any, model: str, value: object) -> Row:
    """Build a row of scores. Unless the item is from our export, its id includes the task, since numbers recur."""
    metadata = metadata if isinstance(metadata, dict) else {}
    is_ours = "canary" in metadata and "item_id" in metadata
    described = {
        name: metadata[name] if metadata.get(name) and isinstance(metadata[name], str) else None
        for name in _ITEM_COLUMNS
    }
    described["topic"] = described["topic"] or (None if is_ours else task)
    return {
        "item_id": metadata["item_id"] if is_ours else f"{task}/{number}",
        "model": model,
        "score": _number(value),
    } | described


def _number(value: object) -> float | None:
    """Convert a tool's score to a finite number, or None."""
    if isinstance(value, str):
        value = _SCORE_WORDS.get(value, _SCORE_WORDS.get(value.lower(), value))
    try:
        number = float(value) if isinstance(value, str | int | float) else None
    except ValueError:
        return None
    return number if number is not None and abs(number) < float("inf") else None


def _inspect_rows(path: Path, notes: set[str]) -> Iterator[Row]:
    """Yield a row for each sample of an Inspect log, with its first score."""
    for run, sample in _inspect_samples(path):
        scorer, score = next(iter((sample.get("scores") or {"": {}}).items()))
        value = score.get("value")
        if isinstance(value, dict) and value:
            key, value = next(iter(value.items()))
            scorer = f"{scorer}.{key}"
        if len(sample.get("scores") or ()) > 1 or "." in scorer:
            notes.add(f"{run['task']} has several scores. The first, {scorer}, was read.")
        yield _row(
            run["task"], sample["id"], sample.get("metadata"), run["model"], None if sample.get("error") else value
        )


def _inspect_samples(path: Path) -> Iterator[tuple[Row, Row]]:
    """Yield each sample of an Inspect log, after the description of its run. An `.eval` log is a zip archive."""
    if path.suffix != ".eval":
        log = json.loads(path.read_bytes())
        yield from zip(repeat(log["eval"]), log.get("samples") or ())
        return
    with zipfile.ZipFile(path) as archive:
        # A name may recur, and the last one counts.
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        if sum(sizes.values()) > _LARGEST_UNPACKED:
            raise InputError(f"{path} unpacks to over the limit of 2 GB. Split the run.")
        run = json.loads(archive.read("header.json" if "header.json" in sizes else "_journal/start.json"))["eval"]
        for name in sorted(sizes):
            if name.startswith("samples/") and name.endswith(".json"):
                yield run, json.loads(archive.read(name))


def _harness_rows(path: Path, notes: set[str]) -> Iterator[Row]:
    """Yield a row for each item of a harness's samples file, with its first filter and metric."""
    named = _SAMPLES_NAME.fullmatch(path.stem)
    # The model is named only in the results file of the same run.
    results = path.with_name(f"results_{named['time'] if named else ''}.json")
    model = json.loads(results.read_bytes()).get("model_name") if results.exists() else None
    task, first_filter = named["task"] if named else path.stem, None
    if not model:
        notes.add(f"no results file names the model of {path.name}, so it is named after its folder.")
    with path.open("rb") as file:
        for line in (json.loads(each) for each in file if each.strip()):
            first_filter = first_filter or line.get("filter")
            metrics = line.get("metrics") or [name for name in ("exact_match", "acc") if name in line]
            if line.get("filter") != first_filter or metrics[1:]:
                notes.add(
                    f"{task} has several filters or metrics. The first, {first_filter} and {metrics[0]}, was read."
                )
            if line.get("filter") == first_filter:
                yield _row(task, line["doc_id"], line["doc"], model or path.resolve().parent.name, line[metrics[0]])
