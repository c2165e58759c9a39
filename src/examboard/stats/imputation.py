"""What each model would have scored on all the items, when some of its scores are missing."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from examboard.stats.arrays import Array

_PRIOR_PRECISION = 1 / 2**2
_MAX_ROUNDS = 50
_TOLERANCE = 1e-3


def imputed_means(scores: csr_array) -> Array:
    """Column means of an items-by-models matrix, with gaps filled by sigmoid(ability[m] + item_effect[i])."""
    items, models = scores.shape
    totals: Array = np.asarray(scores.sum(axis=0), dtype=float)
    if scores.nnz == items * models:
        return totals / int(items)
    row, column = np.repeat(np.arange(items), np.diff(scores.indptr)), scores.indices
    item_totals = scores.sum(axis=1)
    ability, item_effect = np.zeros(models), np.zeros(items)
    for _ in range(_MAX_ROUNDS):
        item_effect += _newton_step(expit(ability[column] + item_effect[row]), row, item_totals, item_effect)
        step = _newton_step(expit(ability[column] + item_effect[row]), column, totals, ability - ability.mean())
        ability += step + item_effect.mean()
        item_effect -= item_effect.mean()
        if np.abs(step - step.mean()).max() < _TOLERANCE:
            break
    # Rounding spares a sum over every missing cell, of which there can be 200 million.
    item_effect = item_effect.round(2)
    levels, counts = np.unique(item_effect, return_counts=True)
    everywhere = counts @ expit(ability + levels[:, None])
    where_scored = np.bincount(column, expit(ability[column] + item_effect[row]), models)
    return np.clip((totals + everywhere - where_scored) / items, 0, 1)


def _newton_step(p: Array, group: NDArray[np.integer], totals: Array, offset: Array) -> Array:
    gradient = totals - np.bincount(group, p, len(totals)) - _PRIOR_PRECISION * offset
    curvature = np.bincount(group, p * (1 - p), len(totals)) + _PRIOR_PRECISION
    return np.clip(gradient / curvature, -1, 1)


def dispersion(scores: csr_array, imputed: Array) -> float:
    """The variance of scores about their item's and model's means, as a share of the Bernoulli variance p (1 - p)."""
    counts = np.diff(scores.indptr)
    row, level = np.repeat(np.arange(len(counts)), counts), imputed[scores.indices]
    residual = scores.data - level
    residual -= (np.bincount(row, residual, len(counts)) / np.maximum(counts, 1))[row]
    bernoulli = (level * (1 - level)) @ (1 - 1 / counts[row])
    # One pseudo-observation on each side, so that scores that never vary do not look certain.
    return float(min((residual @ residual + 0.25) / (bernoulli + 0.25), 1))
