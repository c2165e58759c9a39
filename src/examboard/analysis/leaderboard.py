"""Turn a fit into the tables that a person decides on: intervals, separated pairs, ranks and self-biases."""

import math
from dataclasses import astuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from examboard.analysis.encoding import FactorLevels, Rows
from examboard.analysis.ranking_fit import BiasEstimate, RankingFit, SelfBias
from examboard.stats import intervals
from examboard.stats.arrays import Array, means
from examboard.stats.estimates import SampleSize
from examboard.stats.intervals import Scale
from examboard.stats.power import POWER
from examboard.vocabulary import Role

# Equal scores tie, whatever order their sums were taken in.
DECIMALS = 9


def rounded(values: Array) -> Array:
    return np.round(values, DECIMALS) + 0.0  # adding 0 turns -0 into 0


def leaderboard_and_pairs(fit: RankingFit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The leaderboard's `model, score, low, high, rank`, and all pairs, each with the better model first."""
    models, sample = np.array(fit.rows.levels.models, dtype=object), fit.sample
    score, covariance = rounded(fit.scores.value), fit.scores.covariance()
    variance = np.diag(covariance)
    low, high = intervals.score_intervals(score, variance, sample, fit.scale)
    order = np.argsort(-score, kind="stable")
    a, b = (order[side] for side in np.triu_indices(len(models), k=1))
    rows, clusters, effective = (np.minimum(n[a], n[b]) for n in (sample.rows, sample.clusters, sample.effective))
    paired = SampleSize(rows, np.where(fit.components[a] == fit.components[b], clusters, 0), effective)
    difference, spread = score[a] - score[b], (variance[a] + variance[b] - 2 * covariance[a, b]).clip(0)
    ends = intervals.difference_intervals(difference, spread, paired, intervals.tukey_z(len(models)), fit.scale)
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


def items_to_separate(pairs: pd.DataFrame, fit: RankingFit, items: int) -> int | None:
    """How many more items would separate the top pair with 80% power, if their gap is what it seems."""
    top = pairs.iloc[:1].to_dict("records")
    if not top or top[0]["separated"] or not top[0]["difference"] or fit.components.any():
        return None
    z = intervals.tukey_z(len(fit.components)) + float(ndtri(POWER))
    growth = (z * top[0]["standard_error"] / top[0]["difference"]) ** 2
    growth = max(growth, intervals.MIN_CLUSTERS / fit.sample.clusters.min())
    return max(1, math.ceil(items * (growth - 1)))


def bias_table(bias: SelfBias, levels: FactorLevels, scale: Scale) -> pd.DataFrame:
    """A row for each examiner whose family sat the exam. The intervals hold for all rows at once."""
    critical, rows = intervals.sidak_z(len(bias.gains)), []
    for role, names in ((Role.GENERATOR, levels.banks), (Role.JUDGE, levels.judges)):
        for name in np.array(names, dtype=object)[levels.related(names).any(axis=1)]:
            if gain := bias.gains.get((name, role)):
                rows.append((name, str(role), *interval(gain, critical, scale)))
            elif role in bias.uncorrected:
                rows.append((name, str(role), np.nan, np.nan, np.nan))
    table = pd.DataFrame(rows, columns=["model", "role", "estimate", "low", "high"])
    table = table.astype(dict.fromkeys(("estimate", "low", "high"), float))
    return table.assign(found=table["low"].gt(0) | table["high"].lt(0))


def interval(gain: BiasEstimate, critical: float, scale: Scale) -> list[float]:
    """The estimate, then the two ends of its interval."""
    estimate, variance, *sample = np.array(astuple(gain))[:, None]
    low, high = intervals.difference_intervals(estimate, variance, SampleSize(*sample), critical, scale)
    return [float(figure) for figure in rounded(np.concatenate([estimate, low, high]))]


def family_gaps(bias: pd.DataFrame, rows: Rows) -> Array:
    """For each judge, its family's mean from its own judges less that from the others, as other studies report it."""
    levels, own = rows.levels, rows.own(Role.JUDGE)
    family, families = pd.factorize(pd.Index([levels.family(model) for model in levels.models]))
    from_own = means(family[rows.model], rows.value, own.astype(float), len(families), np.nan)
    from_others = means(family[rows.model], rows.value, (~own & rows.judged).astype(float), len(families), np.nan)
    gaps = (from_own - from_others)[families.get_indexer(pd.Index([levels.family(name) for name in bias["model"]]))]
    return rounded(np.where(bias["role"] == Role.JUDGE, gaps, np.nan))
