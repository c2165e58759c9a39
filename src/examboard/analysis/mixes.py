"""The uncorrected methods: each model's mean on each bank, mixed by equal weights or by Silencer's."""

import numpy as np
from scipy import sparse

from examboard.analysis.coded import Rows
from examboard.analysis.standing import Standing
from examboard.stats import silencer
from examboard.stats.arrays import Array, Codes, Mask, means, ratio, sums
from examboard.stats.estimates import Estimates, by_cluster, deviations

_MOST_DRAWS, _FEWEST_DRAWS = 2000, 200
_AFFORDABLE_PRODUCTS, _AFFORDABLE_CELLS = 2e9, 2e6


class Banks:
    """`table` is by bank and model, with NaN where there is no score."""

    def __init__(self, rows: Rows, weights: Array, groups: Codes) -> None:
        self._rows, self._groups = rows, groups
        self._shape = len(rows.cast.banks), len(rows.cast.models)
        self._cell, cells = rows.bank * self._shape[1] + rows.model, self._shape[0] * self._shape[1]
        self._shares = weights / sums(self._cell, weights, cells)[self._cell]
        self.table: Array = means(self._cell, rows.value, weights, cells, np.nan).reshape(self._shape)

    def mixed(self, bank_weights: Array) -> Standing:
        rows, models = self._rows, self._shape[1]
        weights = _among_present(bank_weights, self.table)[rows.bank, rows.model] * self._shares
        terms = by_cluster(rows.cluster, rows.model, weights * self._deviations(), (rows.clusters, models))
        scores = Estimates(mix(bank_weights, self.table), terms, np.eye(models))
        return Standing(scores, rows, weights, np.zeros(len(rows)), rows.scale(), self._groups)

    def resampled(self, weighting: str, panel: Mask) -> Estimates:
        """The reweighted mix. Its weights are found again in each draw of a wild cluster bootstrap."""
        rows, random = self._rows, np.random.default_rng(0)
        terms = by_cluster(
            rows.cluster, self._cell, self._shares * self._deviations(), (rows.clusters, self.table.size)
        )
        affordable = min(_AFFORDABLE_PRODUCTS / terms.nnz, _AFFORDABLE_CELLS / self.table.size)
        draws = int(np.clip(affordable, _FEWEST_DRAWS, _MOST_DRAWS))
        tables = np.repeat(self.table[None], draws, axis=0)
        for start in range(0, rows.clusters, 5000):
            block = terms[start : start + 5000]
            tables += (block.T @ random.choice([-1.0, 1.0], (block.shape[0], draws))).T.reshape(tables.shape)
        scores = mix(weigh(tables, rows, weighting, panel).weights, tables)
        estimate = mix(weigh(self.table, rows, weighting, panel).weights, self.table)
        return Estimates(estimate, sparse.csr_array((scores - scores.mean(axis=0)) / draws**0.5), np.eye(len(estimate)))

    def _deviations(self) -> Array:
        return deviations(self._rows.value, self._shares, self._cell, self._rows.cluster)


def mix(bank_weights: Array, table: Array) -> Array:
    mixed: Array = np.nansum(_among_present(bank_weights, table) * table, axis=-2)
    return mixed


def _among_present(bank_weights: Array, table: Array) -> Array:
    # The floor gives a score to a model that sat only banks of no weight.
    weights = np.maximum(bank_weights, 1e-300)[..., None] * ~np.isnan(table)
    return ratio(weights, weights.sum(axis=-2, keepdims=True))


def relative(table: Array, rows: Rows) -> Array:
    """Relative performance, from the scale's bottom if that is below 0. A gap counts as its bank's mean."""
    present = ~np.isnan(table)
    usual = ratio(np.nansum(table, axis=-1, keepdims=True), present.sum(axis=-1, keepdims=True).astype(float))
    return silencer.relative_performance(np.where(present, table, usual) - min(0.0, rows.scale()[0]))


def weigh(table: Array, rows: Rows, weighting: str, panel: Mask) -> silencer.Consensus:
    """With two banks nothing says which is right, and over two models a correlation is only ever 1 or -1."""
    banks = table.shape[-2]
    if banks < silencer.FEWEST or panel.sum() < silencer.FEWEST:
        return silencer.Consensus(np.full(table.shape[:-1], 1 / banks), 0, converged=True)
    own = rows.cast.related(rows.cast.banks)[:, panel]
    return silencer.consensus(relative(table[..., panel], rows), weighting, own)
