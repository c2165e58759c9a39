"""Measure self-bias, remove it, weight the banks and draw the benchmark."""

from examboard.analysis.benchmark import draw
from examboard.analysis.beside import cost_and_latency, doubts_about_judges, followup_rates, other_leaders, win_rates
from examboard.analysis.ranking import rank
from examboard.errors import ExamboardError
from examboard.vocabulary import Reason

from .context import Outputs, Run


def run(run: Run) -> Outputs:
    items, scores, size = run.frame("labels/items"), run.frame("scores/scores"), run.settings.size
    if scores["score"].isna().all():
        raise ExamboardError(
            "No answer has a score, so there is nothing to rank.\n"
            "Open items need a model with the judge role. See `status` in data/scores/scores.parquet."
        )
    ranking = rank(scores, run.settings.families(), run.settings.ensemble.method)
    leaderboard = ranking.leaderboard.join(win_rates(run.frame("comparisons/verdicts")), on="model")
    leaderboard = leaderboard.join(followup_rates(run.frame("followups/followups")), on="model")
    leaderboard = leaderboard.join(cost_and_latency(run.frame("answers/calls")), on="model")
    drawn, weights = draw(items, ranking.weights, size)
    warnings = [*ranking.warnings, *doubts_about_judges(scores), *other_leaders(leaderboard)]
    if drawn.sum() < size:
        warnings.append(
            f"The benchmark has {drawn.sum():,} items, not {size:,}: the other drafts were rejected. "
            "The rejects tables of the questions and labels stages say why."
        )
    return {
        "benchmark": items[drawn],
        "rejects": items[~drawn].assign(reason=Reason.NOT_DRAWN),
        "leaderboard": leaderboard,
        "pairs": ranking.pairs,
        "bias": ranking.bias,
        "weights": weights,
        "warnings": [{"warning": warning} for warning in warnings],
    }
