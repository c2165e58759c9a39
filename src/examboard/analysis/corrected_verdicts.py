"""The default ranking of verdicts: Bradley-Terry on those whose judge and generator are unrelated to both sides."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from examboard.analysis.encoding import EXAMINER_ROLES, UNNAMED
from examboard.analysis.ranking_fit import BiasEstimate, RankingFit, SelfBias, bias_estimates, differ_beyond_chance
from examboard.analysis.verdicts import Verdicts
from examboard.stats.arrays import Codes, Mask, crosstab, means, ratio, sums
from examboard.stats.bradley_terry import BradleyTerry, win_rates
from examboard.stats.estimates import Estimates, SampleSize, gram
from examboard.stats.intervals import pointwise_z, student_t
from examboard.vocabulary import Role


class CorrectedVerdicts:
    """The Bradley-Terry fit, and the win rates, self-biases and judges' figures that follow from it."""

    def __init__(self, verdicts: Verdicts) -> None:
        self._all, self._models = verdicts, len(verdicts.levels.models)
        self.components = verdicts.components()
        self._related = {role: np.logical_or(*verdicts.related_sides(role)) for role in EXAMINER_ROLES}
        self._removed, self._counted = self._widest_correction()
        self._saw_both_orders = self._counted.saw_both_orders()
        self._sides = self._counted.both_sides()
        self._sample = SampleSize.of(self._sides.model, self._sides.cluster, np.ones(len(self._sides)), self._models)
        self._fit_with(fits_reliability=False)
        # Among models that hardly differ, the judge whose noise spreads them most would pass for the best.
        if len(verdicts.levels.judges) > 1 and differ_beyond_chance(self._estimates(self._fit.strength)):
            self._fit_with(fits_reliability=True)

    def ranking_fit(self, baseline: int | None) -> RankingFit:
        """Score each model by its predicted win rate against the baseline, or else its own component."""
        opponents = (self.components[:, None] == self.components) - np.eye(self._models)
        if baseline is not None:
            opponents[self.components == self.components[baseline]] = np.eye(self._models)[baseline]
        opponents = ratio(opponents, opponents.sum(axis=1, keepdims=True))
        strength = self._estimates(self._fit.strength)
        rates, slopes = win_rates(strength.value, opponents)
        residuals = np.concatenate([self._residuals, -self._residuals])
        rows = replace(self._sides, value=rates[self._sides.model] + residuals)
        scores = replace(strength.combined(slopes), value=rates)
        weights, item_effects = np.ones(len(rows)), np.zeros(len(rows))
        return RankingFit(scores, rows, weights, item_effects, (0.0, 1.0), self.components, known_sample=self._sample)

    def self_bias(self) -> SelfBias:
        """Measure self-bias in the roles whose verdicts were left out, and list whom the other roles still favour."""
        found: dict[tuple[str, Role], BiasEstimate] = {}
        uncorrected = {}
        for role in EXAMINER_ROLES:
            first, second = self._all.related_sides(role)
            if role in self._removed:
                one_sided = first != second
                for other in set(self._removed) - {role}:
                    one_sided &= ~self._related[other]
                measured = zip(self._all.examiners(role)[1], self._gains(role, one_sided), strict=True)
                found |= {(name, role): gain for name, gain in measured if gain.rows}
            elif self._related[role].any():
                models = np.union1d(self._all.model[first], self._all.rival[second])
                uncorrected[role] = [self._all.levels.models[model] for model in models]
        return SelfBias(found, uncorrected, bool(self._removed))

    def judges(self) -> pd.DataFrame:
        """A row for each judge. `position` is its chance of preferring the first of two equal answers, less 0.5."""
        verdicts, count = self._all, len(self._saw_both_orders)
        sample = SampleSize.of(self._counted.judge, self._counted.cluster, np.ones(len(self._counted)), count)
        first = self._estimates(self._fit.position)
        margin = student_t(pointwise_z(), sample.effective) * np.sqrt(np.diag(first.covariance()).clip(0))
        judges = pd.DataFrame({"judge": verdicts.levels.judges})
        judges["verdicts"] = np.bincount(verdicts.judge, minlength=count)
        first_wins = (verdicts.value == 1).astype(float)
        judges["picks_first"] = means(verdicts.judge, first_wins, np.ones(len(verdicts)), count)
        for column, offset in (("position", 0), ("position_low", -margin), ("position_high", margin)):
            judges[column] = np.where(self._saw_both_orders, expit(first.value + offset) - 0.5, np.nan)
        reliability = 1 + self._fit.coefficients[self._fit.extra_reliability]
        judges["reliability"] = reliability if self._fits_reliability else np.nan
        return judges[judges["judge"] != UNNAMED]

    def _widest_correction(self) -> tuple[tuple[Role, ...], Verdicts]:
        """The roles whose related verdicts can be left out with every two models still compared, and what remains."""
        for roles in (EXAMINER_ROLES, (Role.JUDGE,), (Role.GENERATOR,)):
            if all(self._related[role].any() for role in roles):
                unrelated = self._all.where(~np.logical_or.reduce([self._related[role] for role in roles]))
                if unrelated.components().max() == self.components.max():
                    return roles, unrelated
        return (), self._all

    def _fit_with(self, *, fits_reliability: bool) -> None:
        rows, self._fits_reliability = self._counted, fits_reliability
        self._fit = BradleyTerry(rows.pairs, rows.value, self._models, self._saw_both_orders, fits_reliability)
        self._residuals = rows.value - self._fit.predict(rows.pairs)
        # A model's few clusters pull its own strength towards them, which hides some of their spread.
        inflation = np.sqrt(self._sample.effective / np.maximum(self._sample.effective - 1, 1))
        inflated = self._residuals * np.maximum(inflation[rows.model], inflation[rows.rival])
        self._influence = _summed(rows.cluster, self._fit.jacobian(rows.pairs, inflated), rows.clusters)
        self._gram = gram(self._influence)

    def _estimates(self, which: slice) -> Estimates:
        return Estimates(self._fit.coefficients[which], self._influence, self._fit.inverse[which], self._gram)

    def _gains(self, role: Role, chosen: Mask) -> list[BiasEstimate]:
        """How much more often the examiner's family wins than the unrelated verdicts predict."""
        rows = self._all.where(chosen)
        examiner, names = rows.examiners(role)
        count, p = len(names), self._fit.predict(rows.pairs)
        sign = np.where(rows.related_sides(role)[0], 1.0, -1.0)
        shares = 1 / np.bincount(examiner, minlength=count)[examiner]
        residuals = sign * (rows.value - p)
        gain = sums(examiner, shares * residuals, count)
        own = crosstab(rows.cluster, examiner, shares * (residuals - gain[examiner]), (rows.clusters, count))
        gradient = _summed(examiner, self._fit.jacobian(rows.pairs, -sign * shares * p * (1 - p)), count)
        influence = sparse.hstack([own, self._influence], format="csr")
        estimates = Estimates(gain, influence, np.hstack([np.eye(count), gradient @ self._fit.inverse]))
        return bias_estimates(estimates, SampleSize.of(examiner, rows.cluster, shares, count))


def _summed(group: Codes, rows: sparse.csr_array, groups: int) -> sparse.csr_array:
    """Sum the rows of a sparse matrix by group."""
    return sparse.csr_array(crosstab(group, np.arange(len(group)), np.ones(len(group)), (groups, len(group))) @ rows)
