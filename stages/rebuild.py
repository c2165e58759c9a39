"""`examboard verify`: check an edition's hashes, and work its tables out again from its recorded calls."""

import shlex
from collections.abc import Iterator
from contextlib import closing, redirect_stderr
from dataclasses import fields
from functools import partial
from io import StringIO
from typing import Any

import numpy as np
import pyarrow as pa

from examboard import __version__
from examboard.editions import hashes, inputs
from examboard.editions.edition import Edition
from examboard.errors import ExamboardError
from examboard.gateway.cache import FILE_NAME, ReplyCache
from examboard.gateway.calls import Reply
from examboard.gateway.overrides import read_overrides
from examboard.gateway.replay import ReplayGateway
from examboard.stages.context import Locate, Run
from examboard.stages.declared.results import REPORT
from examboard.stages.declared.stage import Stage
from examboard.stages.graph import STAGES
from examboard.stages.stamp import code_digest
from examboard.tables.catalogue import TABLES
from examboard.tables.parquet import to_arrow

# Figures are rounded to nine places, so two machines can differ by one in the last.
_TOLERANCE = 1.5e-9


def verify(edition: Edition) -> dict[str, Any]:
    """Each stage is rebuilt from the stored tables before it, so one that fails does not hide the others."""
    problems, recorded = list(hashes.damage(edition)), edition.manifest["examboard"]
    rebuilt, not_rebuilt = [], []
    stages = [] if problems else [stage for stage in STAGES.values() if stage is not REPORT]
    path = unpacked_inputs(edition) if stages else None
    for stage in stages:
        assert path
        is_same_code = recorded["version"] == __version__ and recorded["code"].get(stage.name) == code_digest(
            stage.name
        )
        try:
            differing = list(_differing(edition, stage, path))
        except ExamboardError as error:
            differing = [{"file": f"data/{stage.name}", "problem": f"{stage.name} cannot be rebuilt: {error}"}]
        if not differing:
            rebuilt.append(stage.name)
        elif is_same_code:
            problems += differing
        else:
            not_rebuilt.append({"stage": stage.name, "why": differing[0]["problem"]})
    source = recorded["origin"] or f"git+ADDRESS-OF-EXAMBOARD@v{recorded['version']}"
    command = f"uvx --from {shlex.quote(source)} examboard verify {shlex.quote(edition.name)}"
    return {
        "edition": edition.name,
        "verified": not problems and not not_rebuilt,
        "files": len(edition.manifest["files"]),
        "problems": problems,
        "rebuilt": rebuilt,
        "not_rebuilt": not_rebuilt,
        "released_with": recorded["version"],
        "command": command if not_rebuilt else None,
    }


def unpacked_inputs(edition: Edition) -> Locate:
    folder = edition.shelf.scratch / f"edition-{edition.manifest['number']}"
    edition.unpacked(inputs.FOLDER, folder)
    return lambda name: folder / inputs.stored_as(name)


def _differing(edition: Edition, stage: Stage, path: Locate) -> Iterator[dict[str, str]]:
    settings, sources = edition.settings, {slug: each["source"] for slug, each in edition.manifest["models"].items()}
    run, calls = Run(stage, path, settings, edition.arrow), partial(_recorded, edition, stage)
    with closing(
        ReplyCache(edition.shelf.scratch / f"{edition.manifest['number']}-{stage.name}" / FILE_NAME, calls)
    ) as cache:
        prompts = read_overrides(path(settings.prompts))
        gateway = ReplayGateway(settings.models, cache, prompts, sources, accept_gaps=settings.accept_gaps)
        with closing(gateway) as run.gateway, redirect_stderr(StringIO()):
            outputs = run.perform() | ({f"{stage.name}/calls": gateway.record()} if stage.makes_calls else {})
    for name, rows in outputs.items():
        ours, stored = to_arrow(TABLES[name], rows), edition.arrow(name)
        # A call's cost comes from a price list that changes.
        compared = [column for column in ours.column_names if not (name.endswith("/calls") and column == "cost")]
        if column := next((each for each in compared if not _same(ours[each], stored[each])), None):
            file = TABLES[name].path.as_posix()
            yield {"file": file, "problem": f"{file} does not follow from the recorded calls: its {column} differs."}


def _recorded(edition: Edition, stage: Stage) -> Iterator[tuple[str, Reply]]:
    if stage.makes_calls:
        for batch in (
            edition.arrow(f"{stage.name}/calls").select(["call_id", *(f.name for f in fields(Reply))]).to_batches(1000)
        ):
            yield from ((row.pop("call_id"), Reply.from_row(row)) for row in batch.to_pylist())


def _same(ours: pa.ChunkedArray, stored: pa.ChunkedArray) -> bool:
    if len(ours) != len(stored) or not pa.types.is_floating(ours.type):
        return bool(ours.equals(stored))
    return np.allclose(ours.to_numpy(), stored.to_numpy(), rtol=0, atol=_TOLERANCE, equal_nan=True)
