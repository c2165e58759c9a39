"""The stages that work out the results."""

from .stage import ITEMS_TABLE, SCORES_TABLE, Stage

ENSEMBLE = Stage(
    "ensemble",
    "Measure and remove self-bias, weight the banks, draw the benchmark",
    reads=(ITEMS_TABLE, SCORES_TABLE, "answers/calls", "followups/followups", "comparisons/verdicts"),
    writes=("benchmark", "leaderboard", "pairs", "bias", "weights", "warnings", "rejects"),
    settings=("models", "size", "ensemble"),
    makes_calls=False,
)

STAGES = (ENSEMBLE,)
