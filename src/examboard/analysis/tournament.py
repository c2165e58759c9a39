"""The default method for verdicts: Bradley-Terry on those whose judge and author are strangers to both sides."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from examboard.analysis.coded import NOBODY
from examboard.analysis.standing import Gain, SelfBias, Standing, differ_beyond_chance, gains, met
from examboard.analysis.verdicts import Verdicts
from examboard.stats.arrays import Array, Codes, Mask, means, ratio, sums
from examboard.stats.bradley_terry import BradleyTerry, win_rates
from examboard.stats.estimates import Estimates, Support, by_cluster, gram
from examboard.stats.intervals import one_at_a_time, student
from examboard.vocabulary import Role

_ROLES = (Role.GENERATOR, Role.JUDGE)


class Tournament:
    def __init__(self, verdicts: Verdicts) -> None:
        self._all, self._models = verdicts, len(verdicts.cast.models)
        self.groups = met(verdicts.model, verdicts.rival, self._models)
        self._related = {role: np.logical_or(*verdicts.kin(role)) for role in _ROLES}
        self._removed, self._left_out = self._widest_correction()
        self._counted = verdicts.where(~self._left_out)
        self._mirrored = self._counted.mirrored()
        self._sides = self._counted.both_sides()
        self._support = Support.of(self._sides.model, self._sides.cluster, np.ones(len(self._sides)), self._models)
        self._fit_with(weighs_judges=False)
        # Among models that hardly differ, the judge whose noise spreads them most would pass for the best.
        if len(verdicts.cast.judges) > 1 and differ_beyond_chance(self._estimates(self._fit.strength)):
            self._fit_with(weighs_judges=True)

    def standing(self, baseline: int | None) -> Standing:
        opponents = (self.groups[:, None] == self.groups) - np.eye(self._models)
        if baseline is not None:
            opponents[self.groups == self.groups[baseline]] = np.eye(self._models)[baseline]
        opponents = ratio(opponents, opponents.sum(axis=1, keepdims=True))
        strength = self._estimates(self._fit.strength)
        rates, slopes = win_rates(strength.value, opponents)
        surprise = np.concatenate([self._residuals, -self._residuals])
        rows = replace(self._sides, value=rates[self._sides.model] + surprise)
        scores = replace(strength.combined(slopes), value=rates)
        ones = np.ones(len(rows))
        return Standing(scores, rows, ones, 0 * ones, (0.0, 1.0), self.groups, known_support=self._support)

    def self_bias(self) -> SelfBias:
        found: dict[tuple[str, Role], Gain] = {}
        left_in = {}
        for role in _ROLES:
            first, second = self._all.kin(role)
            if role in self._removed:
                others = np.logical_or.reduce([self._related[each] & (each is not role) for each in self._removed])
                measured = zip(
                    self._all.examiners(role)[1], self._gains(role, (first != second) & ~others), strict=True
                )
                found |= {(name, role): gain for name, gain in measured if gain.rows}
            elif self._related[role].any():
                models = np.union1d(self._all.model[first], self._all.rival[second])
                left_in[role] = [self._all.cast.models[model] for model in models]
        return SelfBias(found, left_in, bool(self._removed))

    def judges(self) -> pd.DataFrame:
        """`position` is the chance that a judge prefers the first of two equal answers, less one half."""
        everyone, count = self._all, len(self._mirrored)
        support = Support.of(self._counted.judge, self._counted.cluster, np.ones(len(self._counted)), count)
        first = self._estimates(self._fit.first)
        margin = student(one_at_a_time(), support.effective) * np.sqrt(np.diag(first.covariance()).clip(0))
        position = {"position": 0, "position_low": -margin, "position_high": margin}
        table = {
            "judge": everyone.cast.judges,
            "verdicts": np.bincount(everyone.judge, minlength=count),
            "picks_first": means(everyone.judge, (everyone.value == 1).astype(float), np.ones(len(everyone)), count),
            **{k: np.where(self._mirrored, expit(first.value + off) - 0.5, np.nan) for k, off in position.items()},
            "reliability": 1 + self._fit.coefficients[self._fit.extra_reliability] if self._weighs_judges else np.nan,
        }
        judges = pd.DataFrame(table)
        return judges[judges["judge"] != NOBODY]

    def _widest_correction(self) -> tuple[tuple[Role, ...], Mask]:
        """Leave out as many related verdicts as still lets every two models be compared."""
        everyone = self._all
        for roles in (_ROLES, (Role.JUDGE,), (Role.GENERATOR,)):
            if all(self._related[role].any() for role in roles):
                left_out = np.logical_or.reduce([self._related[role] for role in roles])
                if met(everyone.model[~left_out], everyone.rival[~left_out], self._models).max() == self.groups.max():
                    return roles, left_out
        return (), np.zeros(len(everyone), dtype=bool)

    def _fit_with(self, *, weighs_judges: bool) -> None:
        rows, self._weighs_judges = self._counted, weighs_judges
        self._fit = BradleyTerry(rows.contests, rows.value, self._models, self._mirrored, weighs_judges=weighs_judges)
        self._residuals = rows.value - self._fit.chances(rows.contests)
        # A model's few clusters pull its own strength towards them, which hides some of their spread.
        widening = np.sqrt(self._support.effective / np.maximum(self._support.effective - 1, 1))
        pulls = self._residuals * np.maximum(widening[rows.model], widening[rows.rival])
        self._terms = _summed(rows.cluster, self._fit.slopes(rows.contests, pulls), rows.clusters)
        self._gram = gram(self._terms)

    def _estimates(self, which: slice) -> Estimates:
        return Estimates(self._fit.coefficients[which], self._terms, self._fit.inverse[which], self._gram)

    def _gains(self, role: Role, chosen: Mask) -> list[Gain]:
        """How much more often the examiner's family wins than the strangers' verdicts predict."""
        rows = self._all.where(chosen)
        examiner, listed = rows.examiners(role)
        count, chances = len(listed), self._fit.chances(rows.contests)
        sign = np.where(rows.kin(role)[0], 1.0, -1.0)
        shares = 1 / np.bincount(examiner, minlength=count)[examiner]
        surprise = sign * (rows.value - chances)
        gain = sums(examiner, shares * surprise, count)
        own = by_cluster(rows.cluster, examiner, shares * (surprise - gain[examiner]), (rows.clusters, count))
        gradient = _summed(examiner, self._fit.slopes(rows.contests, -sign * shares * chances * (1 - chances)), count)
        terms = sparse.csr_array(sparse.hstack([own, self._terms], format="csr"))
        estimates = Estimates(gain, terms, np.hstack([np.eye(count), gradient @ self._fit.inverse]))
        return gains(estimates, Support.of(examiner, rows.cluster, shares, count))


def _summed(group: Codes, rows: sparse.csr_array, groups: int) -> sparse.csr_array:
    ones: Array = np.ones(len(group))
    return sparse.csr_array(by_cluster(group, np.arange(len(group)), ones, (groups, len(group))) @ rows)
