"""95% intervals from estimates and their variances."""

from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from examboard.stats.arrays import Array, ratio
from examboard.stats.estimates import SampleSize

LEVEL = 0.95
# With fewer clusters than this, their spread says too little to separate two models or to find a bias.
MIN_CLUSTERS = 10
# The rule of three: an outcome that n rows never showed may still occur 3 times in n.
_RULE_OF_THREE = 3

Scale = tuple[float, float]


def pointwise_z() -> float:
    """The critical value for a single interval, about 1.96."""
    return float(ndtri((1 + LEVEL) / 2))


def sidak_z(count: int) -> float:
    """Šidák's critical value, at which `count` intervals hold simultaneously under any correlation."""
    return float(ndtri((1 + LEVEL ** (1 / max(1, count))) / 2))


@cache
def tukey_z(models: int) -> float:
    """Tukey and Kramer's critical value: the quantile of the largest standardised difference among the models."""
    if models <= 2:
        return pointwise_z()
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(LEVEL, models, np.inf) / np.sqrt(2))


def student_t(critical: float, clusters: Array) -> Array:
    """The t value with the same tail, since each variance is itself estimated from the clusters."""
    freedom, position = np.unique(np.maximum(clusters - 1, 1).round(1), return_inverse=True)
    return np.asarray(stdtrit(freedom, ndtr(critical))[position])


def score_intervals(score: Array, variance: Array, sample: SampleSize, scale: Scale) -> tuple[Array, Array]:
    """Wilson's interval at the sample size that the variance implies, which leans away from the scale's ends."""
    bottom, width = scale[0], scale[1] - scale[0]
    share = np.clip((score - bottom) / width, 0, 1)
    spread = share * (1 - share)
    one_over_n = np.where(spread > 1e-9, ratio(np.maximum(variance, 0) / width**2, spread), 1 / sample.clusters)
    k = student_t(pointwise_z(), sample.effective) ** 2 * one_over_n
    centre, margin = (share + k / 2) / (1 + k), np.sqrt(k * spread + k**2 / 4) / (1 + k)
    unseen = np.where(sample.clusters < 2, 1, _RULE_OF_THREE / (sample.rows + _RULE_OF_THREE))
    low = np.minimum(centre - margin, share * (1 - unseen))
    high = np.maximum(centre + margin, share + (1 - share) * unseen)
    return bottom + width * low.clip(0, 1), bottom + width * high.clip(0, 1)


def difference_intervals(
    difference: Array, variance: Array, sample: SampleSize, critical: float, scale: Scale
) -> tuple[Array, Array]:
    """Student intervals for differences. With too few clusters, every difference that the scale allows."""
    width = scale[1] - scale[0]
    margin = student_t(critical, sample.effective) * np.sqrt(np.maximum(variance, 0))
    margin = np.maximum(margin, np.abs(difference) * _RULE_OF_THREE / (sample.rows + _RULE_OF_THREE))
    margin = np.where(sample.clusters < MIN_CLUSTERS, np.inf, margin)
    reach = np.maximum(width, np.abs(difference))
    return np.maximum(difference - margin, -reach), np.minimum(difference + margin, reach)
