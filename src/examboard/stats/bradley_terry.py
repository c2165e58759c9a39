"""Bradley-Terry with ties, style control as in Arena-Hard (arXiv 2406.11939), and two terms for each judge:

    logit P(a wins) = reliability[judge] * (strength[a] - strength[b]) + first[judge] + style @ liking

fitted by cross-entropy, a tie counting half. The reliabilities average 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from examboard.stats.arrays import Array, Codes, Mask, one_of_each, renumbered, sums
from examboard.stats.estimates import gram

# Precisions of the priors. The first keeps an unbeaten model's strength finite.
_STRENGTH, _FIRST, _RELIABILITY, _LIKING = 0.05, 0.25, 4.0, 0.25
_FIXED = 1e12
_MOST_STEPS, _TOLERANCE, _LONGEST_STEP = 100, 1e-11, 2.0


@dataclass(frozen=True)
class Contests:
    a: Codes
    b: Codes
    judge: Codes
    # One column for each feature of style. Swapping the sides flips its sign.
    style: Array


class BradleyTerry:
    """`mirrored` marks the judges who saw a pair in both orders. For the others, position cannot be told from skill."""

    def __init__(self, contests: Contests, points: Array, models: int, mirrored: Mask, *, weighs_judges: bool) -> None:
        judges, features = len(mirrored), contests.style.shape[1]
        self.strength, self.first = slice(0, models), slice(models, models + judges)
        self.extra_reliability = slice(models + judges, models + 2 * judges)
        self.liking = slice(models + 2 * judges, models + 2 * judges + features)
        self.coefficients: Array = np.zeros(self.liking.stop)
        prior = np.diag(
            np.concatenate(
                [
                    np.full(models, _STRENGTH),
                    np.where(mirrored, _FIRST, _FIXED),
                    np.full(judges, _RELIABILITY if weighs_judges else _FIXED),
                    np.full(features, _LIKING),
                ]
            )
        )
        shares = np.bincount(contests.judge, minlength=judges) / len(points)
        prior[self.extra_reliability, self.extra_reliability] += 1e3 * len(points) * np.outer(shares, shares)
        self.inverse = self._climb(*_alike(contests, points), prior)

    def chances(self, contests: Contests) -> Array:
        gap, reliability = self._gap_and_reliability(contests)
        others = self.coefficients[self.first][contests.judge] + contests.style @ self.coefficients[self.liking]
        chances: Array = expit(reliability * gap + others)
        return chances

    def slopes(self, contests: Contests, times: Array) -> sparse.csr_array:
        """The derivative of each contest's log-odds by each coefficient, times a number for the contest."""
        gap, reliability = self._gap_and_reliability(contests)
        entries = [
            (contests.a, reliability),
            (contests.b, -reliability),
            (self.first.start + contests.judge, np.ones(len(gap))),
            (self.extra_reliability.start + contests.judge, gap),
            *((np.full(len(gap), self.liking.start + n), feature) for n, feature in enumerate(contests.style.T)),
        ]
        columns = np.stack([column for column, _ in entries], axis=1, dtype=np.int32).ravel()
        values = np.stack([value * times for _, value in entries], axis=1).ravel()
        starts = np.arange(0, len(values) + 1, len(entries), dtype=np.int32)
        return sparse.csr_array((values, columns, starts), shape=(len(gap), len(self.coefficients)))

    def _gap_and_reliability(self, contests: Contests) -> tuple[Array, Array]:
        strength, extra = self.coefficients[self.strength], self.coefficients[self.extra_reliability]
        return strength[contests.a] - strength[contests.b], (1 + extra)[contests.judge]

    def _climb(self, contests: Contests, points: Array, counts: Array, prior: Array) -> Array:
        """Fisher scoring. Returns the inverse of the information."""
        for taken in range(_MOST_STEPS):
            chances = self.chances(contests)
            spread = np.sqrt(counts * np.maximum(chances * (1 - chances), 1e-12))
            slopes = self.slopes(contests, spread)
            information = gram(slopes) + prior
            gradient = slopes.T @ ((points - counts * chances) / spread) - prior @ self.coefficients
            step = np.linalg.solve(information, gradient)
            length = np.abs(step).max()
            # A product of two coefficients can swing for ever, so steps are held to a shrinking length.
            self.coefficients += step / max(1, length / (_LONGEST_STEP * 0.9**taken))
            if length < _TOLERANCE:
                break
        return np.asarray(np.linalg.inv(information), dtype=float)


def _alike(contests: Contests, points: Array) -> tuple[Contests, Array, Array]:
    """Without style, all contests of one pair before one judge are fitted as one row: their points and count."""
    if contests.style.size:
        return contests, points, np.ones(len(points))
    cell, cells = renumbered(contests.judge, contests.a, contests.b)
    row = one_of_each(cell, cells)
    merged = Contests(contests.a[row], contests.b[row], contests.judge[row], np.zeros((cells, 0)))
    return merged, sums(cell, points, cells), np.bincount(cell).astype(float)


def win_rates(strength: Array, opponents: Array) -> tuple[Array, Array]:
    """Each model's chance against a row of `opponents`, which adds up to 1, and its derivative by each strength."""
    chances = expit(strength[:, None] - strength)
    slopes = opponents * chances * (1 - chances)
    return (opponents * chances).sum(axis=1), np.diag(slopes.sum(axis=1)) - slopes


def peer_rank(win_rates: Array, judge_as_model: Codes, passes: int = 5) -> Array:
    """PRD (arXiv 2307.02762), from win rates by judge and model. A judge's weight is its lead over the weakest."""
    weights = np.ones(len(win_rates))
    for _ in range(passes):
        scores: Array = weights @ win_rates / weights.sum()
        leads = scores[judge_as_model] - scores[judge_as_model].min()
        weights = leads if leads.any() else weights
    return scores
