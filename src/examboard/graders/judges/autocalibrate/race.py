"""Finding the best of many drafts without grading every example under each: successive halving, by thirds."""

import math
from collections.abc import Sequence

import numpy as np

from examboard.graders.judges.autocalibrate.bench import Bench
from examboard.graders.judges.autocalibrate.gold import Rated, across_the_scale
from examboard.stats.arrays import Array
from examboard.stats.correlation import spearman

# The first round takes this share of the examples, and each later one twice as many as the last.
_FIRST_SHARE = 1 / 6
_FEWEST_EXAMPLES = 4
_KEPT_SHARE = 1 / 3


def race(bench: Bench, step: str, drafts: Sequence[str], examples: Sequence[Rated], places: int) -> list[str]:
    """The best `places` drafts. The first rounds' examples span the scale, where a few of them say most."""
    order = across_the_scale(examples, "race")
    left, seen = list(drafts), max(_FEWEST_EXAMPLES, int(_FIRST_SHARE * len(order)))
    while len(left) > places:
        kept = places if seen >= len(order) else max(places, math.ceil(_KEPT_SHARE * len(left)))
        left = best_first(bench, step, left, order[:seen])[:kept]
        seen *= 2
    return left


def best_first(bench: Bench, step: str, drafts: Sequence[str], examples: Sequence[Rated]) -> list[str]:
    """By merit, then by the smaller error, then by the shorter text."""
    ratings, grades = ratings_of(examples), bench.grade(step, drafts, examples)
    standing = {
        draft: (-merit(given, ratings), np.nan_to_num(mean_error(given, ratings), nan=math.inf), len(draft), draft)
        for draft, given in zip(drafts, grades, strict=True)
    }
    return sorted(drafts, key=standing.__getitem__)


def merit(grades: Array, ratings: Array) -> float:
    """Spearman's rho, where a constant judge has 0. Each missing grade costs, or dodging hard answers would pay."""
    read = ~np.isnan(grades)
    rho = spearman(grades[read], ratings[read])
    return round(float(read.mean() * (1 + (0.0 if math.isnan(rho) else rho)) - 1), 9)


def mean_error(grades: Array, ratings: Array) -> float:
    errors = np.abs(grades - ratings)[~np.isnan(grades)]
    return round(float(errors.mean()), 9) if len(errors) else math.nan


def ratings_of(examples: Sequence[Rated]) -> Array:
    return np.array([each.rating for each in examples], dtype=float)
