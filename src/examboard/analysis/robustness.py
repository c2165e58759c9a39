"""Whether the winner depends on one generator, one judge, or the answers that went wrong; and scores by topic.

Each is one step from the fit: the counted scores, net of item effects and of the judges' leniency, are averaged
again without some rows. That takes one pass over the rows, where fitting again would take one fit for each examiner.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from examboard.analysis.encoding import EXAMINER_ROLES, UNNAMED, factorize
from examboard.analysis.leaderboard import rounded
from examboard.analysis.ranking_fit import RankingFit
from examboard.stats.arrays import Array, Codes, Mask, group_codes, means, ratio, sums

FORFEITS, MISSING = "forfeits", "missing"
_MAX_GROUPS = 200


def robustness(fit: RankingFit, forfeited: Mask, missing_share: Array) -> pd.DataFrame:
    """Whether the lead holds under each check. `forfeited` is by source row, and `missing_share` by model."""
    rows, score, columns = fit.rows, rounded(fit.scores.value), ["check", "without", "leader", "holds"]
    if len(score) == 1:
        return pd.DataFrame(columns=columns).astype({"holds": bool})
    best = int(np.argmax(score))
    changed: list[tuple[str, str | None, Array]] = []
    for role in EXAMINER_ROLES:
        examiner, names = rows.examiners(role)
        if len(set(names) - {UNNAMED}) > 1:
            each = zip(names, _without_each(fit, examiner, len(names)), strict=True)
            changed += [(str(role), name, scores) for name, scores in each if name != UNNAMED]
    if forfeited.any():
        changed.append((FORFEITS, None, _without_each(fit, forfeited[rows.source].astype(np.int64), 2)[1]))
    if missing_share.any():
        worst = np.where(np.arange(len(score)) == best, *fit.scale)
        changed.append((MISSING, None, score + missing_share * (worst - score)))
    checks = []
    for check, without, scores in changed:
        holds = bool(rounded(scores)[best] >= rounded(scores).max())
        leader = best if holds else int(np.argmax(rounded(scores)))
        checks.append((check, without, rows.levels.models[leader], holds))
    return pd.DataFrame(checks, columns=columns).astype({"holds": bool})


def _totals(fit: RankingFit, group: Codes, groups: int) -> tuple[Array, Array, Array]:
    """By group and model: the total weight, the weighted deviations from the model's mean, and the row count."""
    rows, models = fit.rows, len(fit.components)
    cell, model_means = group * models + rows.model, means(rows.model, rows.value, fit.weights, models)
    weights = sums(cell, fit.weights, groups * models).reshape(groups, models)
    deviations = sums(cell, fit.weights * rows.value, groups * models).reshape(groups, models) - weights * model_means
    return weights, deviations, np.bincount(cell, minlength=groups * models).reshape(groups, models).astype(float)


def _without_each(fit: RankingFit, group: Codes, groups: int) -> Array:
    """The scores with each group of rows left out in turn, by group and model."""
    weights, deviations, counts = _totals(fit, group, groups)
    left = np.where(counts.sum(axis=0) > counts, weights.sum(axis=0) - weights, 0)
    return fit.scores.value + ratio(deviations.sum(axis=0) - deviations, left)


def breakdown(fit: RankingFit, source: pd.DataFrame) -> pd.DataFrame:
    """A table of `by, group, model, score, items`, for the commonest topics and capabilities."""
    columns = ["by", "group", "model", "score", "items"]
    parts = [row for by in ("capability", "topic") if by in source for row in _by(fit, source, by)]
    return pd.DataFrame(parts, columns=columns).astype({"score": float, "items": int})


def _by(fit: RankingFit, source: pd.DataFrame, by: str) -> Iterator[tuple[str, str, str, float, int]]:
    """Each model's score and number of items in each group of the column `by`."""
    rows, ((group,), names) = fit.rows, factorize(source, by)
    common = np.sort(np.argsort(-np.bincount(group), kind="stable")[:_MAX_GROUPS])
    place = np.full(len(names), len(common))
    place[common] = np.arange(len(common))
    group, groups, models = place[group[rows.source]], len(common) + 1, len(fit.components)
    weights, deviations, _ = _totals(fit, group, groups)
    item_effect = means(group, fit.item_effect, fit.weights, groups) - np.average(fit.item_effect, weights=fit.weights)
    scores = rounded((fit.scores.value + ratio(deviations, weights) + item_effect[:, None]).clip(*fit.scale))
    answer, answers = group_codes(rows.item, rows.model)
    once = 1 / np.bincount(answer, minlength=answers)[answer]
    items = sums(group * models + rows.model, once, groups * models).reshape(groups, models).round()
    for position, model in zip(*np.nonzero(items[:-1]), strict=True):
        if (name := names[common[position]]) != UNNAMED and len(names) > 1:
            yield by, name, rows.levels.models[model], float(scores[position, model]), int(items[position, model])
