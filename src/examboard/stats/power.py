"""How small a difference an exam can show (Miller, Adding Error Bars to Evals, arXiv 2411.00640)."""

import math

import numpy as np
from scipy.special import ndtri

from examboard.stats.arrays import Array

POWER, _ALPHA = 0.8, 0.05
# Two models that disagree on three items in ten, counted as a few items' worth of evidence.
_USUAL_VARIANCE, _PRIOR_ITEMS = 0.3, 4


def paired_variance(scores: Array) -> float:
    """The variance of two models' difference on an item, averaged over pairs, from an items-by-models table."""
    complete = scores[~np.isnan(scores).any(axis=1)]
    items, models = complete.shape
    if items < 2 or models < 2:
        return _USUAL_VARIANCE
    residuals = complete - complete.mean(axis=0) - complete.mean(axis=1, keepdims=True) + complete.mean()
    squares = 2 * float((residuals**2).sum()) / (models - 1)
    return float((squares + _PRIOR_ITEMS * _USUAL_VARIANCE) / (items - 1 + _PRIOR_ITEMS))


def minimum_detectable_effect(variance: float, items: int, models: int) -> float:
    """The minimum detectable effect, (z_{a/2} + z_b) sqrt(var / n), with the level a shared among all pairs."""
    pairs = max(1, math.comb(models, 2))
    return float(ndtri(1 - _ALPHA / (2 * pairs)) + ndtri(POWER)) * math.sqrt(variance / max(1, items))
