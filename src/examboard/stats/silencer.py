"""Silencer's measures and its Bias-Neutralizing Ensemble (arXiv 2505.20738).

Arrays hold banks on their second-to-last axis and models on their last. Any axes before those are resamples.
"""

from dataclasses import dataclass

import numpy as np

from examboard.stats.arrays import Array, Codes, Mask, ratio

DELTA = EPSILON = 1e-6
MAX_ROUNDS = 1000
MIN_PANEL = 3  # banks, and models
NO_VARIANCE = 1e-12
_MIN_BIAS = 1e-3


def relative_performance(accuracy: Array) -> Array:
    """R(m) = acc(m) / mean_k acc(k), which takes out how hard a bank is. A bank that nobody solves gives 0."""
    mean = accuracy.mean(axis=-1, keepdims=True)
    return np.asarray(np.divide(accuracy, mean, out=np.zeros_like(accuracy), where=mean > 0))


def pearson(first: Array, second: Array) -> Array:
    """Pearson's r along the last axis, or 0 where either side is constant."""
    x, y = first - first.mean(axis=-1, keepdims=True), second - second.mean(axis=-1, keepdims=True)
    sd_x, sd_y = x.std(axis=-1), y.std(axis=-1)
    covariance = np.asarray((x * y).mean(axis=-1))
    defined = (sd_x > NO_VARIANCE) & (sd_y > NO_VARIANCE)
    return np.asarray(np.divide(covariance, sd_x * sd_y, out=np.zeros_like(covariance), where=defined))


def mix(weights: Array, banks: Array) -> Array:
    """The banks' weighted sum, sum_t alpha_t X[t, :]."""
    return np.asarray((weights[..., None] * banks).sum(axis=-2))


def reweight(weights: Array, relative: Array, weighting: str = "consistency", own: Mask | None = None) -> Array:
    """Update the banks' weights once. `own` marks each bank's author and its family. alpha_t is proportional to

    consistency: max(0, pearson(X[t, :], mix)) + delta
    self_bias:   1 / max(X[t, t] - mix[t], 0.001)
    accuracy:    mix[t]
    """
    mixed = mix(weights, relative)[..., None, :]
    if weighting == "consistency":
        merit = np.maximum(0, pearson(relative, mixed)) + DELTA
    else:
        assert own is not None
        authors = own.sum(axis=-1).astype(float)
        if weighting == "self_bias":
            merit = 1 / np.maximum(ratio(((relative - mixed) * own).sum(axis=-1), authors), _MIN_BIAS)
        else:
            merit = np.maximum(ratio((mixed * own).sum(axis=-1), authors), 0)
        # A generator that did not sit the exam is taken to be like the others.
        sat = own.any(axis=-1)
        merit = np.where(sat, merit, merit[..., sat].mean(axis=-1, keepdims=True) if sat.any() else 1)
    merit = np.where(relative.any(axis=-1), merit, 0)
    return ratio(merit, merit.sum(axis=-1, keepdims=True), otherwise=1 / merit.shape[-1])


@dataclass(frozen=True)
class Consensus:
    """The banks' weights, and how the iteration that found them ended."""

    weights: Array
    rounds: int = 0
    converged: bool = True


def consensus(relative: Array, weighting: str = "consistency", own: Mask | None = None) -> Consensus:
    """Reweight from uniform until the weights move by less than epsilon in all. A bank nobody solves gets 0."""
    banks = relative.reshape(-1, *relative.shape[-2:])
    weights = np.full(banks.shape[:-1], 1 / banks.shape[1])
    active, rounds = np.arange(len(banks)), 0
    while active.size and rounds < MAX_ROUNDS:
        new = reweight(weights[active], banks[active], weighting, own)
        change = np.abs(new - weights[active]).sum(axis=-1)
        weights[active] = new
        active, rounds = active[change >= EPSILON], rounds + 1
    return Consensus(weights.reshape(relative.shape[:-1]), rounds, converged=not active.size)


def quotas(weights: Array, size: int, available: Codes) -> Codes:
    """Items to draw from each bank, by largest remainder. A bank that runs out leaves the rest to the others."""
    drawn = np.zeros_like(available)
    while (wanted := min(size, available.sum()) - drawn.sum()) > 0:
        has_more = drawn < available
        # The floor lets a bank of no weight fill in once all the others are used up.
        shares = np.where(has_more, np.maximum(weights, NO_VARIANCE), 0)
        exact = np.round(wanted * shares / shares.sum(), 9)
        whole = np.floor(exact).astype(np.int64)
        by_remainder = np.argsort(np.where(has_more, whole - exact, 1), kind="stable")
        whole[by_remainder[: wanted - whole.sum()]] += 1
        drawn = np.minimum(drawn + whole, available)
    return drawn
