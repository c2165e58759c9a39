"""The stages that work out the results and write the report."""

from examboard.stages.declared import grading, writing
from examboard.stages.declared.stage import ANSWERS_TABLE, ITEMS_TABLE, SCORES_TABLE, Stage

REPORT_PAGE, REPORT_METRICS = "data/report/index.html", "data/report/metrics.json"
SCORES_PLOT, BIAS_PLOT = "data/report/scores.json", "data/report/bias.json"
_RESULTS = (
    *("benchmark", "leaderboard", "pairs", "bias", "weights", "robustness", "breakdown", "item_analysis", "judges"),
    *("people", "reference_bias", "reference_models", "drift", "measures", "warnings"),
)

ENSEMBLE = Stage(
    "ensemble",
    "Measure and remove self-bias, weight the banks, draw the benchmark",
    reads=(
        *(ITEMS_TABLE, "labels/votes", SCORES_TABLE, "rubric/ratings", "followups/followups", "comparisons/verdicts"),
        *("audit/scores", "audit/wording", "audit/measures"),
        *(f"{stage.name}/calls" for stage in (*writing.STAGES, grading.ANSWERS)),
    ),
    writes=(*_RESULTS, "rejects"),
    settings=("models", "size", "ensemble", "sources"),
    makes_calls=False,
)

_BEFORE = (*writing.STAGES, *grading.STAGES, ENSEMBLE)
REPORT = Stage(
    "report",
    "Write the report, the metrics and the plots",
    reads=(
        *("topics/skipped", "questions/rejects", "labels/rejects", ITEMS_TABLE, "labels/votes", ANSWERS_TABLE),
        *("rubric/calibration", SCORES_TABLE, "followups/followups"),
        *(f"ensemble/{table}" for table in _RESULTS),
        *(f"{stage.name}/calls" for stage in _BEFORE if stage.makes_calls),
    ),
    reads_files=tuple(stage.checks.as_posix() for stage in _BEFORE),
    files=(REPORT_PAGE, REPORT_METRICS, SCORES_PLOT, BIAS_PLOT),
    settings=("subject", "models", "sources", "report"),
    makes_calls=False,
)

STAGES = (ENSEMBLE, REPORT)
