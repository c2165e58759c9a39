"""Whether a model has changed since it last answered the same items (the anchors), or has memorised them."""

import math
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from examboard.stats.arrays import Array, Mask, ratio
from examboard.stats.intervals import MIN_CLUSTERS, sidak_z

# Shared among the models, on top of the 5% that drift has.
_MEMORISATION_LEVEL = 0.01
_MIN_GAIN = 0.05
_ROUNDS = 30


def changes(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """Each model's `anchors, change, low, high, drifted` between two tables of `item_id, model, score`.

    The variance is what the differences would have if their signs were random, and the intervals hold for all the
    models at once. The items are the same, so how hard the rest of an exam is does not enter.
    """
    old, new = (each.groupby(["model", "item_id"])["score"].mean() for each in (before, after))
    differences = (new - old).dropna()
    by_model = differences.groupby(level="model")
    table = pd.DataFrame({"anchors": by_model.size(), "change": by_model.mean()})
    error = (differences**2).groupby(level="model").sum() ** 0.5 / table["anchors"]
    margin = (sidak_z(len(table)) * error).where(table["anchors"] >= MIN_CLUSTERS, 2.0)
    low, high = (table["change"] - margin).clip(lower=-1), (table["change"] + margin).clip(upper=1)
    table = table.assign(low=low, high=high).round(9)
    return table.assign(drifted=table["low"].gt(0) | table["high"].lt(0)).rename_axis("model").reset_index()


def drift(before: pd.DataFrame, now: pd.DataFrame, anchors: Collection[str]) -> pd.DataFrame:
    """The `changes` on the anchors, and which models do suspiciously better on them than on the fresh items."""
    matrix = now.pivot_table(index="item_id", columns="model", values="score")
    gain, z = _anchor_advantage(matrix.to_numpy(float), matrix.index.isin(list(anchors)))
    table = changes(before, now[now["item_id"].isin(anchors)]).set_index("model").reindex(matrix.columns)
    # A model that does no better on them than it did before has learnt nothing.
    no_better = table["change"].astype(float) <= _MIN_GAIN
    memorised = (z > ndtri(1 - _MEMORISATION_LEVEL / len(z))) & (gain > _MIN_GAIN) & ~no_better
    table = table.assign(old_over_new=gain.round(9), memorised=memorised, drifted=table["drifted"].eq(True))
    return table.assign(anchors=table["anchors"].fillna(0).astype(int)).rename_axis("model").reset_index()


def _anchor_advantage(scores: Array, is_anchor: Mask) -> tuple[Array, Array]:
    """Each model's gain on the anchors, and its z from a score test in Rasch's model, which allows for harder exams."""
    seen, y = ~np.isnan(scores), np.nan_to_num(scores)
    ability, item_effect = np.zeros(y.shape[1]), np.zeros((len(y), 1))
    for _ in range(_ROUNDS):
        for effect, axis in ((item_effect, 1), (ability, 0)):
            p = np.where(seen, expit(ability + item_effect), 0)
            step = ((y - p).sum(axis=axis) - 0.01 * effect.ravel()) / ((p * (1 - p)).sum(axis=axis) + 0.01)
            effect += step.clip(-1, 1).reshape(effect.shape)
    p = np.where(seen, expit(ability + item_effect), 0)
    bernoulli = p * (1 - p)
    variance = bernoulli * (1 - ratio(bernoulli, bernoulli.sum(axis=1, keepdims=True)))
    old, new = (variance[rows].sum(axis=0) for rows in (is_anchor, ~is_anchor))
    residual = (y - p)[is_anchor].sum(axis=0)
    gain = ratio(residual, seen[is_anchor].sum(axis=0).astype(float)) * ratio(old + new, new)
    return gain, ratio(residual, np.sqrt(ratio(old * new, old + new)))


def shift_to_first_scale(
    leaderboard: pd.DataFrame, now: pd.DataFrame, earlier: pd.DataFrame, before: pd.DataFrame
) -> float:
    """What to add to the scores to put them on the first edition's scale, by mean equating on the anchors.

    `earlier` is the last edition's leaderboard. `now` and `before` are the scores on the anchors.
    """
    both = pd.concat([each.groupby(["model", "item_id"])["score"].mean() for each in (now, before)], axis=1).dropna()
    anchors = both.groupby(level="model").mean().to_numpy().T
    models = both.index.get_level_values("model").unique().sort_values()
    ours, theirs = leaderboard.set_index("model")["score"], earlier.set_index("model")["first_scale"]
    shifts = (theirs.reindex(models) - anchors[1]) - (ours.reindex(models) - anchors[0])
    return float(shifts.mean()) if len(models) else math.nan


def alarms(table: pd.DataFrame) -> Iterator[str]:
    """A warning for each model that has drifted or memorised."""
    for row in table.to_dict("records"):
        if row["drifted"]:
            yield (
                f"{row['model']} has drifted: on the same {row['anchors']:,} items its score moved by "
                f"{100 * row['change']:+.1f} points ({100 * row['low']:+.1f} to {100 * row['high']:+.1f})."
            )
        if row.get("memorised"):
            yield f"{row['model']} does oddly well on the old items beside the fresh ones, and may have memorised them."
