"""Two-parameter item response theory, as in tinyBenchmarks (arXiv 2402.14992):

    expected score[i, m] = sigmoid(discrimination[i] * ability[m] - difficulty[i])

Ability here is not latent. It is the log-odds of the model's score on all the items, less the models' mean, so each
item is one small logistic regression. Its normal prior is learnt from all the items. The fewer the models, the more
an item keeps to that prior, and with very few all items discriminate alike.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit, logit

from examboard.stats.arrays import Array

# Where the prior starts, for discrimination and difficulty. It counts for as much as `_PRIOR_ITEMS` items.
_PRIOR_MEAN, _PRIOR_VARIANCE = np.array([[1.3], [0.0]]), np.array([[1.0], [4.0]])
_PRIOR_ITEMS = 30
_LEARNING_ROUNDS, _LEARNING_ITEMS = 8, 2000
_MOST_STEPS, _TOLERANCE = 40, 1e-3
_CELLS_AT_ONCE = 200_000
_LEAST_NOISE = 0.05


@dataclass(frozen=True)
class Curves:
    discrimination: Array
    difficulty: Array
    # The variance of the item's score as a share of a coin's: 1 if it is right or wrong, less with partial credit.
    noise: Array

    def __getitem__(self, items: NDArray[np.intp] | NDArray[np.bool_]) -> "Curves":
        return Curves(self.discrimination[items], self.difficulty[items], self.noise[items])

    def log_odds(self, ability: Array) -> Array:
        """Items by abilities."""
        return self.discrimination[:, None] * ability - self.difficulty[:, None]

    def information(self, ability: Array) -> Array:
        """Fisher's, items by abilities. An item that favours weak models is given none."""
        chance = expit(self.log_odds(ability))
        information: Array = (np.maximum(self.discrimination, 0) ** 2 / self.noise)[:, None] * chance * (1 - chance)
        return information


def abilities(full: Array, items: int) -> Array:
    log_odds: Array = logit((full * items + 0.5) / (items + 1))
    return log_odds - float(log_odds.mean())


def fit_items(scores: csr_array, ability: Array) -> Curves:
    """Posterior modes for an items-by-models matrix, in which a cell that is not stored has no score."""
    noise = _noise(scores)
    stride = -(-len(noise) // _LEARNING_ITEMS)
    sample = _dense(scores[::stride], noise[::stride])
    mean, variance = _PRIOR_MEAN, _PRIOR_VARIANCE
    modes = np.repeat(mean, len(sample[0]), axis=1)
    for _ in range(_LEARNING_ROUNDS):
        modes, doubt = _climb(*sample, ability, mean, variance, modes, steps=2)
        count = modes.shape[1] + _PRIOR_ITEMS
        mean = (modes.sum(axis=1, keepdims=True) + _PRIOR_ITEMS * _PRIOR_MEAN) / count
        variance = (((modes - mean) ** 2 + doubt).sum(axis=1, keepdims=True) + _PRIOR_ITEMS * _PRIOR_VARIANCE) / count

    rows = max(_CELLS_AT_ONCE // len(ability), 1)
    fitted = []
    for start in range(0, len(noise), rows):
        block = _dense(scores[start : start + rows], noise[start : start + rows])
        first = modes[:, start : start + rows] if stride == 1 else np.repeat(mean, len(block[0]), axis=1)
        fitted.append(_climb(*block, ability, mean, variance, first, _MOST_STEPS)[0])
    discrimination, difficulty = np.hstack(fitted)
    return Curves(discrimination, difficulty, noise)


def rest_correlation(scores: csr_array, full: Array) -> Array:
    """Each item's correlation, over its models, with their scores on the other items. 0 if either does not vary."""
    counts = np.diff(scores.indptr)
    row = np.repeat(np.arange(len(counts)), counts)
    sides = (scores.data, full[scores.indices] * len(counts) - scores.data)
    own, rest = (side - (np.bincount(row, side, len(counts)) / np.maximum(counts, 1))[row] for side in sides)
    own_own, own_rest, rest_rest = (
        np.bincount(row, a * b, len(counts)) for a, b in ((own, own), (own, rest), (rest, rest))
    )
    varies = np.minimum(own_own, rest_rest) > 1e-12
    return np.where(varies, own_rest / np.sqrt(np.where(varies, own_own * rest_rest, 1)), 0)


def _noise(scores: csr_array) -> Array:
    totals = scores.sum(axis=1)
    explained = totals**2 / np.maximum(np.diff(scores.indptr), 1)
    seen, coin = scores.power(2).sum(axis=1) - explained, totals - explained
    usual = (seen.sum() + 0.25) / (coin.sum() + 0.25)
    # An item is taken to be like the others until a few models show otherwise.
    noise: Array = np.clip((seen + usual) / (coin + 1), _LEAST_NOISE, 1)
    return noise


def _dense(scores: csr_array, noise: Array) -> tuple[Array, Array]:
    """The scores, and the weight of each: 0 where there is none."""
    given = csr_array((np.ones(scores.nnz), scores.indices, scores.indptr), shape=scores.shape)
    return scores.toarray(), given.toarray() / noise[:, None]


def _climb(
    scores: Array, weights: Array, ability: Array, mean: Array, variance: Array, modes: Array, steps: int
) -> tuple[Array, Array]:
    """Newton's method for all items at once. Gives their modes and posterior variances, each 2 by items."""
    design = np.vstack([ability, -np.ones(len(ability))])
    products = np.vstack([design**2, -ability])
    modes, doubt = modes.copy(), np.empty(modes.shape)
    moving = np.arange(len(scores))
    for taken in range(steps):
        chance = expit(modes[:, moving].T @ design)
        gradient = design @ (weights * (scores - chance)).T - (modes[:, moving] - mean) / variance
        curvature = products @ (weights * chance * (1 - chance)).T
        diagonal, across = curvature[:2] + 1 / variance, curvature[2]
        determinant = diagonal.prod(axis=0) - across**2
        step = (diagonal[::-1] * gradient - across * gradient[::-1]) / determinant
        length = np.abs(step).max(axis=0)
        # A full step can overshoot for ever where the curve is flat, so steps are held to a shrinking length.
        modes[:, moving] += step / np.maximum(length / (1.5 * 0.9**taken), 1)
        doubt[:, moving] = diagonal[::-1] / determinant
        unsettled = length > _TOLERANCE
        if not unsettled.any():
            break
        moving, scores, weights = moving[unsettled], scores[unsettled], weights[unsettled]
    return modes, doubt
