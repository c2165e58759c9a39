"""Running the flow from a terminal, where Prefect's own logs would bury the stages' messages."""

import os
from pathlib import Path

from examboard.errors import ExamboardError
from examboard.pipeline.declarations import REPORT_PAGE
from examboard.progress import note
from examboard.report.text import summary
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES

_PREFECT_DEFAULTS = {
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
    # The temporary server builds its database on the first run, which can outlast the default of 20 s.
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",
}


def run_here(project: Path) -> None:
    for name, value in _PREFECT_DEFAULTS.items():
        os.environ.setdefault(name, value)
    from prefect.settings import get_current_settings

    from examboard.flows.build import build

    server = get_current_settings().api.url
    if not server:
        note("Starting a temporary Prefect server. Set PREFECT_API_URL to use one that is already running.")
    try:
        ran = build(str(project), retries=0)
    except RuntimeError as error:
        raise ExamboardError(
            f"Prefect could not run the flow: {error}\n"
            "Start that server or unset PREFECT_API_URL, or run `dvc repro`, which needs no server."
        ) from None
    if "report" not in ran:
        leaderboard, warnings = (
            parquet.read_frame(TABLES[f"ensemble/{name}"], project) for name in ("leaderboard", "warnings")
        )
        print(summary(leaderboard, list(warnings["warning"]), project / REPORT_PAGE))
