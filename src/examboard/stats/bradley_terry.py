"""Bradley-Terry with ties, style control as in Arena-Hard (arXiv 2406.11939), and two terms for each judge:

    logit P(a wins) = reliability[judge] * (strength[a] - strength[b]) + position[judge] + style @ style_effect

fitted by cross-entropy, a tie counting half. The reliabilities average 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from examboard.stats.arrays import Array, Codes, Mask, group_codes, representatives, sums
from examboard.stats.estimates import gram

# Precisions of the normal priors. The first keeps an unbeaten model's strength finite.
_STRENGTH, _POSITION, _RELIABILITY, _STYLE = 0.05, 0.25, 4.0, 0.25
_FIXED = 1e12
_MAX_STEPS, _TOLERANCE, _MAX_STEP_LENGTH = 100, 1e-11, 2.0


@dataclass(frozen=True)
class Pairs:
    """The comparisons: who met whom before which judge, with `a` shown first."""

    a: Codes
    b: Codes
    judge: Codes
    # One column for each feature of style. Swapping the sides flips its sign.
    style: Array


class BradleyTerry:
    """The fitted model. Only judges who saw a pair in both orders get a position effect: else it mimics strength."""

    def __init__(self, pairs: Pairs, points: Array, models: int, saw_both_orders: Mask, fits_reliability: bool) -> None:
        judges, features = len(saw_both_orders), pairs.style.shape[1]
        self.strength, self.position = slice(0, models), slice(models, models + judges)
        self.extra_reliability = slice(models + judges, models + 2 * judges)
        self.style_effect = slice(models + 2 * judges, models + 2 * judges + features)
        self.coefficients: Array = np.zeros(self.style_effect.stop)
        precisions = [
            np.full(models, _STRENGTH),
            np.where(saw_both_orders, _POSITION, _FIXED),
            np.full(judges, _RELIABILITY if fits_reliability else _FIXED),
            np.full(features, _STYLE),
        ]
        prior = np.diag(np.concatenate(precisions))
        shares = np.bincount(pairs.judge, minlength=judges) / len(points)
        prior[self.extra_reliability, self.extra_reliability] += 1e3 * len(points) * np.outer(shares, shares)
        self.inverse = self._fisher_scoring(*_aggregated(pairs, points), prior)

    def predict(self, pairs: Pairs) -> Array:
        """The probability that `a` wins each comparison."""
        gap, reliability = self._gap_and_reliability(pairs)
        others = self.coefficients[self.position][pairs.judge] + pairs.style @ self.coefficients[self.style_effect]
        return expit(reliability * gap + others)

    def jacobian(self, pairs: Pairs, times: Array) -> sparse.csr_array:
        """The derivative of each comparison's log-odds by each coefficient, with its row multiplied by `times`."""
        gap, reliability = self._gap_and_reliability(pairs)
        entries = [
            (pairs.a, reliability),
            (pairs.b, -reliability),
            (self.position.start + pairs.judge, np.ones(len(gap))),
            (self.extra_reliability.start + pairs.judge, gap),
        ]
        for n, feature in enumerate(pairs.style.T):
            entries.append((np.full(len(gap), self.style_effect.start + n), feature))
        columns = np.stack([column for column, _ in entries], axis=1, dtype=np.int32).ravel()
        values = np.stack([value * times for _, value in entries], axis=1).ravel()
        starts = np.arange(0, len(values) + 1, len(entries), dtype=np.int32)
        return sparse.csr_array((values, columns, starts), shape=(len(gap), len(self.coefficients)))

    def _gap_and_reliability(self, pairs: Pairs) -> tuple[Array, Array]:
        strength, extra = self.coefficients[self.strength], self.coefficients[self.extra_reliability]
        return strength[pairs.a] - strength[pairs.b], (1 + extra)[pairs.judge]

    def _fisher_scoring(self, pairs: Pairs, points: Array, counts: Array, prior: Array) -> Array:
        """Fit the coefficients in place, and return the inverse of the information."""
        for taken in range(_MAX_STEPS):
            p = self.predict(pairs)
            spread = np.sqrt(counts * np.maximum(p * (1 - p), 1e-12))
            jacobian = self.jacobian(pairs, spread)
            information = gram(jacobian) + prior
            gradient = jacobian.T @ ((points - counts * p) / spread) - prior @ self.coefficients
            step = np.linalg.solve(information, gradient)
            length = np.abs(step).max()
            # A product of two coefficients can oscillate for ever, so steps are held to a shrinking length.
            self.coefficients += step / max(1, length / (_MAX_STEP_LENGTH * 0.9**taken))
            if length < _TOLERANCE:
                break
        return np.asarray(np.linalg.inv(information), dtype=float)


def _aggregated(pairs: Pairs, points: Array) -> tuple[Pairs, Array, Array]:
    """Merge the comparisons of one pair before one judge, unless they have style. Returns points and counts too."""
    if pairs.style.size:
        return pairs, points, np.ones(len(points))
    cell, cells = group_codes(pairs.judge, pairs.a, pairs.b)
    row = representatives(cell, cells)
    merged = Pairs(pairs.a[row], pairs.b[row], pairs.judge[row], np.zeros((cells, 0)))
    return merged, sums(cell, points, cells), np.bincount(cell).astype(float)


def win_rates(strength: Array, opponents: Array) -> tuple[Array, Array]:
    """Each model's chance against a row of `opponents`, which adds up to 1, and its derivative by each strength."""
    p = expit(strength[:, None] - strength)
    jacobian = opponents * p * (1 - p)
    return (opponents * p).sum(axis=1), np.diag(jacobian.sum(axis=1)) - jacobian


def peer_rank(win_rates: Array, judge_as_model: Codes, passes: int = 5) -> Array:
    """PRD's scores (arXiv 2307.02762) from win rates by judge and model. A judge weighs its lead over the weakest."""
    weights = np.ones(len(win_rates))
    for _ in range(passes):
        scores: Array = weights @ win_rates / weights.sum()
        leads = scores[judge_as_model] - scores[judge_as_model].min()
        weights = leads if leads.any() else weights
    return scores
