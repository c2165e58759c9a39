"""What each item's right answer probably is, from who answered what. It extends Dawid and Skene (1979).

    P(rater r is right on item i) = sigmoid(skill[r] + item_effect[i]),    item_effect[i] ~ normal

Wrong answers are drawn from a Pólya urn, so a mistake once made is likely to be made again. Models share their
mistakes, and under independent errors three of them would outvote any author. How far they share them is chosen by
likelihood.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, gammaln, logsumexp, softmax

from examboard.stats.arrays import Array, Codes

_POINTS = np.linspace(-2.2, 2.2, 7)
_LOG_PRIOR = -(_POINTS**2) / 2
# The spread of item effects and the urn's size, from mistakes shared as on MMLU-Pro to nearly independent ones. In an
# urn of 2, two wrong answers are the same one about one time in three.
_ERROR_MODELS = ((1.8, 2.0), (1.0, 8.0), (0.3, 50.0))
_ROUNDS = 12
_SKILL_PRECISION = 0.1


@dataclass(frozen=True)
class Annotations:
    """Each rater's answer to each item, and its weight. Answers are coded from 0 within an item."""

    answer: Codes
    weight: Array
    # By item: how many answers are possible, and how many have a code.
    possible: Array
    distinct: Codes

    def __getitem__(self, items: slice) -> "Annotations":
        return Annotations(self.answer[items], self.weight[items], self.possible[items], self.distinct[items])

    def votes(self) -> Array:
        """Weighted one-hot answers, by item, rater and answer. The last stands for all that nobody gave."""
        return np.asarray((self.answer[:, :, None] == np.arange(self.distinct.max() + 1)) * self.weight[:, :, None])


@dataclass(frozen=True)
class Raters:
    """The fitted model: each rater's skill, the grid of item effects, and the urn's size."""

    skill: Array
    item_effect: Array
    urn: float


def fit_raters(annotations: Annotations, start: Array) -> Raters:
    """Fit the skills under each error model, and keep the likeliest. The `start` skills settle whom to believe."""
    votes = annotations.votes()
    fits = [_fit_skills(annotations, votes, Raters(start, spread * _POINTS, urn)) for spread, urn in _ERROR_MODELS]
    return max(fits, key=lambda raters: logsumexp(_log_joint(annotations, votes, raters), axis=(1, 2)).sum())


def posterior(annotations: Annotations, raters: Raters) -> Array:
    """The probability that each answer is the right one, by item and answer."""
    return np.asarray(softmax(_log_joint(annotations, annotations.votes(), raters), axis=(1, 2)).sum(axis=1))


def _fit_skills(annotations: Annotations, votes: Array, start: Raters) -> Raters:
    """Fit the skills by expectation-maximisation."""
    raters = start
    for _ in range(_ROUNDS):
        joint = softmax(_log_joint(annotations, votes, raters), axis=(1, 2))
        p = expit(raters.skill + raters.item_effect[:, None])
        rated = joint.sum(axis=2).T @ annotations.weight
        right = np.einsum("ic,irc->r", joint.sum(axis=1), votes)
        gradient = right - (rated * p).sum(axis=0) - _SKILL_PRECISION * (raters.skill - start.skill)
        step = gradient / ((rated * p * (1 - p)).sum(axis=0) + _SKILL_PRECISION)
        raters = replace(raters, skill=raters.skill + step.clip(-1, 1))
    return raters


def _log_joint(annotations: Annotations, votes: Array, raters: Raters) -> Array:
    """log P(item effect, right answer, annotations), by item, up to a constant."""
    log_odds, counts = raters.skill + raters.item_effect[:, None], votes.sum(axis=1)
    each = (raters.urn / np.maximum(annotations.possible - 1, 1))[:, None]
    urn = gammaln(counts + each) - gammaln(each)
    drawn = gammaln(raters.urn + counts.sum(axis=1, keepdims=True) - counts) - gammaln(raters.urn)
    wrong = urn.sum(axis=1, keepdims=True) - urn - drawn
    multiplicity = (np.arange(counts.shape[1]) < annotations.distinct[:, None]).astype(float)
    multiplicity[:, -1] = annotations.possible - annotations.distinct
    by_item_effect = _LOG_PRIOR - annotations.weight @ np.logaddexp(0, log_odds).T
    by_answer = wrong + np.log(np.maximum(multiplicity, 1e-300))
    return np.asarray(log_odds @ votes + by_item_effect[:, :, None] + by_answer[:, None, :])
