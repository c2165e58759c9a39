"""What each item's right answer probably is, from who answered what. It extends Dawid and Skene (1979).

    P(rater r is right on item i) = sigmoid(skill[r] + ease[i]),    ease[i] ~ normal

Wrong answers are drawn from a Pólya urn, so a mistake once made is likely to be made again. Models share their
mistakes, and under independent errors three of them would outvote any author.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, gammaln, softmax

from examboard.stats.arrays import Array, Codes

_POINTS = np.linspace(-2.2, 2.2, 7)
_EASE, _LOG_PRIOR = 1.8 * _POINTS, -(_POINTS**2) / 2
# With many options, two wrong answers are the same one about one time in three.
_URN = 2.0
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


def fit_skills(opinions: Opinions, start: Array) -> Array:
    """Expectation-maximisation. `start` is each rater's skill at first, which also settles whom to believe."""
    skill, ballots = start.copy(), opinions.ballots()
    for _ in range(_ROUNDS):
        joint = _joint(opinions, ballots, skill)
        chance = expit(skill + _EASE[:, None])
        rated = joint.sum(axis=2).T @ opinions.say
        right = np.einsum("ic,irc->r", joint.sum(axis=1), ballots)
        gradient = right - (rated * chance).sum(axis=0) - _SKILL_PRECISION * (skill - start)
        skill += (gradient / ((rated * chance * (1 - chance)).sum(axis=0) + _SKILL_PRECISION)).clip(-1, 1)
    return skill


def posterior(opinions: Opinions, skill: Array) -> Array:
    """By item and answer."""
    chances: Array = _joint(opinions, opinions.ballots(), skill).sum(axis=1)
    return chances


def _joint(opinions: Opinions, ballots: Array, skill: Array) -> Array:
    """P(ease, right answer), by item."""
    log_odds, counts = skill + _EASE[:, None], ballots.sum(axis=1)
    each = (_URN / np.maximum(opinions.possible - 1, 1))[:, None]
    urn = gammaln(counts + each) - gammaln(each)
    wrong = urn.sum(axis=1, keepdims=True) - urn - gammaln(_URN + counts.sum(axis=1, keepdims=True) - counts)
    stands_for = (np.arange(counts.shape[1]) < opinions.coded[:, None]).astype(float)
    stands_for[:, -1] = opinions.possible - opinions.coded
    by_ease = _LOG_PRIOR - opinions.say @ np.logaddexp(0, log_odds).T
    by_answer = wrong + np.log(np.maximum(stands_for, 1e-300))
    log_joint = log_odds @ ballots + by_ease[:, :, None] + by_answer[:, None, :]
    joint: Array = softmax(log_joint, axis=(1, 2))
    return joint
