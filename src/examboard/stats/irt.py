"""Two-parameter item response theory, as in tinyBenchmarks (arXiv 2402.14992):

    expected score[i, m] = sigmoid(discrimination[i] * ability[m] - difficulty[i])

Ability here is not latent. It is the log-odds of the model's score on all the items, less the models' mean, so each
item is one small logistic regression. Its normal prior is learnt from all the items. The fewer the models, the more
an item keeps to that prior, and with very few all items discriminate alike.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from examboard.stats.arrays import Array, Codes, sums

# Where the prior starts, for discrimination and difficulty. It counts for as much as `_PRIOR_ITEMS` items.
_PRIOR_MEAN, _PRIOR_VARIANCE = np.array([[1.3], [0.0]]), np.array([[1.0], [4.0]])
_PRIOR_ITEMS = 30
_LEARNING_ROUNDS, _LEARNING_ITEMS = 8, 2000
_MAX_STEPS, _TOLERANCE = 40, 1e-3
_CELLS_PER_BLOCK = 200_000
_MIN_DISPERSION = 0.05


@dataclass(frozen=True)
class ItemCurves:
    """The fitted parameters of each item."""

    discrimination: Array
    difficulty: Array
    # The variance of the item's score as a share of p (1 - p): 1 if it is right or wrong, less with partial credit.
    dispersion: Array

    def __getitem__(self, items: Codes) -> "ItemCurves":
        return ItemCurves(self.discrimination[items], self.difficulty[items], self.dispersion[items])

    def log_odds(self, ability: Array) -> Array:
        """The log-odds of a right answer, by item and ability."""
        return self.discrimination[:, None] * ability - self.difficulty[:, None]

    def information(self, ability: Array) -> Array:
        """Fisher information, by item and ability. An item that favours weak models is given none."""
        p = expit(self.log_odds(ability))
        return np.asarray((np.maximum(self.discrimination, 0) ** 2 / self.dispersion)[:, None] * p * (1 - p))


def abilities(imputed: Array, items: int) -> Array:
    """Each model's centred log-odds, from its mean score on all the items."""
    log_odds: Array = logit((imputed * items + 0.5) / (items + 1))
    return log_odds - float(log_odds.mean())


def fit_items(scores: csr_array, ability: Array) -> ItemCurves:
    """Fit every item's curve to an items-by-models matrix, in which a cell that is not stored has no score."""
    dispersion = _dispersions(scores)
    stride = math.ceil(len(dispersion) / _LEARNING_ITEMS)
    sample = _dense(scores[::stride], dispersion[::stride])
    mean, variance = _PRIOR_MEAN, _PRIOR_VARIANCE
    modes = np.repeat(mean, len(sample[0]), axis=1)
    for _ in range(_LEARNING_ROUNDS):
        modes, posterior_variance = _newton(*sample, ability, mean, variance, modes, steps=2)
        count = modes.shape[1] + _PRIOR_ITEMS
        mean = (modes.sum(axis=1, keepdims=True) + _PRIOR_ITEMS * _PRIOR_MEAN) / count
        squares = ((modes - mean) ** 2 + posterior_variance).sum(axis=1, keepdims=True)
        variance = (squares + _PRIOR_ITEMS * _PRIOR_VARIANCE) / count

    rows = max(_CELLS_PER_BLOCK // len(ability), 1)
    fitted = []
    for start in range(0, len(dispersion), rows):
        block = _dense(scores[start : start + rows], dispersion[start : start + rows])
        first = modes[:, start : start + rows] if stride == 1 else np.repeat(mean, len(block[0]), axis=1)
        fitted.append(_newton(*block, ability, mean, variance, first, _MAX_STEPS)[0])
    discrimination, difficulty = np.hstack(fitted)
    return ItemCurves(discrimination, difficulty, dispersion)


def rest_correlation(scores: csr_array, imputed: Array) -> Array:
    """Each item's correlation, over its models, with their scores on the other items. 0 if either does not vary."""
    counts = np.diff(scores.indptr)
    row = np.repeat(np.arange(len(counts)), counts)
    sides = (scores.data, imputed[scores.indices] * len(counts) - scores.data)
    own, rest = (side - (np.bincount(row, side, len(counts)) / np.maximum(counts, 1))[row] for side in sides)
    own_own, own_rest, rest_rest = (sums(row, product, len(counts)) for product in (own * own, own * rest, rest * rest))
    varies = np.minimum(own_own, rest_rest) > 1e-12
    return np.where(varies, own_rest / np.sqrt(np.where(varies, own_own * rest_rest, 1)), 0)


def _dispersions(scores: csr_array) -> Array:
    totals = scores.sum(axis=1)
    explained = totals**2 / np.maximum(np.diff(scores.indptr), 1)
    seen, bernoulli = scores.power(2).sum(axis=1) - explained, totals - explained
    usual = (seen.sum() + 0.25) / (bernoulli.sum() + 0.25)
    # An item is taken to be like the others until a few models show otherwise.
    return np.asarray(np.clip((seen + usual) / (bernoulli + 1), _MIN_DISPERSION, 1))


def _dense(scores: csr_array, dispersion: Array) -> tuple[Array, Array]:
    """The scores, and the weight of each: 0 where there is none."""
    given = csr_array((np.ones(scores.nnz), scores.indices, scores.indptr), shape=scores.shape)
    return scores.toarray(), given.toarray() / dispersion[:, None]


def _newton(
    scores: Array, weights: Array, ability: Array, mean: Array, variance: Array, modes: Array, steps: int
) -> tuple[Array, Array]:
    """Newton's method for all items at once. Gives their modes and posterior variances, each 2 by items."""
    design = np.vstack([ability, -np.ones(len(ability))])
    products = np.vstack([design**2, -ability])
    modes, posterior_variance = modes.copy(), np.empty(modes.shape)
    active = np.arange(len(scores))
    for taken in range(steps):
        p = expit(modes[:, active].T @ design)
        gradient = design @ (weights * (scores - p)).T - (modes[:, active] - mean) / variance
        curvature = products @ (weights * p * (1 - p)).T
        diagonal, across = curvature[:2] + 1 / variance, curvature[2]
        determinant = diagonal.prod(axis=0) - across**2
        step = (diagonal[::-1] * gradient - across * gradient[::-1]) / determinant
        length = np.abs(step).max(axis=0)
        # A imputed step can overshoot for ever where the curve is flat, so steps are held to a shrinking length.
        modes[:, active] += step / np.maximum(length / (1.5 * 0.9**taken), 1)
        posterior_variance[:, active] = diagonal[::-1] / determinant
        unsettled = length > _TOLERANCE
        if not unsettled.any():
            break
        active, scores, weights = active[unsettled], scores[unsettled], weights[unsettled]
    return modes, posterior_variance
