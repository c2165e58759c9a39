"""The stage that writes the report."""

from . import grading, results, writing
from .stage import ANSWERS_TABLE, ITEMS_TABLE, SCORES_TABLE, Stage

REPORT = Stage(
    "report",
    "Write the report, the metrics and the plot",
    reads=(
        *("questions/rejects", "labels/rejects", ITEMS_TABLE, ANSWERS_TABLE, SCORES_TABLE),
        *(f"ensemble/{table}" for table in ("benchmark", "leaderboard", "bias", "weights", "warnings")),
        *(f"{stage.name}/calls" for stage in (*writing.STAGES, *grading.STAGES, *results.STAGES) if stage.makes_calls),
    ),
    settings=("subject",),
    makes_calls=False,
)
REPORT_PAGE, REPORT_METRICS, REPORT_PLOT = (f"data/report/{n}" for n in ("index.html", "metrics.json", "scores.json"))
