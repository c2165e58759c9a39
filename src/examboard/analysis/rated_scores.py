"""Estimating each model's score as a person would rate it, from a random sample of that person's ratings."""

import pandas as pd

from examboard.rating_ids import RANDOM
from examboard.stats.prediction_powered import prediction_powered, ratings_alone
from examboard.vocabulary import SCORED_ZERO, Status


def prediction_powered_scores(scores: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Each model's mean on open items as the person would rate it. `scores` are from judges of other families."""
    rated = ratings[ratings["part"].eq(RANDOM)].dropna(subset="score").groupby("answer_id")["score"].first()
    rows = []
    for model, grades in scores.groupby("model"):
        zeros = grades.loc[grades["status"].isin(SCORED_ZERO), "item_id"].nunique()
        judged = grades[grades["status"].eq(Status.GRADED)].groupby("answer_id")["score"].mean()
        both = judged.index.isin(rated.index)
        if both.any():
            y = rated[judged.index[both]].to_numpy()
            estimates = prediction_powered(y, judged[both].to_numpy(), judged[~both].to_numpy()), ratings_alone(y)
            powered, alone = (each.among_zeros(len(judged), zeros).bounded() for each in estimates)
            rows.append((model, len(y), *powered, *alone))
    columns = ["model", "rated", "score", "low", "high", "ratings_alone", "alone_low", "alone_high"]
    return pd.DataFrame(rows, columns=columns).round(9)
