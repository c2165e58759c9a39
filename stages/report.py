"""Write the HTML report, and DVC's metrics and plots."""

import json

import pandas as pd

from examboard.pipeline.context import Outputs, Run
from examboard.pipeline.declarations import BIAS_PLOT, REPORT, REPORT_METRICS, REPORT_PAGE, SCORES_PLOT
from examboard.report.metrics import metrics_and_plots
from examboard.report.page import render_run
from examboard.report.record import RunRecord
from examboard.report.text import summary
from examboard.report.usage import CALL_COLUMNS, checks_by_table, served_as, usage_by_stage


def run(run: Run) -> Outputs:
    record = record_of(run)
    files = dict(zip((REPORT_METRICS, SCORES_PLOT, BIAS_PLOT), metrics_and_plots(record), strict=True))
    page = render_run(record)
    board, warnings = record.tables["ensemble/leaderboard"], list(record.tables["ensemble/warnings"]["warning"])
    print(summary(board, warnings, run.path(REPORT_PAGE)))
    return {REPORT_PAGE: page} | {path: json.dumps(content, indent=1) + "\n" for path, content in files.items()}


def record_of(run: Run) -> RunRecord:
    calls = {name.split("/")[0]: run.frame(name, *CALL_COLUMNS) for name in REPORT.reads if name.endswith("/calls")}
    tables: dict[str, pd.DataFrame] = {
        name: run.frame(name) for name in REPORT.reads if not name.endswith(("/calls", "/votes"))
    }
    tables |= {
        "labels/votes": run.frame("labels/votes", "item_id", "model", "vote"),
        "usage": usage_by_stage(calls),
        "checks": checks_by_table(json.loads(run.path(path).read_bytes()) for path in REPORT.reads_files),
        "history": run.history("leaderboards"),
    }
    served, families = served_as(calls.values()), run.settings.families()
    models = [
        {
            "name": slug,
            "id": model.model,
            "family": families[slug],
            "roles": model.roles,
            "served_as": served.get(slug, []),
        }
        for slug, model in run.settings.models.items()
    ]
    return RunRecord(run.settings.subject, models, tables, run.settings.report.questions)
