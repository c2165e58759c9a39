"""What each model would have scored on one part of the exam, had every author and judge been a stranger.

    score = ease[item] + leniency[judge] + ability[model] * (sharpness[bank] + sharpness[judge])

is fitted to the rows where the model is related to neither. Fitting without the related rows is the same as giving
each a term of its own, so nothing that a family does for itself can reach a score. Self-bias is how far those rows
lie above the fit. Without the sharpness terms, a bank that spreads the models widely would pass for a biased one.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from examboard.analysis.coded import Rows
from examboard.analysis.exclusion import Exclusion, exclusions
from examboard.stats.arrays import Array, Codes, Mask, means, one_of_each, ratio, renumbered, sums
from examboard.stats.estimates import Estimates, by_cluster, deviations
from examboard.stats.intervals import Scale
from examboard.stats.within_items import WithinItems
from examboard.vocabulary import Role

# Before the data speak, a bank or judge is taken to spread the models within about 20% of what is expected.
_SHARPNESS_SPREAD = 0.2
# Real specialism, as a share of the scale. It keeps even a huge bank from being fitted as sharpness alone.
_SPECIALISM = 0.01


class Part:
    """The rows are all rule-graded or all judged, and a chain of shared items joins all their models."""

    def __init__(self, rows: Rows, scale: Scale, length: Array | None = None) -> None:
        self.rows = rows = replace(rows, item=renumbered(rows.item)[0])
        self._models, self._banks, self._judges = map(len, (rows.cast.models, rows.cast.banks, rows.cast.judges))
        self.sitting: Mask = np.bincount(rows.model, minlength=self._models) > 0
        self.exclusion, self.knows_leniency, self._additive = self._widest_correction()
        self.counted = ~self.exclusion.rows
        self.shares = rows.shares_of_answer(self.counted)
        first = one_of_each(rows.item, int(rows.item.max()) + 1)
        self._item_bank, self._item_cluster = rows.bank[first], rows.cluster[first]
        # An item that only its author's family answered has no known ease, and is no part of the mix.
        self._in_mix: Mask = sums(rows.item, self.counted, len(first)) > 0
        self.items: Array = sums(self._item_bank, self._in_mix, self._banks)
        self._length = np.zeros(len(rows)) if length is None else length - np.average(length, weights=self.shares)
        self._ability, self._slope, self._fit = self._sharpened(scale)
        self._judge_shares = self._shares_of_judges()
        own_judge = self.exclusion.by_role[Role.JUDGE]
        cell = np.where(own_judge, self._banks + rows.judge, rows.bank) * self._models + rows.model
        self._deviations = deviations(self._fit.residuals, np.where(self.counted, self.shares, 1), cell, rows.cluster)
        self._pulls = self._fit.summed(rows.cluster, self.shares * self._deviations, rows.clusters)

    def by_bank(self) -> Array:
        """Scores by bank and model: as observed where a row counts, and as fitted elsewhere. NaN where unknown."""
        rows, fit = self.rows, self._fit
        table = np.stack([self._usual_row(one) @ fit.coefficients for one in np.eye(self._banks)])
        table += means(self._item_bank, fit.item_effects, self._in_mix.astype(float), self._banks)[:, None]
        left_over = sums(rows.bank * self._models + rows.model, self.shares * fit.residuals, table.size)
        table += ratio(left_over.reshape(table.shape), self.items[:, None])
        return np.where((self.items > 0)[:, None] & self.sitting, table, np.nan)

    def item_weights(self, bank_weights: Array) -> Array:
        weights: Array = ratio(bank_weights, self.items)[self._item_bank] * self._in_mix
        return weights

    def scores(self, bank_weights: Array) -> Estimates:
        """One for each model of the cast, 0 for those that did not sit. The weights add up to 1."""
        rows, fit, by_item = self.rows, self._fit, self.item_weights(bank_weights)
        weights = by_item[rows.item] * self.shares
        gradient = self._usual_row(bank_weights) - by_item @ fit.x_by_item
        gradient -= fit.summed(rows.model, weights, self._models).toarray()
        ease = deviations(fit.item_effects, self._in_mix.astype(float), self._item_bank, self._item_cluster)
        terms = [
            by_cluster(rows.cluster, rows.model, weights * self._deviations, (rows.clusters, self._models)),
            by_cluster(self._item_cluster, np.zeros_like(self._item_bank), by_item * ease, (rows.clusters, 1)),
            self._pulls,
        ]
        loadings = np.hstack([np.eye(self._models), np.ones((self._models, 1)), gradient @ fit.inverse])
        value = np.nan_to_num(bank_weights @ np.nan_to_num(self.by_bank()))
        return Estimates(value, _beside(terms), loadings * self.sitting[:, None])

    def ease_and_rest(self) -> tuple[Array, Array]:
        """Each row's item effect, and its score net of that and of its judge's leniency."""
        ease = self._fit.item_effects[self.rows.item]
        leniency = self._fit.coefficients[self._models :][self.rows.judge]
        return ease, self.rows.value - ease - leniency - self._length * self._fit.coefficients[-1]

    def self_bias(self, role: Role) -> tuple[Estimates, Array]:
        """The mean gain from each examiner, and each row's weight in it. An unidentified one has no weight."""
        rows, left_out = self.rows, self.exclusion.by_role
        examiner, count = (rows.bank, self._banks) if role is Role.GENERATOR else (rows.judge, self._judges)
        other = Role.JUDGE if role is Role.GENERATOR else Role.GENERATOR
        weights = rows.shares_of_answer(left_out[role] & ~left_out[other] & self._in_mix[rows.item])
        weights *= self._additive.identifies(self._additive.summed(examiner, weights, count).toarray())[examiner]
        shares = ratio(weights, sums(examiner, weights, count)[examiner])
        terms = [by_cluster(rows.cluster, examiner, shares * self._deviations, (rows.clusters, count)), self._pulls]
        gradient = -self._fit.summed(examiner, shares, count).toarray()
        loadings = np.hstack([np.eye(count), gradient @ self._fit.inverse])
        return Estimates(sums(examiner, shares * self._fit.residuals, count), _beside(terms), loadings), weights

    def pooled_bias(self, role: Role) -> Estimates | None:
        """One gain for all the families whose own bias had to be left in, if even that is identified."""
        rows = self.rows
        own = rows.own_bank if role is Role.GENERATOR else rows.own_judge
        columns = [*self._additive_columns(self.knows_leniency), (np.zeros_like(rows.model), own.astype(float), 1)]
        fit = _fitted(rows, columns, self.shares)
        last = np.eye(len(fit.coefficients))[-1:]
        if not fit.identifies(last)[0]:
            return None
        terms = fit.summed(rows.cluster, self.shares * fit.residuals, rows.clusters)
        return Estimates(fit.coefficients[-1:], terms, last @ fit.inverse)

    def _widest_correction(self) -> tuple[Exclusion, bool, WithinItems]:
        """Leave out as many related rows as still lets every two models be compared."""
        rows, sitting = self.rows, np.flatnonzero(self.sitting)
        contrasts = np.eye(self._models + self._judges)[sitting]
        for knows_leniency in (True, False):
            for exclusion in exclusions(rows.own_bank, rows.own_judge, rows.model, self._models):
                if not knows_leniency and exclusion.by_role[Role.JUDGE].any():
                    continue
                fit = _fitted(rows, self._additive_columns(knows_leniency), rows.shares_of_answer(~exclusion.rows))
                if fit.identifies(contrasts - contrasts[0]).all():
                    return exclusion, knows_leniency, fit
        raise AssertionError("shared items join the models, so all the rows together compare them")

    def _additive_columns(self, with_leniency: bool) -> list[tuple[Codes, Array, int]]:
        rows, ones = self.rows, np.ones(len(self.rows))
        return [(rows.model, ones, self._models), (rows.judge, ones * with_leniency * rows.judged, self._judges)]

    def _sharpened(self, scale: Scale) -> tuple[Array, Array, WithinItems]:
        """The additive fit's abilities, each bank's expected slope, and one Gauss-Newton step from there."""
        rows, additive, width = self.rows, self._additive, scale[1] - scale[0]
        ability = additive.coefficients[: self._models]
        centre = np.average(ability[rows.model], weights=self.shares)
        ability = np.where(self.sitting, ability - centre, 0)
        # Near either end of the scale all gaps shrink, by p (1 - p) as on the logit scale.
        level = means(rows.bank, rows.value - ability[rows.model], self.shares, self._banks)
        share = (self.items * ((level - scale[0]) / width).clip(0, 1) + 2) / (self.items + 4)
        slope = share * (1 - share) / np.average(share * (1 - share), weights=self.items)
        columns = [
            (rows.model, slope[rows.bank], self._models),
            self._additive_columns(self.knows_leniency)[1],
            (rows.bank, ability[rows.model], self._banks),
            (rows.judge, ability[rows.model] * self.knows_leniency * rows.judged, self._judges),
            (np.zeros_like(rows.model), self._length, 1),
        ]
        noise = np.average(additive.residuals**2, weights=self.shares)
        answers = [sums(rows.bank, self.shares, self._banks), sums(rows.judge, self.shares, self._judges)]
        doubt = noise + (1 + np.concatenate(answers) / self.sitting.sum()) * (_SPECIALISM * width) ** 2
        ridge = np.concatenate([np.zeros(self._models + self._judges), doubt / _SHARPNESS_SPREAD**2, [0]])
        return ability, slope, _fitted(rows, columns, self.shares, ridge)

    def _shares_of_judges(self) -> Array:
        """By bank and judge. Every model is scored before this same mix of judges."""
        rows = self.rows
        known = (sums(rows.judge, self.counted, self._judges) > 0)[rows.judge] & self._in_mix[rows.item]
        in_item = ratio(known.astype(float), sums(rows.item, known, len(self._in_mix))[rows.item])
        shares = sums(rows.bank * self._judges + rows.judge, in_item, self._banks * self._judges)
        return ratio(shares.reshape(self._banks, -1), self.items[:, None]) * (self.knows_leniency and rows.judged[0])

    def _usual_row(self, bank_weights: Array) -> Array:
        """Each model's row of the design, averaged over the mix of banks and judges."""
        judges, ability = bank_weights @ self._judge_shares, self._ability[:, None]
        blocks = [
            bank_weights @ self._slope * np.eye(self._models),
            np.tile(judges, (self._models, 1)),
            ability * bank_weights,
            ability * judges,
            np.zeros((self._models, 1)),
        ]
        return np.hstack(blocks)


def _fitted(
    rows: Rows, columns: list[tuple[Codes, Array, int]], weights: Array, ridge: Array | None = None
) -> WithinItems:
    """Each entry of `columns` is a block of the design: a row's column within it, its value, and the block's width."""
    starts = np.cumsum([0, *(width for _, _, width in columns)])
    used = [(start + code, value) for start, (code, value, _) in zip(starts, columns, strict=False) if value.any()]
    indices, values = (np.column_stack(each).ravel() for each in zip(*used, strict=True))
    x = sparse.csr_array((values, indices, np.arange(len(rows) + 1) * len(used)), shape=(len(rows), starts[-1]))
    return WithinItems(x, rows.value, weights, rows.item, np.zeros(starts[-1]) if ridge is None else ridge)


def _beside(terms: list[sparse.csr_array]) -> sparse.csr_array:
    return sparse.csr_array(sparse.hstack(terms, format="csr"))
