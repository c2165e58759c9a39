"""Estimates with cluster-robust covariances (Miller, Adding Error Bars to Evals, arXiv 2411.00640).

To first order, an estimate's error is a sum of independent influences, one from each cluster:

    error = sum_c loadings @ influence[c],    covariance = loadings @ (influence' influence) @ loadings'

Every estimate draws on the same clusters, so comparisons are paired.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from examboard.stats.arrays import Array, Codes, crosstab, group_codes, means, ratio, sums

_CELLS_PER_BLOCK = 4_000_000
# A dense product does about this many multiplications in the time that a sparse one does one.
_DENSE_SPEEDUP = 100


@dataclass(frozen=True)
class Estimates:
    """A vector of estimates, with each cluster's influence on them."""

    value: Array
    influence: sparse.csr_array
    loadings: Array
    # `gram(influence)`, where several sets of estimates share their influences.
    known_gram: Array | None = None

    @classmethod
    def stacked(cls, each: Sequence["Estimates"]) -> "Estimates":
        if len(each) == 1:
            return each[0]
        return cls(
            np.concatenate([one.value for one in each]),
            sparse.hstack([one.influence for one in each], format="csr"),
            sparse.block_diag([one.loadings for one in each]).toarray(),
        )

    def combined(self, weights: Array) -> "Estimates":
        """Linear combinations of the estimates, one for each row of `weights`."""
        return Estimates(weights @ self.value, self.influence, weights @ self.loadings, self.known_gram)

    def covariance(self) -> Array:
        products = gram(self.influence) if self.known_gram is None else self.known_gram
        return self.loadings @ products @ self.loadings.T


def gram(x: sparse.csr_array) -> Array:
    """X'X, by sparse or dense multiplication, whichever is faster."""
    clusters, width = x.shape
    if _DENSE_SPEEDUP * (np.diff(x.indptr).astype(float) ** 2).sum() < clusters * width**2:
        return np.asarray((x.T @ x).toarray(), dtype=float)
    total, step = np.zeros((width, width)), max(1, _CELLS_PER_BLOCK // max(1, width))
    for start in range(0, clusters, step):
        block = (x[start : start + step] if step < clusters else x).toarray()
        total += block.T @ block
    return total


def adjusted_residuals(values: Array, weights: Array, cell: Codes, cluster: Codes) -> Array:
    """Leverage-adjusted residuals (y - cell mean) / sqrt(1 - h), where h is the cluster's share of its cell.

    A cluster pulls the mean towards itself, and the divisor undoes that. A cell of one cluster has no spread of
    its own, so it is measured from the mean of all.
    """
    cell, cells = group_codes(cell)
    block, blocks = group_codes(cell, cluster)
    rest = 1 - ratio(sums(block, weights, blocks)[block], sums(cell, weights, cells)[cell])
    alone = rest < 1e-9
    overall = (weights * values).sum() / max(weights.sum(), 1e-300)
    centre = np.where(alone, overall, means(cell, values, weights, cells)[cell])
    return (values - centre) / np.sqrt(np.where(alone, 1, rest))


@dataclass(frozen=True)
class SampleSize:
    """The rows and clusters behind each estimate. `effective` is Kish's count, lower when clusters are unequal."""

    rows: Array
    clusters: Array
    effective: Array

    @classmethod
    def of(cls, estimate: Codes, cluster: Codes, weights: Array, count: int) -> "SampleSize":
        shares = crosstab(cluster, estimate, weights, (int(cluster.max(initial=0)) + 1, count))
        column = shares.indices.astype(np.int64)
        return cls(
            np.bincount(estimate, minlength=count).astype(float),
            np.bincount(column, minlength=count).astype(float),
            ratio(sums(column, shares.data, count) ** 2, sums(column, shares.data**2, count)),
        )
