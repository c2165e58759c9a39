"""Write the HTML report, and DVC's metrics and plots."""

import json

import pandas as pd

from examboard.report.page import render_run
from examboard.report.record import RunRecord
from examboard.report.text import summary
from examboard.report.usage import CALL_COLUMNS, checks_by_table, served_as, usage_by_stage
from examboard.stages.context import Outputs, Run
from examboard.stages.declared.results import BIAS_PLOT, REPORT, REPORT_METRICS, REPORT_PAGE, SCORES_PLOT


def run(run: Run) -> Outputs:
    record = record_of(run)
    board, bias, usage = (record.tables[name] for name in ("ensemble/leaderboard", "ensemble/bias", "usage"))
    measured = bias.dropna(subset="estimate")
    examiners = measured["model"] + " as " + measured["role"]
    metrics = {
        "format_version": 1,
        "score": dict(zip(board["model"], board["score"].round(4), strict=True)),
        "self_bias": dict(zip(examiners, measured["estimate"].round(4), strict=True)),
        "items": len(record.tables["ensemble/benchmark"]),
        **{name: int(usage[name].sum()) for name in ("calls", "new_tokens")},
        **({"dollars": round(usage["dollars"].sum(), 4)} if usage["dollars"].notna().all() else {}),
    }
    # DVC cannot plot an empty list.
    biases = [{"examiner": n, "self_bias": b} for n, b in metrics["self_bias"].items()] or [
        {"examiner": "none", "self_bias": 0}
    ]
    files = {REPORT_METRICS: metrics, SCORES_PLOT: board[["model", "score"]].to_dict("records"), BIAS_PLOT: biases}
    page = render_run(record)
    print(summary(board, list(record.tables["ensemble/warnings"]["warning"]), run.path(REPORT_PAGE)))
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
