"""Correlations between two sets of scores, and how far they can be trusted when rows come in groups."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from examboard.stats.arrays import Array, Mask
from examboard.stats.intervals import LEVEL, pointwise_z

# Below these a jackknife can find no spread by luck alone.
MIN_GROUPS, MIN_ROWS = 3, 8
_MAX_BLOCKS = 100


def pearson(x: Array, y: Array) -> float:
    """Pearson's r, or NaN if either side is constant."""
    if len(x) < 2 or x.min() == x.max() or y.min() == y.max():
        return math.nan
    x, y = x - x.mean(), y - y.mean()
    x, y = x / np.abs(x).max(), y / np.abs(y).max()
    return max(-1.0, min(1.0, float(x @ y) / math.sqrt(float(x @ x) * float(y @ y))))


def spearman(x: Array, y: Array) -> float:
    """Pearson's r of the ranks, with ties sharing their mean rank."""
    return spearman_on(x, y)(np.ones(len(x), dtype=bool))


def spearman_on(x: Array, y: Array) -> Callable[[Mask], float]:
    """Spearman's rho as a function of the rows to keep. The values are sorted only once."""
    places = [np.unique(side, return_inverse=True)[1] for side in (x, y)]
    return lambda rows: pearson(*(_mean_ranks(place[rows]) for place in places))


def _mean_ranks(places: NDArray[np.intp]) -> Array:
    counts = np.bincount(places)
    return np.asarray((counts.cumsum() - counts / 2)[places])


def kendall(x: Array, y: Array) -> float:
    """Kendall's tau-b, which allows for ties."""
    from scipy.stats import kendalltau

    if math.isnan(pearson(x, y)):
        return math.nan
    # The p-value is not wanted, and the exact one is slow on more than two rows.
    return float(kendalltau(x, y, method="asymptotic" if len(x) > 2 else "exact").statistic)


def pearson_interval(r: float, count: int) -> tuple[float, float]:
    """Fisher's 95% interval for a correlation over independent rows."""
    if math.isnan(r):
        return r, r
    if count <= 3:
        return -1.0, 1.0
    centre, margin = math.atanh(max(-0.999999, min(0.999999, r))), pointwise_z() / math.sqrt(count - 3)
    return min(r, math.tanh(centre - margin)), max(r, math.tanh(centre + margin))


def spearman_interval(x: Array, y: Array, groups: ArrayLike) -> tuple[float, float]:
    """A jackknife interval for rho, symmetric on Fisher's scale, where its spread hardly depends on its size."""
    rho = spearman_on(x, y)
    low, high = jackknife_interval(lambda rows: math.atanh(np.clip(rho(rows), -0.999999, 0.999999)), groups)
    estimate = spearman(x, y)
    # In this order, a NaN bound stays NaN.
    return min(math.tanh(low), estimate), max(math.tanh(high), estimate)


def jackknife_interval(statistic: Callable[[Mask], float], groups: ArrayLike) -> tuple[float, float]:
    """The interval estimate +- t(G - 1) sqrt((G - 1) / G sum_g (s_g - mean s)^2), where s_g leaves group g out.

    Many groups are dealt into `_MAX_BLOCKS` blocks. With too few groups or rows, both bounds are NaN.
    """
    blocks = np.unique(np.asarray(groups), return_inverse=True)[1] % _MAX_BLOCKS
    count = int(blocks.max(initial=-1)) + 1
    if count < MIN_GROUPS or len(blocks) < MIN_ROWS:
        return math.nan, math.nan
    without = np.array([statistic(blocks != block) for block in range(count)])
    margin = float(stdtrit(count - 1, (1 + LEVEL) / 2)) * math.sqrt((count - 1) * without.var())
    estimate = statistic(blocks >= 0)
    return estimate - margin, estimate + margin
