"""How spread out a set of embeddings is, and how far it lies from another."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist

from examboard.stats.arrays import Array


def mean_distance(x: Array) -> float:
    return float(pdist(x).mean())


def mmd(x: Array, y: Array) -> float:
    """The unbiased squared maximum mean discrepancy, with a Gaussian kernel as wide as the median distance."""
    width = max(float(np.median(pdist(np.vstack([x, y]), "sqeuclidean"))), 1e-12)
    within_x, within_y, between = pdist(x, "sqeuclidean"), pdist(y, "sqeuclidean"), cdist(x, y, "sqeuclidean")
    xx, yy, xy = (np.exp(-squared / width).mean() for squared in (within_x, within_y, between))
    return float(xx + yy - 2 * xy)


def wasserstein(x: Array, y: Array) -> float:
    """The mean distance under the best one-to-one matching of equally many from each."""
    count = min(len(x), len(y))
    distances = cdist(x[:count], y[:count])
    return float(distances[linear_sum_assignment(distances)].mean())
