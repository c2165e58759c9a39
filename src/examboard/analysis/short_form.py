"""The few items that place a new model on a finished benchmark's scale, after tinyBenchmarks (arXiv 2402.14992)."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from examboard.analysis.score_matrix import ScoreMatrix, score_matrix
from examboard.errors import InputError
from examboard.hashing import digest
from examboard.stats.arrays import Array, Codes
from examboard.stats.imputation import imputed_means
from examboard.stats.intervals import pointwise_z, student_t
from examboard.stats.irt import ItemCurves, abilities, fit_items

MIN_MODELS = 10
_FOLDS = 5
_GRID = np.linspace(-6, 6, 241)
_PRIOR_SD = 1.5
_ABILITY_POINTS = 7


@dataclass(frozen=True)
class Placement:
    """A model's estimated mean score on the whole benchmark, with its 95% interval."""

    score: float
    low: float
    high: float


class ShortForm:
    """A subset of a benchmark, chosen from `item_id, model, score` and optionally `topic`. Ask its `items`."""

    def __init__(self, scores: pd.DataFrame, size: int = 100) -> None:
        self._matrix = matrix = score_matrix(scores).scored()
        if size < 1 or not len(matrix.items):
            raise InputError("A short form needs a size of at least 1, and at least one score.")
        self._size = min(size, len(matrix.items))
        self._form = _IrtForm.of(matrix, self._size) if len(matrix.models) >= MIN_MODELS else None
        self.warnings: list[str] = []
        if self._form is None:
            self.warnings.append(
                f"With fewer than {MIN_MODELS} models the items cannot be fitted, so the short form is a sample "
                "stratified by topic and difficulty."
            )
        self._chosen = _stratified(matrix, self._size) if self._form is None else self._form.chosen
        self.items: list[str] = list(matrix.items[self._chosen])

    def place(self, scores: "pd.Series[float]") -> Placement:
        """Estimate a model's score on the whole benchmark from its scores by item id. Missing ones are ignored."""
        given = np.asarray(scores.groupby(level=0).mean().reindex(self.items), dtype=float)
        seen = ~np.isnan(given)
        if not seen.any():
            raise InputError("The model has no score on any item of the short form.")
        if self._form is None:
            return _sample_mean(given[seen], len(self._matrix.items))
        score, error = self._form.estimate(self._chosen[seen], given[seen])
        margin = float(student_t(pointwise_z(), np.array([len(self._matrix.models)]))[0]) * error * self._inflation
        return Placement(score, max(0.0, score - margin), min(1.0, score + margin))

    @cached_property
    def _inflation(self) -> float:
        """How far to widen the intervals, by cross-validation: items chosen for these models fit a new one worse."""
        matrix, errors = self._matrix, []
        imputed = imputed_means(matrix.scores)
        folds = np.argsort(np.argsort(imputed, kind="stable")) % _FOLDS
        for fold in range(_FOLDS):
            kept = np.flatnonzero(folds != fold)
            form = _IrtForm.of(replace(matrix, models=matrix.models[kept], scores=matrix.scores[:, kept]), self._size)
            for model in np.flatnonzero(folds == fold):
                answers = matrix.scores[form.chosen][:, [model]].tocoo()
                score, error = form.estimate(form.chosen[answers.coords[0]], answers.data)
                errors.append((score - imputed[model]) / max(error, 1e-9))
        return max(1.0, math.sqrt(np.mean(np.square(errors))))


@dataclass(frozen=True)
class _IrtForm:
    """The fitted item curves, and the items chosen by them."""

    curves: ItemCurves
    chosen: Codes
    # By ability on the grid.
    expected_total: Array

    @classmethod
    def of(cls, matrix: ScoreMatrix, size: int) -> "_IrtForm":
        ability = abilities(imputed_means(matrix.scores), len(matrix.items))
        curves = fit_items(matrix.scores, ability)
        total = np.array([expit(curves.log_odds(point[None])).sum() for point in _GRID])
        return cls(curves, _most_informative(curves, ability, matrix, size), total)

    def estimate(self, items: Codes, scores: Array) -> tuple[float, float]:
        """The p-IRT score (those seen, plus the expected ones of the other items) and its standard error."""
        curves, count = self.curves[items], len(self.curves.dispersion)
        log_odds = curves.log_odds(_GRID)
        fit = (scores[:, None] * log_odds - np.logaddexp(0, log_odds)) / curves.dispersion[:, None]
        posterior = softmax(fit.sum(axis=0) - (_GRID / _PRIOR_SD) ** 2 / 2)
        by_ability = (scores.sum() + self.expected_total - expit(log_odds).sum(axis=0)) / count
        score = float(posterior @ by_ability)
        unseen = (count - len(items)) * self.curves.dispersion.mean() * score * (1 - score) / count**2
        return score, math.sqrt(posterior @ (by_ability - score) ** 2 + unseen)


def _most_informative(curves: ItemCurves, ability: Array, matrix: ScoreMatrix, size: int) -> Codes:
    """Choose items greedily: topics take turns by size, and each gives the item that most narrows the estimate."""
    information = curves.information(np.quantile(ability, np.linspace(0, 1, _ABILITY_POINTS)))
    topic = pd.factorize(pd.Series(matrix.topics), use_na_sentinel=False)[0]
    # A topic too small to be owed an item competes with the other small ones.
    is_small = np.bincount(topic) * size < len(topic)
    if is_small.sum() > 1:
        topic = np.where(is_small[topic], len(is_small), topic)
    left = [np.flatnonzero(topic == each) for each in np.unique(topic)]
    sizes, taken = np.array([len(items) for items in left]), np.zeros(len(left))
    precision, chosen = np.full(_ABILITY_POINTS, _PRIOR_SD**-2), []
    for _ in range(size):
        turn = int(np.argmax(np.where(taken < sizes, sizes / (2 * taken + 1), -1)))
        best = int(np.argmin((1 / (precision + information[left[turn]])).sum(axis=1).round(12)))
        chosen.append(left[turn][best])
        precision += information[chosen[-1]]
        taken[turn] += 1
        left[turn] = np.delete(left[turn], best)
    return np.sort(chosen)


def _stratified(matrix: ScoreMatrix, size: int) -> Codes:
    """Choose items evenly spaced in order of topic and difficulty."""
    keys = {
        "topic": pd.Series(matrix.topics).fillna(""),
        "share": (matrix.scores.sum(axis=1) / matrix.item_counts).round(9),
        "hash": [digest("short form", item_id) for item_id in matrix.items],
    }
    order = pd.DataFrame(keys).sort_values(list(keys)).index.to_numpy()
    return np.sort(order[((np.arange(size) + 0.5) * len(order) / size).astype(int)])


def _sample_mean(scores: Array, items: int) -> Placement:
    """The plain mean with Wilson's interval, narrowed by the share of the items that was asked."""
    mean, k = float(scores.mean()), pointwise_z() ** 2 * (1 - len(scores) / items) / len(scores)
    centre, margin = (mean + k / 2) / (1 + k), math.sqrt(k * mean * (1 - mean) + k**2 / 4) / (1 + k)
    return Placement(mean, max(0.0, centre - margin), min(1.0, centre + margin))
