"""Uncertainty from the choice of items."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

DRAWS = 2000
LEVEL = 0.95
_ITEMS_AT_ONCE = 1000


def smoothed_means(scores: Array, random: np.random.Generator) -> Array:
    """Column means of an items-by-cells table with NaN for gaps: first the estimate, then `DRAWS` resamples.

    The estimate is (sum + 1/2) / (n + 1), which has a finite logit. The resamples are a Bayesian bootstrap, with
    one weight an item for all cells so that comparisons stay paired. Each cell also gets half a success and half
    a failure. For scores of 0 or 1 that is the Jeffreys posterior, which stays wide where a plain bootstrap of a
    few like scores would claim certainty.
    """
    successes, failures = np.concatenate(
        [np.full((2, 1, scores.shape[1]), 0.5), random.gamma(0.5, size=(2, DRAWS, scores.shape[1]))], axis=1
    )
    for start in range(0, len(scores), _ITEMS_AT_ONCE):
        block = scores[start : start + _ITEMS_AT_ONCE]
        weights = np.vstack([np.ones(len(block)), random.exponential(size=(DRAWS, len(block)))])
        successes += weights @ np.nan_to_num(block)
        failures += weights @ np.nan_to_num(1 - block)
    means: Array = np.clip(successes / (successes + failures), 1e-9, 1 - 1e-9)
    return means


def simultaneous_margins(draws: Array) -> Array:
    """Half-widths of intervals that all hold at once (max-t), for the columns of `draws`."""
    spread = draws.std(axis=0)
    deviations = np.abs(draws - draws.mean(axis=0)) / np.where(spread > 0, spread, 1)
    margins: Array = np.quantile(deviations.max(axis=1, initial=0), LEVEL) * spread
    return margins


def interval(estimate: Array, draws: Array) -> tuple[Array, Array]:
    """Percentiles, widened to hold the estimate, which the smoothing can leave outside them near 0 or 1."""
    low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return np.minimum(low, estimate), np.maximum(high, estimate)
