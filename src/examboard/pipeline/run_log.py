"""The log of completed runs. An edition lists them, so that nobody can run again and again until a favourite wins."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from examboard.files import write_text
from examboard.hashing import file_digest
from examboard.migrations import Migrations, current_version, migrate
from examboard.pipeline.state import state_folder
from examboard.settings.schema import Settings
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES

_MIGRATIONS: Migrations[dict[str, Any]] = ()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def log_run(project: Path, settings: Settings) -> None:
    table, runs = TABLES["ensemble/leaderboard"], runs_since(project, "")
    board = parquet.read(table, project, ["model", "rank"]).to_pylist()
    run = {
        "date": now(),
        **{name: getattr(settings, name) for name in ("size", "seed", "sitting")},
        "winner": board[0]["model"],
        "tied": [row["model"] for row in board[1:] if row["rank"] == 1],
        "leaderboard": file_digest(project / table.path),
    }
    if not runs or runs[-1]["leaderboard"] != run["leaderboard"]:
        write_text(
            state_folder(project) / "runs.json",
            json.dumps({"format_version": current_version(_MIGRATIONS), "runs": [*runs, run]}),
        )


def runs_since(project: Path, date: str) -> list[dict[str, Any]]:
    path = state_folder(project) / "runs.json"
    if not path.exists():
        return []
    log = json.loads(path.read_bytes())
    return [run for run in migrate(log, log["format_version"], _MIGRATIONS, path)["runs"] if run["date"] > date]
