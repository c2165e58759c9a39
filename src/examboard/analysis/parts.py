"""One part of the exam, rule-graded or judged, as mean scores by bank, model and judge, with self-bias removed."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from examboard.stats.additive import AdditiveFit, Array, Mask
from examboard.stats.resampling import smoothed_means
from examboard.vocabulary import Role


class Part:
    """Arrays of scores have the axes (draw, bank, model, judge). Draw 0 is the estimate; the rest are resamples."""

    def __init__(
        self,
        scores: pd.DataFrame,
        banks: list[str],
        models: list[str],
        families: Mapping[str, str],
        seed: int,
    ) -> None:
        self.banks = banks
        self.judges: list[str] = sorted(scores["judge"].dropna().unique())
        self.items, counts, smoothed = _cells(scores, banks, models, self.judges, np.random.default_rng(seed))
        self._present: Mask = counts > 0
        self._observed = _unsmoothed(smoothed, counts)

        def related(examiners: list[str]) -> Mask:
            return np.array([[families[examiner] == families[model] for model in models] for examiner in examiners])

        own_judge = related(self.judges).T[None] if self.judges else np.zeros((1, 1, 1), dtype=bool)
        self._own: dict[Role, Mask] = {
            Role.GENERATOR: related(banks)[:, :, None] & self._present,
            Role.JUDGE: own_judge & self._present,
        }
        self.removed, self._fitted, fit = self._widest_correction(counts)
        self._predictable = fit.identified & (self.items > 0)[:, None, None]
        self._expected = _unsmoothed(expit(fit.predict(logit(smoothed))), self.items[:, None, None])

    @property
    def not_removed(self) -> list[Role]:
        return [role for role, own in self._own.items() if own.any() and role not in self.removed]

    def raw(self) -> Array:
        """Means by (draw, bank, model), NaN where there is no score."""
        return _mean_over_judges(self._observed, self._present)

    def corrected(self) -> Array:
        """As `raw`, with the fit standing in for related and for missing cells."""
        return _mean_over_judges(np.where(self._fitted, self._observed, self._expected), self._predictable)

    def self_bias(self, role: Role, examiner: str) -> tuple[Array, int] | None:
        """The mean gain of the examiner's family in each draw, and the items it rests on. None if unidentified."""
        other = Role.JUDGE if role is Role.GENERATOR else Role.GENERATOR
        if role not in self.removed or (role is Role.JUDGE and examiner not in self.judges):
            return None
        cells = self._own[role] & ~(self._own[other] & (other in self.removed))
        if role is Role.GENERATOR:
            cells &= (np.array(self.banks) == examiner)[:, None, None]
        else:
            cells &= np.array(self.judges) == examiner
        if not cells.any():
            return None
        gain = (self._observed[:, cells] - self._expected[:, cells]).mean(axis=1)
        return gain, int(self.items[cells.any(axis=(1, 2))].sum())

    def _widest_correction(self, counts: Array) -> tuple[list[Role], Mask, AdditiveFit]:
        """Leave out both kinds of related cell if the rest can still predict them; else one kind; else none."""
        choices: list[list[Role]] = [[Role.GENERATOR, Role.JUDGE], [Role.JUDGE], [Role.GENERATOR], []]
        for roles in choices:
            fitted = self._present.copy()
            for role in roles:
                fitted &= ~self._own[role]
            fit = AdditiveFit(counts * fitted)
            if fit.identified[self._present].all() and all(self._own[role].any() for role in roles):
                break
        return roles, fitted, fit


def _cells(
    scores: pd.DataFrame, banks: list[str], models: list[str], judges: list[str], random: np.random.Generator
) -> tuple[NDArray[np.int64], Array, Array]:
    """Each bank's item count, each cell's score count, and each cell's smoothed means."""
    columns = pd.MultiIndex.from_tuples(product(models, judges or [""]))
    items, counts, means = [], [], []
    for bank in banks:
        rows = scores[scores["generator"] == bank].fillna({"judge": ""})
        wide = rows.pivot(index="item_id", columns=["model", "judge"], values="score").sort_index()
        table = wide.reindex(columns=columns).to_numpy(dtype=float)
        items.append(len(table))
        counts.append((~np.isnan(table)).sum(axis=0))
        means.append(smoothed_means(table, random))
    shape = len(banks), len(models), len(judges) or 1
    return (
        np.array(items),
        np.reshape(counts, shape).astype(float),
        np.stack(means, axis=1).reshape(-1, *shape),
    )


def _unsmoothed(means: Array, counts: NDArray[np.int64] | Array) -> Array:
    """Take the half success and half failure back out of the estimate, so that a plain mean stays plain."""
    plain = means.copy()
    plain[0] = np.clip((means[0] * (counts + 1) - 0.5) / np.maximum(counts, 1), 0, 1)
    return plain


def _mean_over_judges(cells: Array, usable: Mask) -> Array:
    judges = usable.sum(axis=-1)
    mean: Array = (cells * usable).sum(axis=-1) / np.where(judges > 0, judges, np.nan)
    return mean
