"""The default method for scores. It fits the parts of an exam apart, then scores every model on one mix of them."""

from dataclasses import replace

import numpy as np
from scipy.linalg import pinv

from examboard.analysis import mixes
from examboard.analysis.coded import Rows
from examboard.analysis.part import Part
from examboard.analysis.standing import Gain, SelfBias, Standing, differ_beyond_chance, gains, linked
from examboard.stats import silencer
from examboard.stats.arrays import Array, Codes, Mask, ratio, sums
from examboard.stats.estimates import Estimates, Support
from examboard.vocabulary import Role

# A correlation over fewer models than this is mostly noise.
FEWEST_MODELS_TO_REWEIGHT = 10


class Corrected:
    def __init__(self, rows: Rows, length: Array | None = None) -> None:
        """`length` is by row of the source table. If given, judged scores are taken at one common length."""
        self._rows, self._scale, models = rows, rows.scale(), len(rows.cast.models)
        self.groups = linked(rows.model, rows.item, models)
        self.parts = []
        for judged in np.unique(rows.judged):
            some = rows.where(rows.judged == judged)
            group = linked(some.model, some.item, models)[some.model]
            for each in np.flatnonzero(np.bincount(group)):
                part = some.where(group == each)
                self.parts.append(
                    Part(part, self._scale, length[part.source] if judged and length is not None else None)
                )
        self._items = np.array([part.items for part in self.parts])

    def weights(self) -> silencer.Consensus:
        """Equal, but for a bank under half the usual size. Among many models, times Silencer's weight."""
        items = self._items.sum(axis=0)
        even = np.minimum(1, 2 * items / np.median(items[items > 0]))
        plain = silencer.Consensus(even / even.sum(), 0, converged=True)
        models = len(self.groups)
        if models < FEWEST_MODELS_TO_REWEIGHT or self.groups.any() or (items > 0).sum() < silencer.FEWEST:
            return plain
        # So is one over models that hardly differ.
        if not differ_beyond_chance(self._scores(plain.weights)[0]):
            return plain
        found = mixes.weigh(self.by_bank(), self._rows, "consistency", np.ones(models, dtype=bool))
        return replace(found, weights=found.weights * even / (found.weights @ even))

    def by_bank(self) -> Array:
        tables = np.stack([part.by_bank() for part in self.parts])
        weights = self._items[:, :, None] * ~np.isnan(tables)
        return ratio(np.nansum(tables * weights, axis=0), weights.sum(axis=0), np.nan)

    def standing(self, bank_weights: Array) -> Standing:
        scores, by_part, shares = self._scores(bank_weights)
        pieces = []
        for part, share, own_scores in zip(self.parts, shares, by_part, strict=True):
            weight = part.item_weights(share)[part.rows.item] * part.shares
            ease, rest = part.ease_and_rest()
            # Only the sum of an item effect and an ability is pinned down, so each part gets one common level.
            level = np.average(rest, weights=weight) - np.average(own_scores[part.rows.model], weights=weight)
            pieces.append(np.array([part.rows.source, weight, ease + level, rest - level])[:, part.counted])
        kept, weights, eases, rests = np.hstack(pieces)
        position = np.zeros(int(self._rows.source.max()) + 1, dtype=np.int64)
        position[self._rows.source] = np.arange(len(self._rows))
        rows = replace(self._rows.where(position[kept.astype(np.int64)]), value=rests)
        apart = self._apart(by_part, shares.sum(axis=1))
        return Standing(scores, rows, weights, eases, self._scale, self.groups, apart)

    def self_bias(self) -> SelfBias:
        cast, left_in, pooled = self._rows.cast, {}, {}
        found: dict[tuple[str, Role], Gain] = {}
        for role, examiners in ((Role.GENERATOR, cast.banks), (Role.JUDGE, cast.judges)):
            if any(part.exclusion.by_role[role].any() for part in self.parts):
                measured = zip(examiners, self._gains(role, len(examiners)), strict=True)
                found |= {(name, role): gain for name, gain in measured if gain.rows}
            stuck = [(part, models) for part in self.parts if len(models := _still_credited(part, role))]
            if stuck:
                left_in[role] = sorted({cast.models[model] for _, models in stuck for model in models})
                part = max((part for part, _ in stuck), key=lambda part: part.items.sum())
                if estimate := part.pooled_bias(role):
                    rows = part.rows.where(_related(part.rows, role) & part.counted)
                    pooled[role] = gains(estimate, Support.of(0 * rows.model, rows.cluster, np.ones(len(rows)), 1))[0]
        return SelfBias(found, left_in, any(part.exclusion.rows.any() for part in self.parts), pooled)

    def _scores(self, bank_weights: Array) -> tuple[Estimates, Array, Array]:
        """Also each part's own scores, and its share of each bank's weight."""
        shares = np.maximum(bank_weights, 1e-12) * ratio(self._items, self._items.sum(axis=0))
        each = [part.scores(share / share.sum()) for part, share in zip(self.parts, shares, strict=True)]
        sitting = np.array([part.sitting for part in self.parts])
        scores = Estimates.stacked(each)
        mixed = scores.combined(_common_mix(sitting, shares.sum(axis=1), self.groups))
        return mixed, scores.value.reshape(sitting.shape), shares

    def _apart(self, by_part: Array, totals: Array) -> dict[str, Array]:
        apart = {}
        for name, judged in (("by_rule", False), ("by_judges", True)):
            weights = (
                np.array([part.sitting & (part.rows.judged[0] == judged) for part in self.parts]) * totals[:, None]
            )
            apart[name] = ratio((by_part * weights).sum(axis=0), weights.sum(axis=0), np.nan).clip(*self._scale)
        return apart

    def _gains(self, role: Role, count: int) -> list[Gain]:
        estimates, examiner, cluster, weight, totals = [], [], [], [], []
        for part in self.parts:
            estimate, weights = part.self_bias(role)
            codes, used = part.rows.bank if role is Role.GENERATOR else part.rows.judge, weights > 0
            estimates.append(estimate)
            totals.append(sums(codes, weights, count))
            examiner.append(codes[used])
            cluster.append(part.rows.cluster[used])
            weight.append(weights[used])
        shares = ratio(np.array(totals), np.sum(totals, axis=0))
        pooled = Estimates.stacked(estimates).combined(np.hstack([np.diag(share) for share in shares]))
        return gains(
            pooled, Support.of(np.concatenate(examiner), np.concatenate(cluster), np.concatenate(weight), count)
        )


def _related(rows: Rows, role: Role) -> Mask:
    return rows.own_bank if role is Role.GENERATOR else rows.own_judge


def _still_credited(part: Part, role: Role) -> Codes:
    return np.unique(part.rows.model[_related(part.rows, role) & part.counted])


def _common_mix(sitting: Mask, totals: Array, groups: Codes) -> Array:
    """Weights on each (part, model) score. A part that a model missed is filled in from those who sat both."""
    parts, models = sitting.shape
    mix = np.zeros((models, parts, models))
    design = np.hstack([np.repeat(np.eye(parts), models, axis=0), np.tile(np.eye(models), (parts, 1))])
    effects = pinv(design * sitting.reshape(-1, 1))
    for model in range(models):
        shares = totals * sitting[:, groups == groups[model]].any(axis=1)
        shares /= shares.sum()
        missed = shares * ~sitting[:, model]
        mix[model] = (missed @ effects[:parts] + missed.sum() * effects[parts + model]).reshape(parts, models)
        mix[model, :, model] += shares - missed
    return mix.reshape(models, -1)
