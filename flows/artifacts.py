"""What a flow run shows in Prefect: the leaderboard, the checks and the cost."""

import json
from pathlib import Path

import pandas as pd
from prefect.artifacts import create_table_artifact

from examboard.analysis.drift import alarms
from examboard.pipeline.declarations import STAGES
from examboard.project.webhook import notify
from examboard.report.usage import checks_by_table, usage_by_stage
from examboard.settings.loading import load_settings
from examboard.tables import parquet
from examboard.tables.catalogue import CALLING_STAGES, TABLES


def show_results(project: Path) -> None:
    def read(name: str) -> pd.DataFrame:
        return parquet.read_frame(TABLES[name], project)

    checks = [project / stage.checks for stage in STAGES.values() if stage.writes]
    show("leaderboard", read("ensemble/leaderboard")[["rank", "model", "score", "low", "high", "uniform", "cost"]])
    show("checks", checks_by_table([json.loads(path.read_bytes()) for path in checks]))
    show("cost", usage_by_stage({stage: read(f"{stage}/calls") for stage in CALLING_STAGES}))
    show_drift(project, read("ensemble/drift"))


def show_drift(project: Path, drift: pd.DataFrame) -> None:
    if len(drift):
        show("drift", drift)
    if found := list(alarms(drift)):
        notify(load_settings(project), "drift", " ".join(found))


def show(key: str, table: pd.DataFrame) -> None:
    create_table_artifact(json.loads(table.to_json(orient="records")), key=key)
