"""`examboard verify`: check an edition's hashes, and rebuild its tables from its recorded calls.

No endpoint is called, and none of the edition's code is run.
"""

import math
import shlex
from collections.abc import Iterator
from contextlib import closing, redirect_stderr
from io import StringIO
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from examboard.editions import hashes
from examboard.editions.edition import Edition
from examboard.editions.manifest import installed_from
from examboard.errors import ExamboardError
from examboard.gateway.cache import FILE_NAME, ReplyCache
from examboard.gateway.calls import Reply
from examboard.gateway.replay import ReplayGateway
from examboard.pipeline.context import Run
from examboard.pipeline.declarations import REPORT, STAGES
from examboard.pipeline.digests import code_digest
from examboard.pipeline.prompts import read_prompts
from examboard.pipeline.stage import Stage
from examboard.progress import listed, plural
from examboard.project.steps import STEPS
from examboard.tables.catalogue import TABLES
from examboard.tables.parquet import Rows, to_arrow
from examboard.version import __version__

# Figures are rounded to nine places, so two machines can differ by one in the last.
_TOLERANCE = 1.5e-9
# The commit of each release that has no tag.
_RELEASES = {"0.1.0": "7fcd2ee"}


def verify(edition: Edition, *, strict: bool = False) -> dict[str, Any]:
    """A table that rebuilds differently is a problem if this very code released it, and otherwise a change.

    Each stage is rebuilt from the stored tables before it, so one that differs does not hide the others.
    """
    problems: list[dict[str, Any]] = list(hashes.damage(edition))
    released = edition.manifest["examboard"]
    rebuilt, not_rebuilt, changes = [], [], []
    for stage in [] if problems else [stage for stage in STAGES.values() if stage is not REPORT]:
        try:
            differences = [found for name, rows in _rebuild(edition, stage) if (found := _compare(edition, name, rows))]
        except ExamboardError as error:
            differences = [{"file": f"data/{stage.name}", "problem": f"{stage.name} cannot be rebuilt: {error}"}]
        if not differences:
            rebuilt.append(stage.name)
        elif released["version"] == __version__ and released["code"].get(stage.name) == code_digest(stage):
            problems += [_as_problem(each) for each in differences]
        else:
            changes += differences
            not_rebuilt.append({"stage": stage.name, "why": differences[0]["problem"]})
    return {
        "edition": edition.name,
        "verified": not problems and not (strict and changes),
        "files": len(edition.manifest["files"]),
        "problems": problems,
        "rebuilt": rebuilt,
        "not_rebuilt": not_rebuilt,
        "changes": changes,
        "released_with": released["version"],
        "command": _exact_rebuild(edition) if changes or released["version"] != __version__ else None,
    }


def _as_problem(difference: dict[str, Any]) -> dict[str, Any]:
    cause = f"{difference['file']} does not follow from the recorded calls."
    return difference | {"problem": f"{cause} {difference['problem']}"}


def _exact_rebuild(edition: Edition) -> str:
    """The command that verifies the edition with the examboard that released it."""
    released = edition.manifest["examboard"]
    revision = _RELEASES.get(released["version"], f"v{released['version']}")
    source = released["origin"] or f"git+{installed_from()[0] or 'ADDRESS-OF-EXAMBOARD'}@{revision}"
    return f"uvx --from {shlex.quote(source)} examboard verify {shlex.quote(edition.name)}"


def _rebuild(edition: Edition, stage: Stage) -> Iterator[tuple[str, Rows]]:
    def recorded() -> Iterator[tuple[str, Reply]]:
        for batch in edition.arrow(f"{stage.name}/calls").to_batches(1000) if stage.calls else ():
            yield from ((row["call_id"], Reply.from_row(row)) for row in batch.to_pylist())

    settings, sources = edition.settings, {slug: each["source"] for slug, each in edition.manifest["models"].items()}
    prompts = stage.own_prompts(read_prompts(edition.input_path(settings.prompts)))
    run = Run(stage, edition.input_path, settings, edition.arrow)
    folder = edition.store.scratch / f"{edition.manifest['number']}-{stage.name}"
    with (
        closing(ReplyCache(folder / FILE_NAME, recorded)) as cache,
        closing(ReplayGateway(settings.models, cache, prompts, sources)) as run.gateway,
        redirect_stderr(StringIO()),
    ):
        outputs = run.perform(STEPS[stage.name])
        if stage.calls:
            outputs[f"{stage.name}/calls"] = run.gateway.record()
    yield from outputs.items()


def _compare(edition: Edition, name: str, rows: Rows) -> dict[str, Any] | None:
    """Which rows of a rebuilt table differ from the stored ones, by their keys, and in which columns."""
    table, file = TABLES[name], TABLES[name].path.as_posix()
    if file not in edition.manifest["files"]:
        return None  # The table is newer than the edition.
    # A call's cost comes from a price list that changes.
    released = set(pq.read_schema(edition.file(file)).names) - ({"cost"} if name.endswith("/calls") else set())
    columns = [column.name for column in table.columns if column.name in released or not column.optional]
    now, then = to_arrow(table, rows).select(columns), edition.arrow(name).select(columns)
    if now.equals(then):
        return None
    key = [column for column in table.key if column in columns]
    ours, theirs = _by_key(now, key), _by_key(then, key)
    changed, differing = [], set()
    for values in ours | theirs:
        found = _differing_columns(ours.get(values), theirs.get(values))
        if found is None or found:
            changed.append(dict(zip(key, values, strict=True)))
            differing |= found or set()
    if not changed and list(ours) == list(theirs) and len(now) == len(then):
        return None
    named = listed(("/".join(str(value) for value in row.values() if value is not None) for row in changed), most=5)
    what = f"in {listed(sorted(differing))}" if differing else "by being added or dropped"
    problem = f"{plural(len(changed), 'row')} would differ {what}: {named}." if changed else "Its rows' order differs."
    return {"file": file, "problem": problem, "columns": sorted(differing), "rows": changed}


def _by_key(table: pa.Table, key: list[str]) -> dict[tuple[Any, ...], dict[str, Any]]:
    return {tuple(row[name] for name in key): row for row in table.to_pylist()}


def _differing_columns(ours: dict[str, Any] | None, theirs: dict[str, Any] | None) -> set[str] | None:
    """None if only one side has the row."""
    if ours is None or theirs is None:
        return None
    return {name for name in ours if not _same(ours[name], theirs[name])}


def _same(ours: object, theirs: object) -> bool:
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=0, abs_tol=_TOLERANCE)
    return ours == theirs
