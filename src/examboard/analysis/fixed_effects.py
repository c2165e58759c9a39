"""A fixed-effects model of what each model would have scored, had no generator or judge been of its family.

    score = item_effect[item] + leniency[judge] + ability[model] * (discrimination[bank] + discrimination[judge])

is fitted to the rows where the model is related to neither. Fitting without the related rows is the same as giving
each a term of its own, so nothing that a family does for itself can reach a score. Self-bias is how far those rows
lie above the fit. Without discriminations, a bank that spreads the models widely would pass for a biased one.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from examboard.analysis.encoding import Rows
from examboard.stats.arrays import Array, Codes, Mask, crosstab, group_codes, means, ratio, representatives, sums
from examboard.stats.estimates import Estimates, adjusted_residuals
from examboard.stats.intervals import Scale
from examboard.stats.within_estimator import WithinEstimator
from examboard.vocabulary import Role

# The prior standard deviation: a bank or judge spreads the models within about 20% of what is expected.
_DISCRIMINATION_SD = 0.2
# Real bank-by-model interaction, as a share of the scale. It keeps even a huge bank's discrimination shrunk.
_INTERACTION_SD = 0.01

# A block of the design matrix: each row's column within the block, its value there, and the block's width.
Block = tuple[Codes, Array, int]


class FixedEffectsModel:
    """The fit to one part of an exam: all rule-graded or all judged, with its models joined by shared items."""

    def __init__(self, rows: Rows, scale: Scale, length: Array | None = None) -> None:
        self.rows = rows = replace(rows, item=group_codes(rows.item)[0])
        self._models, self._banks, self._judges = map(len, (rows.levels.models, rows.levels.banks, rows.levels.judges))
        self.present: Mask = np.bincount(rows.model, minlength=self._models) > 0
        self.excluded, self._has_leniency, self._additive = self._widest_correction()
        self.counted = ~(self.excluded[Role.GENERATOR] | self.excluded[Role.JUDGE])
        self.weights = rows.answer_weights(self.counted)
        first = representatives(rows.item, int(rows.item.max()) + 1)
        self._item_bank, self._item_cluster = rows.bank[first], rows.cluster[first]
        # An item that only its author's family answered has no known effect, and is no part of the mix.
        self._in_mix: Mask = sums(rows.item, self.counted, len(first)) > 0
        self.bank_sizes: Array = sums(self._item_bank, self._in_mix, self._banks)
        self._length = np.zeros(len(rows)) if length is None else length - np.average(length, weights=self.weights)
        self._ability, self._slope, self._fit = self._fit_discriminations(scale)
        self._judge_shares = self._shares_of_judges()
        cell = np.where(self.excluded[Role.JUDGE], self._banks + rows.judge, rows.bank) * self._models + rows.model
        self._errors = adjusted_residuals(
            self._fit.residuals, np.where(self.counted, self.weights, 1), cell, rows.cluster
        )
        self._influence = self._fit.summed(rows.cluster, self.weights * self._errors, rows.clusters)

    def by_bank(self) -> Array:
        """Scores by bank and model: as observed where a row counts, and as fitted elsewhere. NaN where unknown."""
        rows, fit = self.rows, self._fit
        table = np.stack([self._mean_design(one) @ fit.coefficients for one in np.eye(self._banks)])
        table += means(self._item_bank, fit.item_effects, self._in_mix.astype(float), self._banks)[:, None]
        residuals = sums(rows.bank * self._models + rows.model, self.weights * fit.residuals, table.size)
        table += ratio(residuals.reshape(table.shape), self.bank_sizes[:, None])
        return np.where((self.bank_sizes > 0)[:, None] & self.present, table, np.nan)

    def item_weights(self, bank_weights: Array) -> Array:
        """Each bank's weight, shared evenly among its items."""
        return np.where(self._in_mix, ratio(bank_weights, self.bank_sizes)[self._item_bank], 0)

    def scores(self, bank_weights: Array) -> Estimates:
        """Each model's score under bank weights that add up to 1. A model that is not present gets 0."""
        rows, fit, by_item = self.rows, self._fit, self.item_weights(bank_weights)
        weights = by_item[rows.item] * self.weights
        gradient = self._mean_design(bank_weights) - by_item @ fit.x_by_item
        gradient -= fit.summed(rows.model, weights, self._models).toarray()
        effects = adjusted_residuals(fit.item_effects, self._in_mix.astype(float), self._item_bank, self._item_cluster)
        influence = [
            crosstab(rows.cluster, rows.model, weights * self._errors, (rows.clusters, self._models)),
            crosstab(self._item_cluster, np.zeros_like(self._item_bank), by_item * effects, (rows.clusters, 1)),
            self._influence,
        ]
        loadings = np.hstack([np.eye(self._models), np.ones((self._models, 1)), gradient @ fit.inverse])
        value = np.nan_to_num(bank_weights @ np.nan_to_num(self.by_bank()))
        return Estimates(value, sparse.hstack(influence, format="csr"), loadings * self.present[:, None])

    def decompose(self) -> tuple[Array, Array]:
        """Each row's item effect, and its score net of that, of its judge's leniency and of its length."""
        item_effect = self._fit.item_effects[self.rows.item]
        leniency = self._fit.coefficients[self._models :][self.rows.judge]
        return item_effect, self.rows.value - item_effect - leniency - self._length * self._fit.coefficients[-1]

    def self_bias(self, role: Role) -> tuple[Estimates, Array]:
        """The mean gain from each examiner, and each row's weight in it. An unidentified one has no weight."""
        rows, (examiner, names) = self.rows, self.rows.examiners(role)
        count, other = len(names), Role.JUDGE if role is Role.GENERATOR else Role.GENERATOR
        weights = rows.answer_weights(self.excluded[role] & ~self.excluded[other] & self._in_mix[rows.item])
        identified = self._additive.identifies(self._additive.summed(examiner, weights, count).toarray())
        weights[~identified[examiner]] = 0
        shares = ratio(weights, sums(examiner, weights, count)[examiner])
        direct = crosstab(rows.cluster, examiner, shares * self._errors, (rows.clusters, count))
        influence = sparse.hstack([direct, self._influence], format="csr")
        gradient = -self._fit.summed(examiner, shares, count).toarray()
        loadings = np.hstack([np.eye(count), gradient @ self._fit.inverse])
        return Estimates(sums(examiner, shares * self._fit.residuals, count), influence, loadings), weights

    def pooled_bias(self, role: Role) -> Estimates | None:
        """One gain for all the families whose own bias had to be left in, if even that is identified."""
        rows = self.rows
        own = np.zeros_like(rows.model), rows.own(role).astype(float), 1
        fit = _fit(rows, [*self._additive_blocks(self._has_leniency), own], self.weights)
        last = np.eye(len(fit.coefficients))[-1:]
        if not fit.identifies(last)[0]:
            return None
        influence = fit.summed(rows.cluster, self.weights * fit.residuals, rows.clusters)
        return Estimates(fit.coefficients[-1:], influence, last @ fit.inverse)

    def _widest_correction(self) -> tuple[dict[Role, Mask], bool, WithinEstimator]:
        """Exclude as many related rows as still lets every two models be compared, and fit the additive model."""
        contrasts = np.eye(self._models + self._judges)[np.flatnonzero(self.present)]
        for has_leniency in (True, False):
            for by_bank, by_judge in _exclusions(self.rows):
                if not has_leniency and by_judge.any():
                    continue
                weights = self.rows.answer_weights(~(by_bank | by_judge))
                fit = _fit(self.rows, self._additive_blocks(has_leniency), weights)
                if fit.identifies(contrasts - contrasts[0]).all():
                    return {Role.GENERATOR: by_bank, Role.JUDGE: by_judge}, has_leniency, fit
        raise AssertionError("shared items join the models, so all the rows together compare them")

    def _additive_blocks(self, has_leniency: bool) -> list[Block]:
        rows = self.rows
        leniency = (rows.judged & has_leniency).astype(float)
        return [(rows.model, np.ones(len(rows)), self._models), (rows.judge, leniency, self._judges)]

    def _fit_discriminations(self, scale: Scale) -> tuple[Array, Array, WithinEstimator]:
        """The additive fit's abilities, each bank's expected slope, and one Gauss-Newton step from there."""
        rows, additive, width = self.rows, self._additive, scale[1] - scale[0]
        ability = additive.coefficients[: self._models]
        centre = np.average(ability[rows.model], weights=self.weights)
        ability = np.where(self.present, ability - centre, 0)
        # Near either end of the scale all gaps shrink, by p (1 - p) as on the logit scale.
        level = means(rows.bank, rows.value - ability[rows.model], self.weights, self._banks)
        p = (self.bank_sizes * ((level - scale[0]) / width).clip(0, 1) + 2) / (self.bank_sizes + 4)
        slope = p * (1 - p) / np.average(p * (1 - p), weights=self.bank_sizes)
        blocks = [
            (rows.model, slope[rows.bank], self._models),
            self._additive_blocks(self._has_leniency)[1],
            (rows.bank, ability[rows.model], self._banks),
            (rows.judge, np.where(rows.judged & self._has_leniency, ability[rows.model], 0), self._judges),
            (np.zeros_like(rows.model), self._length, 1),
        ]
        noise = np.average(additive.residuals**2, weights=self.weights)
        answers = [sums(rows.bank, self.weights, self._banks), sums(rows.judge, self.weights, self._judges)]
        variance = noise + (1 + np.concatenate(answers) / self.present.sum()) * (_INTERACTION_SD * width) ** 2
        ridge = np.concatenate([np.zeros(self._models + self._judges), variance / _DISCRIMINATION_SD**2, [0]])
        return ability, slope, _fit(rows, blocks, self.weights, ridge)

    def _shares_of_judges(self) -> Array:
        """Each judge's share of each bank's grades. Every model is scored before this same mix of judges."""
        rows = self.rows
        if not (self._has_leniency and rows.judged[0]):
            return np.zeros((self._banks, self._judges))
        known = (sums(rows.judge, self.counted, self._judges) > 0)[rows.judge] & self._in_mix[rows.item]
        in_item = ratio(known.astype(float), sums(rows.item, known, len(self._in_mix))[rows.item])
        shares = sums(rows.bank * self._judges + rows.judge, in_item, self._banks * self._judges)
        return ratio(shares.reshape(self._banks, -1), self.bank_sizes[:, None])

    def _mean_design(self, bank_weights: Array) -> Array:
        """Each model's row of the design matrix, averaged over the mix of banks and judges."""
        judges, ability = bank_weights @ self._judge_shares, self._ability[:, None]
        blocks = [
            bank_weights @ self._slope * np.eye(self._models),
            np.tile(judges, (self._models, 1)),
            ability * bank_weights,
            ability * judges,
            np.zeros((self._models, 1)),
        ]
        return np.hstack(blocks)


def _exclusions(rows: Rows) -> Iterator[tuple[Mask, Mask]]:
    """Ways to exclude own-bank and own-judge rows, from the widest down to none. No model loses all its rows."""
    own_bank, own_judge = rows.own(Role.GENERATOR), rows.own(Role.JUDGE)
    for banks, judges in ((True, True), (False, True), (True, False), (False, False)):
        if (banks and not own_bank.any()) or (judges and not own_judge.any()):
            continue
        by_bank, by_judge = own_bank & banks, own_judge & judges
        by_judge &= np.bincount(rows.model, ~by_judge)[rows.model] > 0
        by_bank &= np.bincount(rows.model, ~(by_bank | by_judge))[rows.model] > 0
        yield by_bank, by_judge


def _fit(rows: Rows, blocks: list[Block], weights: Array, ridge: Array | None = None) -> WithinEstimator:
    """Build the sparse design matrix from its blocks, and fit the scores to it."""
    starts = np.cumsum([0, *(width for _, _, width in blocks)])
    used = [(start + code, value) for start, (code, value, _) in zip(starts, blocks, strict=False) if value.any()]
    indices, values = (np.column_stack(each).ravel() for each in zip(*used, strict=True))
    x = sparse.csr_array((values, indices, np.arange(len(rows) + 1) * len(used)), shape=(len(rows), starts[-1]))
    return WithinEstimator(x, rows.value, weights, rows.item, np.zeros(starts[-1]) if ridge is None else ridge)
