"""Is a public score higher than a fresh one predicts? After ConStat (Dekoninck et al., arXiv 2405.16281).

As there, a curve through unrelated reference models carries a score on the fresh benchmark over to the public one.
ConStat bootstraps that curve, and so takes every honest model to lie on it. Here honest models scatter about it:

    public = fresh + cubic(fresh) + scatter + sampling error

on the arcsine scale, where sampling error does not depend on the score. The suspect is held against the posterior
predictive distribution, which also gives p-values as small as Holm's correction needs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.special import ndtr, softmax

from examboard.stats.arrays import Array, Mask

LEVEL = 0.05
MIN_REFERENCES = 5

# Prior standard deviations of the cubic's coefficients, from the constant up.
_CURVE_PRIOR = np.array([10, 0.5, 0.15, 0.03])
# The scatter's standard deviation is half-Cauchy. Near a score of one half, 0.1 is 2.5 points.
_SCATTERS = np.geomspace(0.005, 2, 32)
_SCATTER_PRIOR = np.log(_SCATTERS / (1 + (_SCATTERS / 0.1) ** 2))
_SHARED_IN_FAMILY = 0.5
# Keeps the ratio of two spreads near 1 when the references hardly differ.
_MIN_SPREAD = 0.02


@dataclass(frozen=True)
class ArcsineScores:
    """Models' scores on one benchmark, on the arcsine scale, with their sampling variances."""

    value: Array
    variance: Array

    @classmethod
    def of(cls, score: Array, items: Array, dispersion: Array) -> "ArcsineScores":
        """Transform with Anscombe's offsets. `dispersion` is an item's variance as a share of the Bernoulli one."""
        return cls(4 * np.arcsin(np.sqrt((score * items + 3 / 8) / (items + 3 / 4))), 4 * dispersion / (items + 0.5))


@dataclass(frozen=True)
class TestResults:
    """Each model's test, NaN where it has too few references. `ceiling` is the prediction's 95th percentile."""

    references: Array
    expected: Array
    ceiling: Array
    p: Array


def holm(p: Array) -> Array:
    """Holm's adjusted p-values. NaN stays, and does not count as a test."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def constat(public: ArcsineScores, fresh: ArcsineScores, family: NDArray[np.intp]) -> TestResults:
    """Test each model against the other families' models, less those that are themselves suspicious.

    Contaminated references would hide each other. So every doubtful one is first set aside, and then let back in
    unless it is suspicious against the rest.
    """
    first_pass = _test_all(public, fresh, family, np.zeros(len(family), dtype=bool))
    excluded = first_pass.p < LEVEL
    while excluded.any():
        retested = _test_all(public, fresh, family, excluded)
        still = excluded & (holm(retested.p) < LEVEL)
        if (still == excluded).all():
            return retested
        excluded = still
    return first_pass


def _test_all(public: ArcsineScores, fresh: ArcsineScores, family: NDArray[np.intp], excluded: Mask) -> TestResults:
    """Test each family against the others, without the `excluded` models if enough references remain."""
    results = np.full((4, len(family)), np.nan)
    for suspects in np.unique(family)[:, None] == family:
        references = ~suspects & ~excluded
        if references.sum() < MIN_REFERENCES:
            references = ~suspects
        results[0, suspects] = references.sum()
        if references.sum() < MIN_REFERENCES:
            continue
        weight, mean, spread = _predict(public, fresh, family, references, suspects)
        results[1, suspects] = _from_arcsine(_quantile(0.5, weight, mean, spread))
        results[2, suspects] = _from_arcsine(_quantile(1 - LEVEL, weight, mean, spread))
        results[3, suspects] = weight @ ndtr((mean - public.value[suspects]) / spread)
    return TestResults(*results)


def _predict(
    public: ArcsineScores, fresh: ArcsineScores, family: NDArray[np.intp], references: Mask, suspects: Mask
) -> tuple[Array, Array, Array]:
    """Honest suspects' public scores as a mixture of normals, one for each scatter: weights, means and spreads."""
    x, x_noise = fresh.value[references], fresh.variance[references]
    y, y_noise = public.value[references], public.variance[references]
    x_spread, y_spread = (max(v.var(ddof=1) - noise.mean(), 0) for v, noise in ((x, x_noise), (y, y_noise)))
    squared_slope = (y_spread + _MIN_SPREAD) / (x_spread + _MIN_SPREAD)
    # Noise in the fresh scores would flatten the curve and accuse the best model. Shrinking them undoes that.
    reliability = x_spread / (x_spread + x_noise)
    shrunk = reliability * (x - x.mean())
    noise = y_noise + squared_slope * reliability * x_noise

    # In this basis the errors are independent, whatever the scatter.
    related = family[references, None] == family[references]
    sizes, basis = eigh(_SHARED_IN_FAMILY * related + (1 - _SHARED_IN_FAMILY) * np.eye(len(x)), np.diag(noise))
    precision = 1 / (1 + _SCATTERS[:, None] ** 2 * sizes)
    design, target = basis.T @ _powers(shrunk), basis.T @ (y - y.mean() - shrunk)
    covariance = np.linalg.inv((design.T * precision[:, None]) @ design + np.eye(len(_CURVE_PRIOR)))
    moments = (precision * target) @ design
    curve = np.einsum("sij,sj->si", covariance, moments)
    misfit = precision @ target**2 - (curve * moments).sum(axis=1)
    evidence = (np.log(precision).sum(axis=1) + np.linalg.slogdet(covariance).logabsdet - misfit) / 2

    at = fresh.value[suspects] - x.mean()
    powers = _powers(at)
    variance = np.einsum("mi,sij,mj->sm", powers, covariance, powers) + _SCATTERS[:, None] ** 2
    variance += public.variance[suspects] + squared_slope * fresh.variance[suspects]
    return softmax(evidence + _SCATTER_PRIOR), y.mean() + at + curve @ powers.T, np.sqrt(variance)


def _powers(x: Array) -> Array:
    return np.asarray(np.vander(x, len(_CURVE_PRIOR), increasing=True) * _CURVE_PRIOR)


def _quantile(share: float, weight: Array, mean: Array, spread: Array) -> Array:
    """A quantile of each suspect's mixture of normals, by bisection over the whole scale."""
    point = np.full(mean.shape[1], np.pi)
    for step in np.pi / 2.0 ** np.arange(1, 25):
        point += np.where(weight @ ndtr((point - mean) / spread) < share, step, -step)
    return point


def _from_arcsine(value: Array) -> Array:
    return np.sin(value / 4) ** 2
