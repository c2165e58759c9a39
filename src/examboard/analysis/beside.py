"""The figures that stand beside the headline score: pairwise win rates, follow-ups, cost and latency."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from examboard.vocabulary import Status

_LEAST_AGREEMENT = 0.3
_POINTS_FOR_A = {"a": 1.0, "tie": 0.5, "b": 0.0}


def win_rates(verdicts: pd.DataFrame) -> "pd.Series[float]":
    """Against the field, a tie counting half. A pair counts only if it was judged in both orders."""
    read = verdicts.dropna(subset="winner")
    pair = read[["model_a", "model_b"]]
    orders = read.groupby([read["item_id"], pair.min(axis=1), pair.max(axis=1)])["winner"].transform("size")
    read = read[orders == 2]
    points = read["winner"].map(_POINTS_FOR_A).astype(float)
    sides = pd.concat([points.set_axis(read["model_a"]), (1 - points).set_axis(read["model_b"])])
    return sides.groupby(level=0).mean().rename("win_rate")


def followup_rates(followups: pd.DataFrame) -> pd.DataFrame:
    """Models get different follow-ups, so the conditional rate is never given without the first-round one."""
    first = followups.groupby("model")["first_round"].mean()
    graded = followups.dropna(subset="score")
    given_first = graded["score"].eq(1).groupby(graded["model"]).mean().reindex(first.index)
    both = (first * given_first).where(first > 0, 0.0)
    return pd.DataFrame({"first_round": first, "followup_given_first": given_first, "both_rounds": both})


def other_leaders(leaderboard: pd.DataFrame) -> Iterator[str]:
    leaders = leaderboard[leaderboard["score"] == leaderboard["score"].max()]
    for column, name in (("win_rate", "pairwise comparisons"), ("both_rounds", "follow-ups")):
        if leaderboard[column].max() > leaders[column].max():
            other = leaderboard.at[leaderboard[column].idxmax(), "model"]
            yield f"{other!s} does best in the {name}, but does not have the highest score."


def doubts_about_judges(scores: pd.DataFrame) -> Iterator[str]:
    marks = scores[scores["judge"].notna() & scores["status"].eq(Status.GRADED)]
    by_judge = marks.pivot(index=["item_id", "model"], columns="judge", values="score")
    flat = [str(judge) for judge, given in by_judge.items() if given.nunique() == 1 < given.count()]
    if flat:
        yield f"As judge, {', '.join(flat)} gave every answer the same score, which tells no two candidates apart."
    correlations = by_judge.corr(method="spearman", min_periods=3).to_numpy()
    between = pd.Series(correlations[np.triu_indices(len(correlations), k=1)])
    if between.mean() < _LEAST_AGREEMENT:
        yield (
            f"The judges hardly agree on which answers are better (mean rank correlation {between.mean():.2f}), so "
            "put little trust in the scores of open items."
        )


def cost_and_latency(calls: pd.DataFrame) -> pd.DataFrame:
    """What each model's answers cost in all, unknown if any one's is, and the median seconds for one."""
    by_model = calls.groupby("model")
    return pd.DataFrame({"cost": by_model["cost"].sum(skipna=False), "latency": by_model["latency"].median()})
