"""Prediction-powered inference in its tuned form (PPI++, arXiv 2311.01453): people's mean, sharpened by a judge.

A person rates tens of answers, not thousands, so two things differ from the paper's large-sample interval. The
quantile is Student's, with a degree of freedom spent on lambda. And the residuals get one imagined rating that is
half the scale off, so that a few equal ratings never claim certainty.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from examboard.stats.arrays import Array
from examboard.stats.intervals import LEVEL

_IMAGINED_SQUARE = 0.25
_FEWEST_TO_TUNE = 5


@dataclass(frozen=True)
class Estimate:
    """Of a mean that lies between 0 and 1."""

    mean: float
    variance: float
    degrees_of_freedom: int
    # Lambda: how much say the judge has.
    weight: float = 0.0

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
        return Estimate(share * self.mean, variance, self.degrees_of_freedom, self.weight)


def ratings_alone(y: Array) -> Estimate:
    return _mean_of(y, fitted=1)


def prediction_powered(y: Array, f: Array, unrated: Array) -> Estimate:
    """`y` are n ratings of a random sample, `f` the judge's scores of those, and `unrated` its scores of N others.

    estimate = lam mean(f') + mean(y - lam f), with variance lam^2 var(f') / N + var(y - lam f) / n, and
    lam = clip(cov(y, f) / ((1 + n / N) var(all the judge's scores)), 0, 1).
    """
    n, others = len(y), len(unrated)
    spread = float(np.concatenate([f, unrated]).var(ddof=1)) if n >= _FEWEST_TO_TUNE and others > 1 else 0.0
    if spread < 1e-12:
        return ratings_alone(y)
    lam = float(np.clip(np.cov(y, f)[0, 1] / ((1 + n / others) * spread), 0, 1))
    if lam == 0:
        return ratings_alone(y)
    rectifier = _mean_of(y - lam * f, fitted=2)
    return Estimate(
        lam * float(unrated.mean()) + rectifier.mean,
        lam**2 * float(unrated.var(ddof=1)) / others + rectifier.variance,
        rectifier.degrees_of_freedom,
        lam,
    )


def _mean_of(values: Array, fitted: int) -> Estimate:
    freedom = len(values) - fitted
    squares = float(((values - values.mean()) ** 2).sum()) + _IMAGINED_SQUARE
    return Estimate(float(values.mean()), squares / max(freedom, 1) / len(values), freedom)
