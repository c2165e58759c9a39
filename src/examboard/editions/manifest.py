"""Building `edition.json`, the record of a release. It goes into git, so it holds no question, label or answer."""

import hashlib
import json
import platform
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pandas as pd
from ruamel.yaml import YAML

from examboard.editions.edition import MIGRATIONS, EditionStore
from examboard.gateway.gateway import source_of
from examboard.hashing import file_digest
from examboard.migrations import current_version
from examboard.pipeline import input_copies, run_log
from examboard.settings.schema import Settings
from examboard.tables import parquet
from examboard.tables.catalogue import CALLING_STAGES, TABLES
from examboard.version import __version__


def locked_outputs(lock: str) -> dict[str, str]:
    """Each output's MD5, from the text of dvc.lock."""
    stages = (YAML(typ="base").load(lock) or {}).get("stages", {})
    return {out["path"]: out["md5"] for stage in stages.values() for out in stage.get("outs", ())}


def md5_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def manifest(
    store: EditionStore, name: str, settings: Settings, code: Mapping[str, str], decision: Mapping[str, Any] | None
) -> dict[str, Any]:
    project, earlier = store.project, store.editions
    files = locked_outputs((project / "dvc.lock").read_text(encoding="utf-8"))
    copies = sorted(path for path in (project / input_copies.FOLDER).rglob("*") if path.is_file())
    files |= {path.relative_to(project).as_posix(): md5_of(path) for path in copies}
    address, commit = installed_from()
    columns = ["call_id", "model", "served_model", "cost"]
    calls = pd.concat([parquet.read_frame(TABLES[f"{stage}/calls"], project, columns) for stage in CALLING_STAGES])
    served = calls.dropna(subset="served_model").groupby("model")["served_model"].unique()
    costs = calls.drop_duplicates("call_id")["cost"]
    board = parquet.read(TABLES["ensemble/leaderboard"], project, ["model", "score", "low", "high", "rank", "method"])
    return {
        "format_version": current_version(MIGRATIONS),
        "name": name,
        "number": earlier[-1].manifest["number"] + 1 if earlier else 1,
        "date": run_log.now(),
        "decision": decision,
        "items": len(parquet.read(TABLES["ensemble/benchmark"], project, ["item_id"])),
        "leaderboard": board.to_pylist(),
        "runs": run_log.runs_since(project, earlier[-1].manifest["date"] if earlier else ""),
        "cost": {"calls": len(costs), "dollars": round(float(costs.sum()), 6), "unpriced": int(costs.isna().sum())},
        "checks": dict(_checks(project, files)),
        "models": {
            slug: {"source": source_of(model), "served_as": sorted(served.get(slug, ()))}
            for slug, model in settings.models.items()
        },
        "settings": settings.model_dump(mode="json"),
        "examboard": {"version": __version__, "origin": f"git+{address}@{commit}" if commit else None, "code": code},
        "python": platform.python_version(),
        "packages": dict(sorted((each.name.lower(), each.version) for each in metadata.distributions() if each.name)),
        "files": {path: {"md5": md5, "sha256": file_digest(project / path)} for path, md5 in sorted(files.items())},
    }


def _checks(project: Path, files: Mapping[str, str]) -> Iterator[tuple[str, dict[str, int]]]:
    for path in sorted(
        path for path in files if path.endswith("/checks.json") and not path.startswith(input_copies.FOLDER)
    ):
        for table, result in json.loads((project / path).read_bytes())["tables"].items():
            yield (
                table,
                {"expectations": len(result["results"]), "passed": sum(r["success"] for r in result["results"])},
            )


def installed_from() -> tuple[str | None, str | None]:
    """The git address or the folder that this examboard was installed from, without any login, and its commit."""
    try:
        installed = json.loads(metadata.distribution("examboard").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None, None
    if not installed.keys() & {"vcs_info", "dir_info"}:
        return None, None
    address = urlsplit(installed["url"])
    bare = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
    return bare, installed.get("vcs_info", {}).get("commit_id")
