"""What each model would have scored on all the items, when some of its scores are missing."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from examboard.stats.arrays import Array

_PRIOR_PRECISION = 1 / 2**2
_MOST_ROUNDS = 50
_TOLERANCE = 1e-3


def full_scores(scores: csr_array) -> Array:
    """Column means of an items-by-models matrix. Gaps are filled by P = sigmoid(ability[m] + ease[i])."""
    items, models = scores.shape
    totals: Array = np.asarray(scores.sum(axis=0), dtype=float)
    if scores.nnz == items * models:
        return totals / int(items)
    row, column = np.repeat(np.arange(items), np.diff(scores.indptr)), scores.indices
    item_totals = scores.sum(axis=1)
    ability, ease = np.zeros(models), np.zeros(items)
    for _ in range(_MOST_ROUNDS):
        ease += _newton_step(expit(ability[column] + ease[row]), row, item_totals, ease)
        step = _newton_step(expit(ability[column] + ease[row]), column, totals, ability - ability.mean())
        ability += step + ease.mean()
        ease -= ease.mean()
        if np.abs(step - step.mean()).max() < _TOLERANCE:
            break
    # Rounding spares a sum over every missing cell, of which there can be 200 million.
    ease = ease.round(2)
    levels, counts = np.unique(ease, return_counts=True)
    everywhere = counts @ expit(ability + levels[:, None])
    where_scored = np.bincount(column, expit(ability[column] + ease[row]), models)
    completed: Array = np.clip((totals + everywhere - where_scored) / items, 0, 1)
    return completed


def _newton_step(chance: Array, group: NDArray[np.integer], totals: Array, offset: Array) -> Array:
    gradient = totals - np.bincount(group, chance, len(totals)) - _PRIOR_PRECISION * offset
    curvature = np.bincount(group, chance * (1 - chance), len(totals)) + _PRIOR_PRECISION
    step: Array = np.clip(gradient / curvature, -1, 1)
    return step


def dispersion(scores: csr_array, full: Array) -> float:
    """The variance of a score about its item's and its model's level, as a share of a coin's at the model's level."""
    counts = np.diff(scores.indptr)
    row, level = np.repeat(np.arange(len(counts)), counts), full[scores.indices]
    residual = scores.data - level
    residual -= (np.bincount(row, residual, len(counts)) / np.maximum(counts, 1))[row]
    coin = (level * (1 - level)) @ (1 - 1 / counts[row])
    # One coin's worth on each side, so that scores that never vary do not look certain.
    return float(min((residual @ residual + 0.25) / (coin + 0.25), 1))
