"""Write the HTML report, and DVC's metrics and plot."""

import json

from examboard.files import write_text
from examboard.report.page import render
from examboard.report.summary import summary
from examboard.report.usage import usage_by_stage

from .context import Outputs, Run
from .declared.report import REPORT, REPORT_METRICS, REPORT_PAGE, REPORT_PLOT


def run(run: Run) -> Outputs:
    reads = REPORT.reads
    tables = {name: run.frame(name) for name in reads if not name.endswith("/calls")}
    usage = usage_by_stage({name.split("/")[0]: run.frame(name) for name in reads if name not in tables})
    page = render(run.settings.subject, tables, usage)
    scores = [{"model": row["model"], "score": row["score"]} for row in run.rows("ensemble/leaderboard")]
    metrics = {
        "format_version": 1,
        "score": {row["model"]: row["score"] for row in scores},
        "items": len(tables["ensemble/benchmark"]),
        "calls": int(usage["calls"].sum()),
        "new_tokens": int(usage["new_tokens"].sum()),
    }
    write_text(run.project / REPORT_METRICS, json.dumps(metrics, indent=1) + "\n")
    write_text(run.project / REPORT_PLOT, json.dumps(scores, indent=1) + "\n")
    write_text(run.project / REPORT_PAGE, page)
    print(
        summary(
            tables["ensemble/leaderboard"],
            list(tables["ensemble/warnings"]["warning"]),
            run.project / REPORT_PAGE,
        )
    )
    return {}
