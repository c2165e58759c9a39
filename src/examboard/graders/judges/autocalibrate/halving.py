"""Finding the best of many drafts without grading every example under each: successive halving, by thirds."""

import math
from collections.abc import Sequence

import numpy as np

from examboard.graders.judges.autocalibrate.gold import Rated, stratified_order
from examboard.graders.judges.autocalibrate.scorer import CriteriaScorer
from examboard.stats.arrays import Array
from examboard.stats.correlation import spearman

# The first round takes this share of the examples, and each later one twice as many as the last.
_FIRST_SHARE = 1 / 6
_MIN_EXAMPLES = 4
_KEPT_SHARE = 1 / 3


def successive_halving(
    scorer: CriteriaScorer, step: str, drafts: Sequence[str], examples: Sequence[Rated], keep: int
) -> list[str]:
    """The best `keep` drafts. The first rounds' examples span the scale, where a few of them say most."""
    order = stratified_order(examples, "race")
    left, seen = list(drafts), max(_MIN_EXAMPLES, int(_FIRST_SHARE * len(order)))
    while len(left) > keep:
        kept = keep if seen >= len(order) else max(keep, math.ceil(_KEPT_SHARE * len(left)))
        left = best_first(scorer, step, left, order[:seen])[:kept]
        seen *= 2
    return left


def best_first(scorer: CriteriaScorer, step: str, drafts: Sequence[str], examples: Sequence[Rated]) -> list[str]:
    """Sort drafts by the objective, then by the smaller error, then by the shorter text."""
    ratings, grades = ratings_of(examples), scorer.grade(step, drafts, examples)
    sort_key = {
        draft: (-objective(given, ratings), np.nan_to_num(mean_error(given, ratings), nan=math.inf), len(draft), draft)
        for draft, given in zip(drafts, grades, strict=True)
    }
    return sorted(drafts, key=sort_key.__getitem__)


def objective(grades: Array, ratings: Array) -> float:
    """Spearman's rho, or 0 for a constant judge, with a penalty for missing grades so that dodging does not pay."""
    read = ~np.isnan(grades)
    rho = spearman(grades[read], ratings[read])
    return round(float(read.mean() * (1 + (0.0 if math.isnan(rho) else rho)) - 1), 9)


def mean_error(grades: Array, ratings: Array) -> float:
    errors = np.abs(grades - ratings)[~np.isnan(grades)]
    return round(float(errors.mean()), 9) if len(errors) else math.nan


def ratings_of(examples: Sequence[Rated]) -> Array:
    return np.array([each.rating for each in examples], dtype=float)
