"""A table of results as arrays of codes, which is what the statistics take."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from examboard.errors import InputError
from examboard.stats.arrays import Array, Codes, Mask, means, one_of_each, renumbered, sums
from examboard.stats.intervals import Scale

# The name of the bank or judge in rows that give none.
NOBODY = ""
# Beyond these, the least busy judges share one set of terms. A crowd of people can be thousands.
MOST_JUDGES = 200
MOST_BANKS = 201


@dataclass(frozen=True)
class Cast:
    """Who takes part. A code is a position in one of these lists."""

    models: list[str]
    banks: list[str]
    judges: list[str]
    families: Mapping[str, str]

    def family(self, name: str) -> str:
        return self.families.get(name, name)

    def related(self, examiners: list[str]) -> Mask:
        """By examiner and model."""
        theirs = np.array([self.family(model) for model in self.models])
        return np.array([(theirs == self.family(name)) & (name != NOBODY) for name in examiners])


@dataclass(frozen=True)
class Rows:
    cast: Cast
    clusters: int
    # Each row's position in the table that it came from.
    source: Codes
    item: Codes
    cluster: Codes
    bank: Codes
    judge: Codes
    model: Codes
    value: Array

    def __len__(self) -> int:
        return len(self.value)

    def where(self, chosen: Mask | Codes) -> Self:
        if chosen.dtype == bool and chosen.all():
            return self
        arrays: dict[str, Any] = {name: a[chosen] for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        return replace(self, **arrays)

    @property
    def own_bank(self) -> Mask:
        return self.cast.related(self.cast.banks)[self.bank, self.model]

    @property
    def own_judge(self) -> Mask:
        return self.cast.related(self.cast.judges)[self.judge, self.model]

    @property
    def judged(self) -> Mask:
        named: Mask = np.array([judge != NOBODY for judge in self.cast.judges])[self.judge]
        return named

    def shares_of_answer(self, counted: Mask) -> Array:
        """Weights under which an answer counts once, however many of its judges are counted."""
        if len(self.cast.judges) == 1:
            return counted.astype(float)
        answer, answers = renumbered(self.item, self.model)
        shares: Array = counted / np.maximum(sums(answer, counted, answers), 1)[answer]
        return shares

    def scale(self) -> Scale:
        """0 to 1 if that holds every score, or else their range. What a family gave itself has no say."""
        values = self.value[~(self.own_judge | self.own_bank)]
        low, high = (float(end(values if len(values) else self.value)) for end in (np.min, np.max))
        if low >= 0 and high <= 1:
            return 0.0, 1.0
        return (low, high) if low < high else (min(low, 0.0), max(high, 0.0))


def names(table: pd.DataFrame, *columns: str) -> tuple[list[Codes], list[str]]:
    """The codes of each column, into one sorted list of names."""
    found = [
        pd.factorize(table[column]) if column in table else (np.full(len(table), -1), pd.Index([]))
        for column in columns
    ]
    listed = {str(name) for _, distinct in found for name in distinct}
    ordered = sorted(listed | ({NOBODY} if any((codes < 0).any() for codes, _ in found) else set()))
    place = {name: position for position, name in enumerate(ordered)}
    # Code -1, a blank, takes the last entry.
    return [np.array([*(place[str(n)] for n in distinct), 0])[codes] for codes, distinct in found], ordered


def coded(table: pd.DataFrame, model: Codes, value: Array, models: list[str], families: Mapping[str, str]) -> Rows:
    (bank,), banks = names(table, "generator")
    (judge,), judges = names(table, "judge")
    if len(banks) > MOST_BANKS:
        raise InputError(
            f"The results name {len(banks):,} generators, over the limit of {MOST_BANKS}.\n"
            "Check that the column `generator` holds the model that wrote each item."
        )
    if len(judges) > MOST_JUDGES + 1:
        judge, judges = _busiest(judge, judges, {families.get(name, name) for name in models}, families)
    item = cluster = pd.factorize(table["item_id"], sort=True)[0].astype(np.int64, copy=False)
    # Ids may start again in each bank or cluster.
    if len(banks) > 1:
        item = cluster = renumbered(item, bank)[0]
    if "cluster" in table:
        given = pd.factorize(table["cluster"], sort=True)[0]
        item = renumbered(item, given + 1)[0]
        cluster = renumbered(np.where(given < 0, given.max() + 1 + item, given))[0]
    cast = Cast(models, banks, judges, families)
    return Rows(cast, int(cluster.max()) + 1, np.arange(len(table)), item, cluster, bank, judge, model, value)


def coded_scores(scores: pd.DataFrame, families: Mapping[str, str], column: str = "score") -> Rows:
    """Repeats of one answer before one judge become their mean."""
    (model,), models = names(scores, "model")
    rows = coded(scores, model, scores[column].to_numpy(dtype=float), models, families)
    same, count = renumbered(rows.item, rows.model, rows.judge)
    if count == len(rows):
        return rows
    return replace(rows.where(one_of_each(same, count)), value=means(same, rows.value, np.ones(len(rows)), count))


def _busiest(
    judge: Codes, judges: list[str], sitting: set[str], families: Mapping[str, str]
) -> tuple[Codes, list[str]]:
    counts = np.bincount(judge)
    kept = {judges[code] for code in np.argsort(-counts, kind="stable")[:MOST_JUDGES]}
    kept |= {name for name in judges if families.get(name, name) in sitting}
    others = "(other judges)"
    ordered = sorted(kept | {others})
    place = {name: position for position, name in enumerate(ordered)}
    return np.array([place[name if name in kept else others] for name in judges])[judge], ordered
