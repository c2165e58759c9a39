"""The default ranking of scores: fit the parts of an exam separately, then score every model on one mix of them."""

from dataclasses import replace

import numpy as np
from scipy.linalg import pinv

from examboard.analysis import bank_means
from examboard.analysis.encoding import EXAMINER_ROLES, Rows
from examboard.analysis.fixed_effects import FixedEffectsModel
from examboard.analysis.ranking_fit import BiasEstimate, RankingFit, SelfBias, bias_estimates, differ_beyond_chance
from examboard.stats import silencer
from examboard.stats.arrays import Array, Codes, Mask, ratio, representatives, sums
from examboard.stats.estimates import Estimates, SampleSize
from examboard.vocabulary import Role

# A correlation over fewer models than this is mostly noise.
MIN_MODELS_TO_REWEIGHT = 10


class CorrectedScores:
    """A fixed-effects model for each part. Given each source row's `length`, judged scores are controlled for it."""

    def __init__(self, rows: Rows, length: Array | None = None) -> None:
        self._rows, self._scale, self.components = rows, rows.scale(), rows.components()
        self.parts = []
        for judged in np.unique(rows.judged):
            some = rows.where(rows.judged == judged)
            component = some.components()[some.model]
            for each in np.flatnonzero(np.bincount(component)):
                part = some.where(component == each)
                lengths = length[part.source] if judged and length is not None else None
                self.parts.append(FixedEffectsModel(part, self._scale, lengths))
        self._items = np.array([part.bank_sizes for part in self.parts])

    def weights(self) -> silencer.Consensus:
        """Weigh the banks equally, but for one under half the usual size. Among many models, apply Silencer too."""
        items = self._items.sum(axis=0)
        even = np.minimum(1, 2 * items / np.median(items[items > 0]))
        unweighted = silencer.Consensus(even / even.sum())
        models = len(self.components)
        if models < MIN_MODELS_TO_REWEIGHT or self.components.any() or (items > 0).sum() < silencer.MIN_PANEL:
            return unweighted
        # A correlation over models that hardly differ is noise too.
        if not differ_beyond_chance(self._scores(unweighted.weights)[0]):
            return unweighted
        found = bank_means.silencer_weights(self.by_bank(), self._rows, "consistency", np.ones(models, dtype=bool))
        return replace(found, weights=found.weights * even / (found.weights @ even))

    def by_bank(self) -> Array:
        """Corrected scores by bank and model, averaged over the parts by their numbers of items."""
        tables = np.stack([part.by_bank() for part in self.parts])
        weights = np.where(np.isnan(tables), 0, self._items[:, :, None])
        return ratio(np.nansum(tables * weights, axis=0), weights.sum(axis=0), np.nan)

    def ranking_fit(self, bank_weights: Array) -> RankingFit:
        """Score the models under these weights, and gather the rows that counted in every part."""
        scores, by_part, shares = self._scores(bank_weights)
        pieces = []
        for part, share, own_scores in zip(self.parts, shares, by_part, strict=True):
            weight = part.item_weights(share)[part.rows.item] * part.weights
            item_effect, net = part.decompose()
            # Only the sum of an item effect and an ability is pinned down, so each part gets one common level.
            level = np.average(net, weights=weight) - np.average(own_scores[part.rows.model], weights=weight)
            pieces.append(np.array([part.rows.source, weight, item_effect + level, net - level])[:, part.counted])
        kept, weights, item_effects, nets = np.hstack(pieces)
        position = representatives(self._rows.source, int(self._rows.source.max()) + 1)
        rows = replace(self._rows.where(position[kept.astype(np.int64)]), value=nets)
        by_grading = self._by_grading(by_part, shares.sum(axis=1))
        return RankingFit(scores, rows, weights, item_effects, self._scale, self.components, by_grading)

    def self_bias(self) -> SelfBias:
        """Measure each examiner's self-bias, and pool it where the parts could not exclude the related rows."""
        gains, uncorrected, pooled = {}, {}, {}
        for role in EXAMINER_ROLES:
            if any(part.excluded[role].any() for part in self.parts):
                names = self._rows.examiners(role)[1]
                measured = zip(names, self._gains(role, len(names)), strict=True)
                gains.update({(name, role): gain for name, gain in measured if gain.rows})
            kept = {part: part.rows.where(part.rows.own(role) & part.counted) for part in self.parts}
            kept = {part: rows for part, rows in kept.items() if len(rows)}
            if kept:
                models = np.unique(np.concatenate([rows.model for rows in kept.values()]))
                uncorrected[role] = [self._rows.levels.models[model] for model in models]
                largest = max(kept, key=lambda part: part.bank_sizes.sum())
                if estimate := largest.pooled_bias(role):
                    rows = kept[largest]
                    sample = SampleSize.of(np.zeros_like(rows.model), rows.cluster, np.ones(len(rows)), 1)
                    pooled[role] = bias_estimates(estimate, sample)[0]
        return SelfBias(gains, uncorrected, not all(part.counted.all() for part in self.parts), pooled)

    def _scores(self, bank_weights: Array) -> tuple[Estimates, Array, Array]:
        """The overall scores, each part's own scores, and each part's share of each bank's weight."""
        shares = np.maximum(bank_weights, 1e-12) * ratio(self._items, self._items.sum(axis=0))
        each = [part.scores(share / share.sum()) for part, share in zip(self.parts, shares, strict=True)]
        present = np.array([part.present for part in self.parts])
        scores = Estimates.stacked(each)
        mixed = scores.combined(_common_mix(present, shares.sum(axis=1), self.components))
        return mixed, scores.value.reshape(present.shape), shares

    def _by_grading(self, by_part: Array, totals: Array) -> dict[str, Array]:
        """The scores on the rule-graded parts alone, and on the judged parts alone."""
        scores = {}
        for name, judged in (("by_rule", False), ("by_judges", True)):
            included = np.array([part.present & (part.rows.judged[0] == judged) for part in self.parts])
            weights = np.where(included, totals[:, None], 0)
            scores[name] = ratio((by_part * weights).sum(axis=0), weights.sum(axis=0), np.nan).clip(*self._scale)
        return scores

    def _gains(self, role: Role, count: int) -> list[BiasEstimate]:
        """Each examiner's self-bias, averaged over the parts by its number of answers in each."""
        estimates, weights = zip(*(part.self_bias(role) for part in self.parts), strict=True)
        examiners = [part.rows.examiners(role)[0] for part in self.parts]
        totals = np.array([sums(codes, each, count) for codes, each in zip(examiners, weights, strict=True)])
        shares = ratio(totals, totals.sum(axis=0))
        pooled = Estimates.stacked(estimates).combined(np.hstack([np.diag(share) for share in shares]))
        examiner, weight = np.concatenate(examiners), np.concatenate(weights)
        cluster, used = np.concatenate([part.rows.cluster for part in self.parts]), weight > 0
        return bias_estimates(pooled, SampleSize.of(examiner[used], cluster[used], weight[used], count))


def _common_mix(present: Mask, totals: Array, components: Codes) -> Array:
    """Weights on each (part, model) score. A part that a model missed is filled in from those who sat both."""
    parts, models = present.shape
    mix = np.zeros((models, parts, models))
    design = np.hstack([np.repeat(np.eye(parts), models, axis=0), np.tile(np.eye(models), (parts, 1))])
    effects = pinv(design * present.reshape(-1, 1))
    for model in range(models):
        shares = np.where(present[:, components == components[model]].any(axis=1), totals, 0)
        shares /= shares.sum()
        missed = np.where(present[:, model], 0, shares)
        mix[model] = (missed @ effects[:parts] + missed.sum() * effects[parts + model]).reshape(parts, models)
        mix[model, :, model] += shares - missed
    return mix.reshape(models, -1)
