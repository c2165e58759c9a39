"""From estimates to what a person decides on: intervals, separated pairs, ranks, and the biases that are found."""

import math

import numpy as np
import pandas as pd
from scipy.special import ndtri

from examboard.analysis.coded import Cast, Rows
from examboard.analysis.standing import Gain, SelfBias, Standing
from examboard.stats import intervals
from examboard.stats.arrays import Array, means
from examboard.stats.estimates import Support
from examboard.stats.intervals import Scale
from examboard.stats.power import POWER
from examboard.vocabulary import Role

# Equal scores tie, whatever order their sums were taken in.
DECIMALS = 9


def rounded(values: Array) -> Array:
    return np.round(values, DECIMALS) + 0.0


def decide(standing: Standing) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The leaderboard's `model, score, low, high, rank`, and all pairs, each with the better model first."""
    models, support = np.array(standing.rows.cast.models, dtype=object), standing.support
    score, covariance = rounded(standing.scores.value), standing.scores.covariance()
    variance = np.diag(covariance)
    low, high = intervals.around_scores(score, variance, support, standing.scale)
    order = np.argsort(-score, kind="stable")
    a, b = (order[side] for side in np.triu_indices(len(models), k=1))
    weaker = (np.minimum(each[a], each[b]) for each in (support.rows, support.clusters, support.effective))
    rows, clusters, effective = weaker
    paired = Support(rows, np.where(standing.groups[a] == standing.groups[b], clusters, 0), effective)
    difference, spread = score[a] - score[b], (variance[a] + variance[b] - 2 * covariance[a, b]).clip(0)
    ends = intervals.around_differences(difference, spread, paired, intervals.all_pairs(len(models)), standing.scale)
    figures = dict(zip(("difference", "low", "high"), map(rounded, (difference, *ends)), strict=True))
    separated = figures["low"] > 0
    error = rounded(np.sqrt(spread))
    pairs = pd.DataFrame({"a": models[a], "b": models[b], **figures, "separated": separated, "standard_error": error})
    board = {
        "model": models,
        "score": score,
        "low": rounded(np.minimum(low, score)),
        "high": rounded(np.maximum(high, score)),
        "rank": 1 + np.bincount(b[separated], minlength=len(models)),
    }
    return pd.DataFrame(board).iloc[order].reset_index(drop=True), pairs


def items_to_separate(pairs: pd.DataFrame, standing: Standing, items: int) -> int | None:
    """How many more items would separate the top pair with 80% power, if their gap is what it seems."""
    top = pairs.iloc[:1].to_dict("records")
    if not top or top[0]["separated"] or not top[0]["difference"] or standing.groups.any():
        return None
    z = intervals.all_pairs(len(standing.groups)) + float(ndtri(POWER))
    growth = (z * top[0]["standard_error"] / top[0]["difference"]) ** 2
    growth = max(growth, intervals.FEWEST_CLUSTERS / standing.support.clusters.min())
    return max(1, math.ceil(items * (growth - 1)))


def bias_table(bias: SelfBias, cast: Cast, scale: Scale) -> pd.DataFrame:
    """A row for each examiner whose family sat the exam. The intervals hold for all rows at once."""
    examiners = [
        (name, role)
        for role, listed in ((Role.GENERATOR, cast.banks), (Role.JUDGE, cast.judges))
        for name, related in zip(listed, cast.related(listed), strict=True)
        if related.any() and ((name, role) in bias.gains or role in bias.left_in)
    ]
    critical = intervals.all_at_once(len(bias.gains))
    rows = [
        (
            name,
            str(role),
            *(interval(gain, critical, scale) if (gain := bias.gains.get((name, role))) else [np.nan] * 3),
        )
        for name, role in examiners
    ]
    table = pd.DataFrame(rows, columns=["model", "role", "estimate", "low", "high"])
    table = table.astype(dict.fromkeys(("estimate", "low", "high"), float))
    return table.assign(found=table["low"].gt(0) | table["high"].lt(0))


def interval(gain: Gain, critical: float, scale: Scale) -> list[float]:
    estimate, variance, *support = (np.array([figure]) for figure in vars(gain).values())
    low, high = intervals.around_differences(estimate, variance, Support(*support), critical, scale)
    return [float(figure) for figure in rounded(np.concatenate([estimate, low, high]))]


def family_gaps(bias: pd.DataFrame, rows: Rows) -> Array:
    """The raw figure that studies of judges publish: a family's mean from its own judges, less that from the others."""
    cast, own = rows.cast, rows.own_judge
    family, families = pd.factorize(pd.Index([cast.family(model) for model in cast.models]))
    given = (
        means(family[rows.model], rows.value, by.astype(np.float64), len(families), np.nan)
        for by in (own, ~own & rows.judged)
    )
    gaps = np.subtract(*given)[families.get_indexer(pd.Index([cast.family(name) for name in bias["model"]]))]
    return rounded(np.where(bias["role"] == Role.JUDGE, gaps, np.nan))
