"""The few items that place a new model on a finished benchmark's scale, after tinyBenchmarks (arXiv 2402.14992)."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from examboard.analysis.score_sheet import ScoreSheet, score_sheet
from examboard.errors import InputError
from examboard.hashing import digest
from examboard.stats.arrays import Array, Codes
from examboard.stats.completion import full_scores
from examboard.stats.intervals import one_at_a_time, student
from examboard.stats.irt import Curves, abilities, fit_items

FEWEST_MODELS = 10
_FOLDS = 5
_GRID = np.linspace(-6, 6, 241)
_PRIOR_SPREAD = 1.5
_ABILITY_POINTS = 7


@dataclass(frozen=True)
class Placement:
    """A model's estimated mean score on the whole benchmark, with its 95% interval."""

    score: float
    low: float
    high: float


class ShortForm:
    """`items` are the ids to ask. From scores with `item_id, model, score` and optionally `topic`."""

    def __init__(self, scores: pd.DataFrame, size: int = 100) -> None:
        self._sheet = sheet = score_sheet(scores).scored()
        if size < 1 or not len(sheet.items):
            raise InputError("A short form needs a size of at least 1, and at least one score.")
        self._size = min(size, len(sheet.items))
        self._form = _Fitted.of(sheet, self._size) if len(sheet.models) >= FEWEST_MODELS else None
        self.warnings: list[str] = []
        if self._form is None:
            self.warnings.append(
                f"With fewer than {FEWEST_MODELS} models the items cannot be fitted, so the short form is a sample "
                "stratified by topic and difficulty."
            )
        self._chosen = _stratified(sheet, self._size) if self._form is None else self._form.chosen
        self.items: list[str] = list(sheet.items[self._chosen])
        self._widening: float | None = None

    def place(self, scores: "pd.Series[float]") -> Placement:
        """From one model's scores, indexed by item id. A missing score is passed over."""
        given = np.asarray(scores.groupby(level=0).mean().reindex(self.items), dtype=float)
        seen = ~np.isnan(given)
        if not seen.any():
            raise InputError("The model has no score on any item of the short form.")
        if self._form is None:
            return _sample_mean(given[seen], len(self._sheet.items))
        score, error = self._form.estimate(self._chosen[seen], given[seen])
        margin = float(student(one_at_a_time(), np.array([len(self._sheet.models)]))[0]) * error * self._widened()
        return Placement(score, max(0.0, score - margin), min(1.0, score + margin))

    def _widened(self) -> float:
        """Items are chosen for fitting these models, and fit a new one worse. Leaving models out shows how much."""
        if self._widening is None:
            sheet, misses = self._sheet, []
            full = full_scores(sheet.scores)
            fold = np.argsort(np.argsort(full, kind="stable")) % _FOLDS
            for left_out in (fold == each for each in range(_FOLDS)):
                kept = np.flatnonzero(~left_out)
                form = _Fitted.of(replace(sheet, models=sheet.models[kept], scores=sheet.scores[:, kept]), self._size)
                for model in np.flatnonzero(left_out):
                    answers = sheet.scores[form.chosen][:, [model]].tocoo()
                    score, error = form.estimate(form.chosen[answers.coords[0]], answers.data)
                    misses.append((score - full[model]) / max(error, 1e-9))
            self._widening = max(1.0, math.sqrt(np.mean(np.square(misses))))
        return self._widening


@dataclass(frozen=True)
class _Fitted:
    curves: Curves
    chosen: Codes
    # By ability on the grid.
    expected_total: Array

    @classmethod
    def of(cls, sheet: ScoreSheet, size: int) -> "_Fitted":
        ability = abilities(full_scores(sheet.scores), len(sheet.items))
        curves = fit_items(sheet.scores, ability)
        total = np.array([expit(curves.log_odds(point[None])).sum() for point in _GRID])
        return cls(curves, _most_informative(curves, ability, sheet, size), total)

    def estimate(self, items: Codes, scores: Array) -> tuple[float, float]:
        """p-IRT: the scores seen, plus the expected ones of the other items. Also its standard error."""
        curves, count = self.curves[items], len(self.curves.noise)
        log_odds = curves.log_odds(_GRID)
        fit = (scores[:, None] * log_odds - np.logaddexp(0, log_odds)) / curves.noise[:, None]
        belief = softmax(fit.sum(axis=0) - (_GRID / _PRIOR_SPREAD) ** 2 / 2)
        by_ability = (scores.sum() + self.expected_total - expit(log_odds).sum(axis=0)) / count
        score = float(belief @ by_ability)
        unseen = (count - len(items)) * self.curves.noise.mean() * score * (1 - score) / count**2
        return score, math.sqrt(belief @ (by_ability - score) ** 2 + unseen)


def _most_informative(curves: Curves, ability: Array, sheet: ScoreSheet, size: int) -> Codes:
    """Topics take turns by their size. Each gives the item that most narrows the estimate across the abilities."""
    information = curves.information(np.quantile(ability, np.linspace(0, 1, _ABILITY_POINTS)))
    topic = pd.factorize(pd.Series(sheet.topics), use_na_sentinel=False)[0]
    left = [np.flatnonzero(topic == each) for each in range(topic.max() + 1)]
    sizes, taken = np.bincount(topic), np.zeros(len(left))
    # A topic too small to be owed an item competes with the other small ones.
    small = sizes * size < len(topic)
    if small.sum() > 1:
        left = [
            *(items for items, is_small in zip(left, small, strict=True) if not is_small),
            np.flatnonzero(small[topic]),
        ]
        sizes, taken = np.array([len(items) for items in left]), np.zeros(len(left))
    so_far, chosen = np.full(_ABILITY_POINTS, _PRIOR_SPREAD**-2), []
    for _ in range(size):
        turn = int(np.argmax(np.where(taken < sizes, sizes / (2 * taken + 1), -1)))
        best = int(np.argmin((1 / (so_far + information[left[turn]])).sum(axis=1).round(12)))
        chosen.append(left[turn][best])
        so_far, taken[turn], left[turn] = so_far + information[chosen[-1]], taken[turn] + 1, np.delete(left[turn], best)
    return np.sort(chosen)


def _stratified(sheet: ScoreSheet, size: int) -> Codes:
    """Evenly spaced through the items in order of topic and difficulty."""
    keys = {
        "topic": pd.Series(sheet.topics).fillna(""),
        "share": (sheet.scores.sum(axis=1) / sheet.item_counts).round(9),
        "lot": [digest("short form", item_id) for item_id in sheet.items],
    }
    order = pd.DataFrame(keys).sort_values(list(keys)).index.to_numpy()
    return np.sort(order[((np.arange(size) + 0.5) * len(order) / size).astype(int)])


def _sample_mean(scores: Array, items: int) -> Placement:
    """Wilson's interval, narrowed by the share of the items that was asked."""
    mean, k = float(scores.mean()), one_at_a_time() ** 2 * (1 - len(scores) / items) / len(scores)
    centre, margin = (mean + k / 2) / (1 + k), math.sqrt(k * mean * (1 - mean) + k**2 / 4) / (1 + k)
    return Placement(mean, max(0.0, centre - margin), min(1.0, centre + margin))
