"""Whether the winner hangs on one generator, one judge, or the answers that went wrong; and scores by topic.

Each is one step from the fit: the counted scores, net of their items' ease and their judges' leniency, are averaged
again without some rows. That takes one pass over the rows, where fitting again would take one fit for each examiner.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from examboard.analysis.coded import NOBODY, names
from examboard.analysis.decision import rounded
from examboard.analysis.standing import Standing
from examboard.stats.arrays import Array, Codes, Mask, means, ratio, renumbered, sums
from examboard.vocabulary import Role

FORFEITS, MISSING = "forfeits", "missing"
_MOST_GROUPS = 200


def robustness(standing: Standing, forfeited: Mask, missing_share: Array) -> pd.DataFrame:
    """`check, without, leader, holds`. `forfeited` is by row of the source table, and `missing_share` by model."""
    rows, score = standing.rows, rounded(standing.scores.value)
    best = int(np.argmax(score))
    changed: list[tuple[str, str | None, Array]] = []
    for role, examiner, listed in (
        (Role.GENERATOR, rows.bank, rows.cast.banks),
        (Role.JUDGE, rows.judge, rows.cast.judges),
    ):
        if len(set(listed) - {NOBODY}) > 1:
            each = zip(listed, _without_each(standing, examiner, len(listed)), strict=True)
            changed += [(str(role), name, scores) for name, scores in each if name != NOBODY]
    if forfeited.any():
        changed.append((FORFEITS, None, _without_each(standing, forfeited[rows.source].astype(np.int64), 2)[1]))
    if missing_share.any():
        worst = np.where(np.arange(len(score)) == best, *standing.scale)
        changed.append((MISSING, None, score + missing_share * (worst - score)))
    checks = []
    for check, without, scores in changed if len(score) > 1 else ():
        holds = bool(rounded(scores)[best] >= rounded(scores).max())
        checks.append((check, without, rows.cast.models[best if holds else int(np.argmax(rounded(scores)))], holds))
    return pd.DataFrame(checks, columns=["check", "without", "leader", "holds"]).astype({"holds": bool})


def _totals(standing: Standing, group: Codes, groups: int) -> tuple[Array, Array, Array]:
    """By group and model: the weight, and the weighted sum of departures from the model's usual; and the cell."""
    rows, models = standing.rows, len(standing.groups)
    cell, usual = group * models + rows.model, means(rows.model, rows.value, standing.weights, models)
    weights = sums(cell, standing.weights, groups * models).reshape(groups, models)
    departures = sums(cell, standing.weights * rows.value, groups * models).reshape(groups, models) - weights * usual
    return weights, departures, np.bincount(cell, minlength=groups * models).reshape(groups, models).astype(float)


def _without_each(standing: Standing, group: Codes, groups: int) -> Array:
    weights, departures, counts = _totals(standing, group, groups)
    left = np.where(counts.sum(axis=0) > counts, weights.sum(axis=0) - weights, 0)
    return standing.scores.value + ratio(departures.sum(axis=0) - departures, left)


def breakdown(standing: Standing, source: pd.DataFrame) -> pd.DataFrame:
    """`by, group, model, score, items`, for the commonest topics and capabilities."""
    columns = ["by", "group", "model", "score", "items"]
    parts = [row for by in ("capability", "topic") if by in source for row in _by(standing, source, by)]
    return pd.DataFrame(parts, columns=columns).astype({"score": float, "items": int})


def _by(standing: Standing, source: pd.DataFrame, by: str) -> Iterator[tuple[str, str, str, float, int]]:
    rows, ((group,), listed) = standing.rows, names(source, by)
    common = np.sort(np.argsort(-np.bincount(group), kind="stable")[:_MOST_GROUPS])
    place = np.full(len(listed), len(common))
    place[common] = np.arange(len(common))
    group, groups, models = place[group[rows.source]], len(common) + 1, len(standing.groups)
    weights, departures, _ = _totals(standing, group, groups)
    ease = means(group, standing.ease, standing.weights, groups) - np.average(standing.ease, weights=standing.weights)
    scores = rounded((standing.scores.value + ratio(departures, weights) + ease[:, None]).clip(*standing.scale))
    answer, answers = renumbered(rows.item, rows.model)
    once = 1 / np.bincount(answer, minlength=answers)[answer]
    items = sums(group * models + rows.model, once, groups * models).reshape(groups, models).round()
    for position, model in zip(*np.nonzero(items[:-1]), strict=True):
        if (name := listed[common[position]]) != NOBODY and len(listed) > 1:
            yield by, name, rows.cast.models[model], float(scores[position, model]), int(items[position, model])
