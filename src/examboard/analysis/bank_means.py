"""The uncorrected methods: each model's mean on each bank, mixed by equal weights or by Silencer's."""

import numpy as np
from scipy import sparse

from examboard.analysis.encoding import Rows
from examboard.analysis.ranking_fit import RankingFit
from examboard.stats import silencer
from examboard.stats.arrays import Array, Codes, Mask, crosstab, means, ratio, sums
from examboard.stats.estimates import Estimates, adjusted_residuals

_MAX_DRAWS, _MIN_DRAWS = 2000, 200
_AFFORDABLE_PRODUCTS, _AFFORDABLE_CELLS = 2e9, 2e6


class BankMeans:
    """Each model's plain mean on each bank. `table` is by bank and model, with NaN where there is no score."""

    def __init__(self, rows: Rows, weights: Array, components: Codes) -> None:
        self._rows, self._components = rows, components
        self._shape = len(rows.levels.banks), len(rows.levels.models)
        self._cell, cells = rows.bank * self._shape[1] + rows.model, self._shape[0] * self._shape[1]
        self._shares = weights / sums(self._cell, weights, cells)[self._cell]
        self.table: Array = means(self._cell, rows.value, weights, cells, np.nan).reshape(self._shape)

    def mixed(self, bank_weights: Array) -> RankingFit:
        """Score the models under fixed weights for the banks."""
        rows, models = self._rows, self._shape[1]
        weights = _among_present(bank_weights, self.table)[rows.bank, rows.model] * self._shares
        influence = crosstab(rows.cluster, rows.model, weights * self._errors(), (rows.clusters, models))
        scores = Estimates(mix(bank_weights, self.table), influence, np.eye(models))
        return RankingFit(scores, rows, weights, np.zeros(len(rows)), rows.scale(), self._components)

    def resampled(self, weighting: str, panel: Mask) -> Estimates:
        """Score the models under Silencer's weights, found again in each draw of a wild cluster bootstrap."""
        rows, random = self._rows, np.random.default_rng(0)
        influence = crosstab(rows.cluster, self._cell, self._shares * self._errors(), (rows.clusters, self.table.size))
        affordable = min(_AFFORDABLE_PRODUCTS / influence.nnz, _AFFORDABLE_CELLS / self.table.size)
        draws = int(np.clip(affordable, _MIN_DRAWS, _MAX_DRAWS))
        tables = np.repeat(self.table[None], draws, axis=0)
        for start in range(0, rows.clusters, 5000):
            block = influence[start : start + 5000]
            tables += (block.T @ random.choice([-1.0, 1.0], (block.shape[0], draws))).T.reshape(tables.shape)
        scores = mix(silencer_weights(tables, rows, weighting, panel).weights, tables)
        estimate = mix(silencer_weights(self.table, rows, weighting, panel).weights, self.table)
        return Estimates(estimate, sparse.csr_array((scores - scores.mean(axis=0)) / draws**0.5), np.eye(len(estimate)))

    def _errors(self) -> Array:
        return adjusted_residuals(self._rows.value, self._shares, self._cell, self._rows.cluster)


def mix(bank_weights: Array, table: Array) -> Array:
    """Each model's weighted mean over the banks on which it has a score."""
    return np.asarray(np.nansum(_among_present(bank_weights, table) * table, axis=-2))


def _among_present(bank_weights: Array, table: Array) -> Array:
    # The floor gives a score to a model that sat only banks of no weight.
    weights = np.where(np.isnan(table), 0, np.maximum(bank_weights, 1e-300)[..., None])
    return ratio(weights, weights.sum(axis=-2, keepdims=True))


def relative_performance(table: Array, rows: Rows) -> Array:
    """Relative performance, from the scale's bottom if that is below 0. A gap counts as its bank's mean."""
    present = ~np.isnan(table)
    usual = ratio(np.nansum(table, axis=-1, keepdims=True), present.sum(axis=-1, keepdims=True).astype(float))
    return silencer.relative_performance(np.where(present, table, usual) - min(0.0, rows.scale()[0]))


def silencer_weights(table: Array, rows: Rows, weighting: str, panel: Mask) -> silencer.Consensus:
    """Run Silencer's reweighting on the scores of the models in `panel`."""
    banks = table.shape[-2]
    # With two banks nothing says which is right, and over two models a correlation is only ever 1 or -1.
    if banks < silencer.MIN_PANEL or panel.sum() < silencer.MIN_PANEL:
        return silencer.Consensus(np.full(table.shape[:-1], 1 / banks))
    own = rows.levels.related(rows.levels.banks)[:, panel]
    return silencer.consensus(relative_performance(table[..., panel], rows), weighting, own)
