"""Encode a table of pairwise verdicts as arrays of integer codes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from examboard.analysis.encoding import UNNAMED, Rows, encode, factorize
from examboard.stats import bradley_terry
from examboard.stats.arrays import Array, Codes, Mask, means, ratio
from examboard.vocabulary import Role

POINTS_FOR_A = {"a": 1.0, "tie": 0.5, "b": 0.0}


@dataclass(frozen=True)
class Verdicts(Rows):
    """Encoded verdicts. `model` was shown first, and `value` is its points against `rival`."""

    rival: Codes
    style: Array

    @classmethod
    def of(cls, table: pd.DataFrame, families: Mapping[str, str], *, control: bool) -> "Verdicts":
        (first, second), models = factorize(table, "model_a", "model_b")
        (winner,), outcomes = factorize(table, "winner")
        points = np.array([POINTS_FOR_A[outcome] for outcome in outcomes])[winner]
        style = _style(table) if control else np.zeros((len(table), 0))
        return cls(**vars(encode(table, first, points, models, families)), rival=second, style=style)

    @property
    def pairs(self) -> bradley_terry.Pairs:
        return bradley_terry.Pairs(self.model, self.rival, self.judge, self.style)

    def components(self) -> Codes:
        """Each model's connected component, where two models are joined if they were compared."""
        return self._components(self.rival)

    def related_sides(self, role: Role) -> tuple[Mask, Mask]:
        """Whether the first model is of the examiner's family, and whether the second is."""
        examiner, listed = self.examiners(role)
        related = self.levels.related(listed)
        if not related.any():
            return np.zeros(len(self), dtype=bool), np.zeros(len(self), dtype=bool)
        return related[examiner, self.model], related[examiner, self.rival]

    def saw_both_orders(self) -> Mask:
        """Whether each judge saw any pair in both orders."""
        models = len(self.levels.models)
        seen = np.zeros((len(self.levels.judges), models, models), dtype=bool)
        seen[self.judge, self.model, self.rival] = True
        return np.asarray((seen & seen.transpose(0, 2, 1)).any(axis=(1, 2)))

    def both_sides(self) -> Rows:
        """Each verdict as two scores, the first models' rows first."""
        twice = (np.tile(each, 2) for each in (self.source, self.item, self.cluster, self.bank, self.judge))
        model, value = np.concatenate([self.model, self.rival]), np.concatenate([self.value, 1 - self.value])
        source, item, cluster, bank, judge = twice
        return Rows(self.levels, self.clusters, source, item, cluster, bank, judge, model, value)

    def against(self, baseline: int | None) -> Rows:
        """The scores behind a plain win rate, against the field or a baseline. The baseline ties with itself."""
        sides = self.both_sides()
        if baseline is None:
            return sides
        sides = sides.where(np.tile((self.model == baseline) | (self.rival == baseline), 2))
        return replace(sides, value=np.where(sides.model == baseline, 0.5, sides.value))

    def peer_rank(self) -> Array | None:
        """PRD's peer rank, or None unless every judge is a candidate and has seen every candidate."""
        judges, models = self.levels.judges, self.levels.models
        if len(judges) < 2 or UNNAMED in judges or not set(judges) <= set(models):
            return None
        sides = self.both_sides()
        cell, shape = sides.judge * len(models) + sides.model, (len(judges), len(models))
        rates = means(cell, sides.value, np.ones(len(sides)), shape[0] * shape[1], np.nan).reshape(shape)
        places = np.array([models.index(judge) for judge in judges])
        return None if np.isnan(rates).any() else bradley_terry.peer_rank(rates, places)


def _style(table: pd.DataFrame) -> Array:
    """The contrasts (a - b) / (a + b) of length and of markdown density, scaled but not centred."""

    def sides(name: str) -> Array:
        return table.reindex(columns=[f"{name}_a", f"{name}_b"]).to_numpy(dtype=float, na_value=np.nan).T

    density = ratio(sides("markdown"), sides("len"), np.nan)
    contrasts = [np.nan_to_num(ratio(a - b, a + b)) for a, b in (sides("len"), density)]
    scaled = [each / np.sqrt(np.mean(each**2)) for each in contrasts if each.any()]
    return np.array(scaled).reshape(len(scaled), len(table)).T
