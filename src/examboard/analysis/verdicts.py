"""A table of verdicts as arrays of codes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from examboard.analysis.coded import NOBODY, Rows, coded, names
from examboard.stats import bradley_terry
from examboard.stats.arrays import Array, Codes, Mask, means, ratio
from examboard.vocabulary import Role

POINTS_FOR_A = {"a": 1.0, "tie": 0.5, "b": 0.0}


@dataclass(frozen=True)
class Verdicts(Rows):
    """`model` was shown first, and `value` is its points against `rival`."""

    rival: Codes
    style: Array

    @classmethod
    def of(cls, table: pd.DataFrame, families: Mapping[str, str], *, control: bool) -> "Verdicts":
        (first, second), models = names(table, "model_a", "model_b")
        (winner,), outcomes = names(table, "winner")
        points = np.array([POINTS_FOR_A[outcome] for outcome in outcomes])[winner]
        style = _style(table) if control else np.zeros((len(table), 0))
        return cls(**vars(coded(table, first, points, models, families)), rival=second, style=style)

    @property
    def contests(self) -> bradley_terry.Contests:
        return bradley_terry.Contests(self.model, self.rival, self.judge, self.style)

    def examiners(self, role: Role) -> tuple[Codes, list[str]]:
        return (self.bank, self.cast.banks) if role is Role.GENERATOR else (self.judge, self.cast.judges)

    def kin(self, role: Role) -> tuple[Mask, Mask]:
        """Whether the first model is of the examiner's family, and whether the second is."""
        examiner, listed = self.examiners(role)
        related = self.cast.related(listed)
        if not related.any():
            return (np.zeros(len(self), dtype=bool),) * 2
        return related[examiner, self.model], related[examiner, self.rival]

    def mirrored(self) -> Mask:
        """By judge: whether it saw any pair in both orders."""
        seen = np.zeros((len(self.cast.judges), *[len(self.cast.models)] * 2), dtype=bool)
        seen[self.judge, self.model, self.rival] = True
        return np.asarray((seen & seen.transpose(0, 2, 1)).any(axis=(1, 2)))

    def both_sides(self) -> Rows:
        """Each verdict as two scores, the first models' rows first."""
        twice = (np.tile(each, 2) for each in (self.source, self.item, self.cluster, self.bank, self.judge))
        model, value = np.concatenate([self.model, self.rival]), np.concatenate([self.value, 1 - self.value])
        source, item, cluster, bank, judge = twice
        return Rows(self.cast, self.clusters, source, item, cluster, bank, judge, model, value)

    def against(self, baseline: int | None) -> Rows:
        """The scores of a plain win rate. The baseline draws with itself."""
        sides = self.both_sides()
        if baseline is None:
            return sides
        sides = sides.where(np.tile((self.model == baseline) | (self.rival == baseline), 2))
        return replace(sides, value=np.where(sides.model == baseline, 0.5, sides.value))

    def peer_rank(self) -> Array | None:
        """It needs judges who are all candidates, and who have each seen every candidate."""
        judges, models = self.cast.judges, self.cast.models
        if len(judges) < 2 or NOBODY in judges or not set(judges) <= set(models):
            return None
        sides = self.both_sides()
        cell, shape = sides.judge * len(models) + sides.model, (len(judges), len(models))
        rates = means(cell, sides.value, np.ones(len(sides)), shape[0] * shape[1], np.nan).reshape(shape)
        places = np.array([models.index(judge) for judge in judges])
        return None if np.isnan(rates).any() else bradley_terry.peer_rank(rates, places)


def _style(table: pd.DataFrame) -> Array:
    """(a - b) / (a + b) for length and for the density of markdown, scaled but not centred."""

    def sides(name: str) -> Array:
        return table.reindex(columns=[f"{name}_a", f"{name}_b"]).to_numpy(dtype=float, na_value=np.nan).T

    contrasts = [
        np.nan_to_num(ratio(a - b, a + b)) for a, b in (sides("len"), ratio(sides("markdown"), sides("len"), np.nan))
    ]
    scaled = [each / np.sqrt(np.mean(each**2)) for each in contrasts if each.any()]
    return np.array(scaled).reshape(len(scaled), len(table)).T
