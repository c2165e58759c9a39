"""What each item's right answer probably is, from who answered what. It extends Dawid and Skene (1979).

    P(rater r is right on item i) = sigmoid(skill[r] + ease[i]),    ease[i] ~ normal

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
# The spread of ease and the urn's size, from mistakes shared as on MMLU-Pro to nearly independent ones. In an urn of 2,
# two wrong answers are the same one about one time in three.
_WAYS_TO_ERR = ((1.8, 2.0), (1.0, 8.0), (0.3, 50.0))
_ROUNDS = 12
_SKILL_PRECISION = 0.1


@dataclass(frozen=True)
class Opinions:
    """By item and rater: an answer's code and how much say it has. Codes count from 0 within an item."""

    answer: Codes
    say: Array
    # By item: how many answers are possible, and how many have a code.
    possible: Array
    coded: Codes

    def __getitem__(self, items: slice) -> "Opinions":
        return Opinions(self.answer[items], self.say[items], self.possible[items], self.coded[items])

    def ballots(self) -> Array:
        """By item, rater and answer. The last answer stands for all those that nobody gave."""
        ballots: Array = (self.answer[:, :, None] == np.arange(self.coded.max() + 1)) * self.say[:, :, None]
        return ballots


@dataclass(frozen=True)
class Raters:
    skill: Array
    ease: Array
    urn: float


def fit_raters(opinions: Opinions, start: Array) -> Raters:
    """`start` is each rater's skill at first, which also settles whom to believe."""
    ballots = opinions.ballots()
    fits = [_with_skills(opinions, ballots, Raters(start, spread * _POINTS, urn)) for spread, urn in _WAYS_TO_ERR]
    return max(fits, key=lambda raters: logsumexp(_log_joint(opinions, ballots, raters), axis=(1, 2)).sum())


def posterior(opinions: Opinions, raters: Raters) -> Array:
    """By item and answer."""
    chances: Array = softmax(_log_joint(opinions, opinions.ballots(), raters), axis=(1, 2)).sum(axis=1)
    return chances


def _with_skills(opinions: Opinions, ballots: Array, start: Raters) -> Raters:
    """Expectation-maximisation."""
    raters = start
    for _ in range(_ROUNDS):
        joint = softmax(_log_joint(opinions, ballots, raters), axis=(1, 2))
        chance = expit(raters.skill + raters.ease[:, None])
        rated = joint.sum(axis=2).T @ opinions.say
        right = np.einsum("ic,irc->r", joint.sum(axis=1), ballots)
        gradient = right - (rated * chance).sum(axis=0) - _SKILL_PRECISION * (raters.skill - start.skill)
        step = gradient / ((rated * chance * (1 - chance)).sum(axis=0) + _SKILL_PRECISION)
        raters = replace(raters, skill=raters.skill + step.clip(-1, 1))
    return raters


def _log_joint(opinions: Opinions, ballots: Array, raters: Raters) -> Array:
    """log P(ease, right answer, opinions), by item, up to a constant."""
    log_odds, counts = raters.skill + raters.ease[:, None], ballots.sum(axis=1)
    each = (raters.urn / np.maximum(opinions.possible - 1, 1))[:, None]
    urn = gammaln(counts + each) - gammaln(each)
    drawn = gammaln(raters.urn + counts.sum(axis=1, keepdims=True) - counts) - gammaln(raters.urn)
    wrong = urn.sum(axis=1, keepdims=True) - urn - drawn
    stands_for = (np.arange(counts.shape[1]) < opinions.coded[:, None]).astype(float)
    stands_for[:, -1] = opinions.possible - opinions.coded
    by_ease = _LOG_PRIOR - opinions.say @ np.logaddexp(0, log_odds).T
    by_answer = wrong + np.log(np.maximum(stands_for, 1e-300))
    log_joint: Array = log_odds @ ballots + by_ease[:, :, None] + by_answer[:, None, :]
    return log_joint
