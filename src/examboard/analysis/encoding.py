"""Encode a table of results as arrays of integer codes, which is what the statistics take."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from examboard.errors import InputError
from examboard.stats.arrays import Array, Codes, Mask, group_codes, means, representatives, sums
from examboard.stats.intervals import Scale
from examboard.vocabulary import Role

# The roles in which a model can favour its own family.
EXAMINER_ROLES = (Role.GENERATOR, Role.JUDGE)
# The name of the bank or judge in rows that give none.
UNNAMED = ""
# Beyond these, the least busy judges share one level. A crowd of people can be thousands.
MAX_JUDGES = 200
MAX_BANKS = 201


@dataclass(frozen=True)
class FactorLevels:
    """The names of the models, banks and judges. A code is a position in one of these lists."""

    models: list[str]
    banks: list[str]
    judges: list[str]
    families: Mapping[str, str]

    def family(self, name: str) -> str:
        return self.families.get(name, name)

    def related(self, examiners: list[str]) -> Mask:
        """Whether each examiner and each model are of one family."""
        theirs = np.array([self.family(model) for model in self.models])
        return np.array([(theirs == self.family(name)) & (name != UNNAMED) for name in examiners])


@dataclass(frozen=True)
class Rows:
    """Encoded results: every array has one entry for each score."""

    levels: FactorLevels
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

    def examiners(self, role: Role) -> tuple[Codes, list[str]]:
        """Each row's generator or judge, and the names that the codes stand for."""
        return (self.bank, self.levels.banks) if role is Role.GENERATOR else (self.judge, self.levels.judges)

    def own(self, role: Role) -> Mask:
        """Whether each row's model is of its generator's, or its judge's, family."""
        examiner, names = self.examiners(role)
        return self.levels.related(names)[examiner, self.model]

    @property
    def judged(self) -> Mask:
        return np.array([judge != UNNAMED for judge in self.levels.judges])[self.judge]

    def answer_weights(self, counted: Mask) -> Array:
        """Weights under which an answer counts once, however many of its judges are counted."""
        if len(self.levels.judges) == 1:
            return counted.astype(float)
        answer, answers = group_codes(self.item, self.model)
        return counted / np.maximum(sums(answer, counted, answers), 1)[answer]

    def components(self) -> Codes:
        """Each model's connected component, where two models are joined if they share an item."""
        # Joining each model to just one of those that share its item keeps the graph as small as the models.
        return self._components(self.model[representatives(self.item, int(self.item.max()) + 1)][self.item])

    def _components(self, partner: Codes) -> Codes:
        models = len(self.levels.models)
        pairs = np.bincount(self.model * models + partner, minlength=models**2).reshape(models, models)
        return connected_components(csr_array(pairs), directed=False)[1].astype(np.int64)

    def scale(self) -> Scale:
        """The score scale: 0 to 1 if that holds every score, or else the range of those from unrelated examiners."""
        values = self.value[~(self.own(Role.JUDGE) | self.own(Role.GENERATOR))]
        low, high = (float(end(values if len(values) else self.value)) for end in (np.min, np.max))
        if low >= 0 and high <= 1:
            return 0.0, 1.0
        return (low, high) if low < high else (min(low, 0.0), max(high, 0.0))


def factorize(table: pd.DataFrame, *columns: str) -> tuple[list[Codes], list[str]]:
    """Encode several columns against one sorted list of names. Blanks and absent columns become `UNNAMED`."""
    absent = np.full(len(table), -1), pd.Index([])
    found = [pd.factorize(table[column]) if column in table else absent for column in columns]
    names = {str(name) for _, distinct in found for name in distinct}
    if any((codes < 0).any() for codes, _ in found):
        names.add(UNNAMED)
    ordered = sorted(names)
    place = {name: position for position, name in enumerate(ordered)}
    # Code -1, a blank, takes the last entry.
    return [np.array([*(place[str(n)] for n in distinct), 0])[codes] for codes, distinct in found], ordered


def encode(table: pd.DataFrame, model: Codes, value: Array, models: list[str], families: Mapping[str, str]) -> Rows:
    """Encode the table's items, clusters, banks and judges, given each row's model and value."""
    (bank,), banks = factorize(table, "generator")
    (judge,), judges = factorize(table, "judge")
    if len(banks) > MAX_BANKS:
        raise InputError(
            f"The results name {len(banks):,} generators, over the limit of {MAX_BANKS}.\n"
            "Check that the column `generator` holds the model that wrote each item."
        )
    if len(judges) > MAX_JUDGES + 1:
        judge, judges = _pool_rare_judges(judge, judges, models, families)
    item = cluster = pd.factorize(table["item_id"], sort=True)[0].astype(np.int64, copy=False)
    # Ids may start again in each bank or cluster.
    if len(banks) > 1:
        item = cluster = group_codes(item, bank)[0]
    if "cluster" in table:
        given = pd.factorize(table["cluster"], sort=True)[0]
        item = group_codes(item, given + 1)[0]
        cluster = group_codes(np.where(given < 0, given.max() + 1 + item, given))[0]
    levels = FactorLevels(models, banks, judges, families)
    return Rows(levels, int(cluster.max()) + 1, np.arange(len(table)), item, cluster, bank, judge, model, value)


def encode_scores(scores: pd.DataFrame, families: Mapping[str, str], column: str = "score") -> Rows:
    """Encode a table of scores. Repeats of one answer before one judge become their mean."""
    (model,), models = factorize(scores, "model")
    rows = encode(scores, model, scores[column].to_numpy(dtype=float), models, families)
    same, count = group_codes(rows.item, rows.model, rows.judge)
    if count == len(rows):
        return rows
    return replace(rows.where(representatives(same, count)), value=means(same, rows.value, np.ones(len(rows)), count))


def _pool_rare_judges(
    judge: Codes, judges: list[str], models: list[str], families: Mapping[str, str]
) -> tuple[Codes, list[str]]:
    """Keep the busiest judges and the candidates' relatives, and give all the others one code."""
    candidate_families = {families.get(name, name) for name in models}
    kept = {judges[code] for code in np.argsort(-np.bincount(judge), kind="stable")[:MAX_JUDGES]}
    kept |= {name for name in judges if families.get(name, name) in candidate_families}
    others = "(other judges)"
    ordered = sorted(kept | {others})
    place = {name: position for position, name in enumerate(ordered)}
    return np.array([place[name if name in kept else others] for name in judges])[judge], ordered
