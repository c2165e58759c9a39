"""Prediction-powered inference in its tuned form (PPI++, arXiv 2311.01453): a mean rating, aided by a judge.

A person rates tens of answers, not thousands, so two things differ from the paper's large-sample interval. The
quantile is Student's, with a degree of freedom spent on lambda. And the residuals get one pseudo-rating that is
half the scale off, so that a few equal ratings never claim certainty.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from examboard.stats.arrays import Array
from examboard.stats.intervals import LEVEL

_PRIOR_SQUARE = 0.25
_MIN_TO_TUNE = 5


@dataclass(frozen=True)
class Estimate:
    """An estimate of a mean that lies between 0 and 1."""

    mean: float
    variance: float
    degrees_of_freedom: int

    def bounded(self) -> tuple[float, float, float]:
        """The mean, then the ends of its interval."""
        mean = min(1.0, max(0.0, self.mean))
        if self.degrees_of_freedom < 1:
            return mean, 0.0, 1.0
        margin = float(stdtrit(self.degrees_of_freedom, (1 + LEVEL) / 2)) * math.sqrt(self.variance)
        return mean, max(0.0, mean - margin), min(1.0, mean + margin)

    def among_zeros(self, others: int, zeros: int) -> "Estimate":
        """The mean over all answers, when this one is over `others` and the rest are known to score 0."""
        share = others / (others + zeros)
        variance = share**2 * self.variance + self.mean**2 * share * (1 - share) / (others + zeros)
        return Estimate(share * self.mean, variance, self.degrees_of_freedom)


def ratings_alone(y: Array) -> Estimate:
    return _mean_of(y, fitted=1)


def prediction_powered(y: Array, f: Array, unrated: Array) -> Estimate:
    """Estimate the mean rating from n random ratings `y`, the judge's scores `f` of those, and of N `unrated` others.

    estimate = lam mean(f') + mean(y - lam f), with variance lam^2 var(f') / N + var(y - lam f) / n, and
    lam = clip(cov(y, f) / ((1 + n / N) var(all the judge's scores)), 0, 1).
    """
    n, others = len(y), len(unrated)
    spread = float(np.concatenate([f, unrated]).var(ddof=1)) if n >= _MIN_TO_TUNE and others > 1 else 0.0
    if spread < 1e-12:
        return ratings_alone(y)
    lam = float(np.clip(np.cov(y, f)[0, 1] / ((1 + n / others) * spread), 0, 1))
    if lam == 0:
        return ratings_alone(y)
    rectifier = _mean_of(y - lam * f, fitted=2)
    variance = lam**2 * float(unrated.var(ddof=1)) / others + rectifier.variance
    return Estimate(lam * float(unrated.mean()) + rectifier.mean, variance, rectifier.degrees_of_freedom)


def _mean_of(values: Array, fitted: int) -> Estimate:
    freedom = len(values) - fitted
    squares = float(((values - values.mean()) ** 2).sum()) + _PRIOR_SQUARE
    return Estimate(float(values.mean()), squares / max(freedom, 1) / len(values), freedom)
