"""95% intervals from estimates and their variances."""

from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from examboard.stats.arrays import Array, ratio
from examboard.stats.estimates import Support

LEVEL = 0.95
# With fewer clusters than this, their spread says too little to separate two models or to find a bias.
FEWEST_CLUSTERS = 10
# An outcome that n rows never showed may still occur 3 times in n.
_UNSEEN = 3

Scale = tuple[float, float]


def one_at_a_time() -> float:
    return float(ndtri((1 + LEVEL) / 2))


def all_at_once(count: int) -> float:
    """Šidák's critical value, which holds under any correlation."""
    return float(ndtri((1 + LEVEL ** (1 / max(1, count))) / 2))


@cache
def all_pairs(models: int) -> float:
    """Tukey and Kramer's critical value: the quantile of the largest standardised difference among the models."""
    if models <= 2:
        return one_at_a_time()
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(LEVEL, models, np.inf) / np.sqrt(2))


def student(critical: float, clusters: Array) -> Array:
    """The t value with the same tail, since each variance is itself estimated from the clusters."""
    freedom, position = np.unique(np.maximum(clusters - 1, 1).round(1), return_inverse=True)
    widened: Array = stdtrit(freedom, ndtr(critical))[position]
    return widened


def around_scores(score: Array, variance: Array, support: Support, scale: Scale) -> tuple[Array, Array]:
    """Wilson's interval at the sample size that the variance implies, which leans away from the scale's ends."""
    bottom, width = scale[0], scale[1] - scale[0]
    share = np.clip((score - bottom) / width, 0, 1)
    spread = share * (1 - share)
    one_over_n = np.where(spread > 1e-9, ratio(np.maximum(variance, 0) / width**2, spread), 1 / support.clusters)
    k = student(one_at_a_time(), support.effective) ** 2 * one_over_n
    centre, margin = (share + k / 2) / (1 + k), np.sqrt(k * spread + k**2 / 4) / (1 + k)
    unseen = np.where(support.clusters < 2, 1, _UNSEEN / (support.rows + _UNSEEN))
    low = np.minimum(centre - margin, share * (1 - unseen))
    high = np.maximum(centre + margin, share + (1 - share) * unseen)
    return bottom + width * low.clip(0, 1), bottom + width * high.clip(0, 1)


def around_differences(
    difference: Array, variance: Array, support: Support, critical: float, scale: Scale
) -> tuple[Array, Array]:
    """With too few clusters the interval is every difference that the scale allows."""
    width = scale[1] - scale[0]
    margin = student(critical, support.effective) * np.sqrt(np.maximum(variance, 0))
    margin = np.maximum(margin, np.abs(difference) * _UNSEEN / (support.rows + _UNSEEN))
    margin = np.where(support.clusters < FEWEST_CLUSTERS, np.inf, margin)
    reach = np.maximum(width, np.abs(difference))
    return np.maximum(difference - margin, -reach), np.minimum(difference + margin, reach)
