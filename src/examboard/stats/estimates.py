"""Estimates that carry their own clustered uncertainty (Miller, Adding Error Bars to Evals, arXiv 2411.00640).

To first order, an estimate's error is a sum of independent terms, one from each cluster:

    error = sum_c loadings @ terms[c],    covariance = loadings @ (terms' terms) @ loadings'

Every estimate draws on the same clusters, so comparisons are paired.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from examboard.stats.arrays import Array, Codes, means, ratio, renumbered, sums

_CELLS_AT_ONCE = 4_000_000
# A dense product does about this many multiplications in the time that a sparse one does one.
_DENSE_SPEEDUP = 100


@dataclass(frozen=True)
class Estimates:
    value: Array
    terms: sparse.csr_array
    loadings: Array
    # `gram(terms)`, where several sets of estimates share their terms.
    known_gram: Array | None = None

    @classmethod
    def stacked(cls, each: Sequence["Estimates"]) -> "Estimates":
        if len(each) == 1:
            return each[0]
        return cls(
            np.concatenate([one.value for one in each]),
            sparse.csr_array(sparse.hstack([one.terms for one in each], format="csr")),
            sparse.block_diag([one.loadings for one in each]).toarray(),
        )

    def combined(self, weights: Array) -> "Estimates":
        """One new estimate for each row of `weights`."""
        return Estimates(weights @ self.value, self.terms, weights @ self.loadings, self.known_gram)

    def covariance(self) -> Array:
        products = gram(self.terms) if self.known_gram is None else self.known_gram
        covariance: Array = self.loadings @ products @ self.loadings.T
        return covariance


def gram(terms: sparse.csr_array) -> Array:
    clusters, width = terms.shape
    if _DENSE_SPEEDUP * (np.diff(terms.indptr).astype(float) ** 2).sum() < clusters * width**2:
        return np.asarray((terms.T @ terms).toarray(), dtype=float)
    total, step = np.zeros((width, width)), max(1, _CELLS_AT_ONCE // max(1, width))
    for start in range(0, clusters, step):
        block = (terms[start : start + step] if step < clusters else terms).toarray()
        total += block.T @ block
    return total


def by_cluster(cluster: Codes, column: Codes, values: Array, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((values, (cluster, column)), shape=shape)


def deviations(values: Array, weights: Array, cell: Codes, cluster: Codes) -> Array:
    """(y - cell mean) / sqrt(1 - h), where h is the cluster's share of its cell.

    A cluster pulls the mean towards itself, and the divisor undoes that. A cell of one cluster has no spread of
    its own, so it is measured from the mean of all.
    """
    cell, cells = renumbered(cell)
    block, blocks = renumbered(cell, cluster)
    rest = 1 - ratio(sums(block, weights, blocks)[block], sums(cell, weights, cells)[cell])
    alone = rest < 1e-9
    overall = (weights * values).sum() / max(weights.sum(), 1e-300)
    centre = np.where(alone, overall, means(cell, values, weights, cells)[cell])
    spread: Array = (values - centre) / np.sqrt(np.where(alone, 1, rest))
    return spread


@dataclass(frozen=True)
class Support:
    """What each estimate rests on. `effective` is Kish's count of clusters, which is lower when they are unequal."""

    rows: Array
    clusters: Array
    effective: Array

    @classmethod
    def of(cls, estimate: Codes, cluster: Codes, weights: Array, count: int) -> "Support":
        shares = by_cluster(cluster, estimate, weights, (int(cluster.max(initial=0)) + 1, count))
        column = shares.indices.astype(np.int64)
        return cls(
            np.bincount(estimate, minlength=count).astype(float),
            np.bincount(column, minlength=count).astype(float),
            ratio(sums(column, shares.data, count) ** 2, sums(column, shares.data**2, count)),
        )
