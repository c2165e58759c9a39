"""Whether a model has changed since it last answered the same items, or has learnt them by heart."""

import math
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from examboard.stats.arrays import Array, ratio
from examboard.stats.intervals import FEWEST_CLUSTERS, all_at_once

# Shared among the models, on top of the 5% that drift has.
_MEMORY_LEVEL = 0.01
_LEAST_GAIN = 0.05
_ROUNDS = 30


def changes(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """`model, anchors, change, low, high, drifted`, from two tables of `item_id, model, score`.

    The variance is what the differences would have if their signs were tossed, and the intervals hold for all the
    models at once. The items are the same, so how hard the rest of an exam is does not enter.
    """
    old, new = (each.groupby(["model", "item_id"])["score"].mean() for each in (before, after))
    differences = (new - old).dropna()
    by_model = differences.groupby(level="model")
    table = pd.DataFrame({"anchors": by_model.size(), "change": by_model.mean()})
    error = (differences**2).groupby(level="model").sum() ** 0.5 / table["anchors"]
    margin = (all_at_once(len(table)) * error).where(table["anchors"] >= FEWEST_CLUSTERS, 2.0)
    table = table.assign(low=(table["change"] - margin).clip(-1), high=(table["change"] + margin).clip(None, 1)).round(
        9
    )
    return table.assign(drifted=table["low"].gt(0) | table["high"].lt(0)).rename_axis("model").reset_index()


def drift(before: pd.DataFrame, now: pd.DataFrame, anchors: Collection[str]) -> pd.DataFrame:
    """`changes` on the anchors, and who does oddly well on them beside the fresh items."""
    sheet = now.pivot_table(index="item_id", columns="model", values="score")
    gain, z = _advantage(sheet.to_numpy(float), sheet.index.isin(list(anchors)))
    table = changes(before, now[now["item_id"].isin(anchors)]).set_index("model").reindex(sheet.columns)
    # A model that does no better on them than it did before has learnt nothing.
    no_better = table["change"].astype(float) <= _LEAST_GAIN
    memorised = (z > ndtri(1 - _MEMORY_LEVEL / len(z))) & (gain > _LEAST_GAIN) & ~no_better
    table = table.assign(old_over_new=gain.round(9), memorised=memorised, drifted=table["drifted"].eq(True))
    return table.assign(anchors=table["anchors"].fillna(0).astype(int)).rename_axis("model").reset_index()


def _advantage(scores: Array, is_old: "np.typing.NDArray[np.bool_]") -> tuple[Array, Array]:
    """A score test in Rasch's model, which allows for a harder exam spreading the models differently."""
    seen, y = ~np.isnan(scores), np.nan_to_num(scores)
    ability, ease = np.zeros(y.shape[1]), np.zeros((len(y), 1))
    for _ in range(_ROUNDS):
        for effect, axis in ((ease, 1), (ability, 0)):
            p = expit(ability + ease) * seen
            step = ((y - p).sum(axis=axis) - 0.01 * effect.ravel()) / ((p * (1 - p)).sum(axis=axis) + 0.01)
            effect += step.clip(-1, 1).reshape(effect.shape)
    p = expit(ability + ease) * seen
    coin = p * (1 - p)
    variance = coin * (1 - ratio(coin, coin.sum(axis=1, keepdims=True)))
    old, new = (variance[rows].sum(axis=0) for rows in (is_old, ~is_old))
    surplus = (y - p)[is_old].sum(axis=0)
    gain = ratio(surplus, seen[is_old].sum(axis=0).astype(float)) * ratio(old + new, new)
    return gain, ratio(surplus, np.sqrt(ratio(old * new, old + new)))


def shift_to_first_scale(
    leaderboard: pd.DataFrame, now: pd.DataFrame, earlier: pd.DataFrame, before: pd.DataFrame
) -> float:
    """Mean equating: an exam's ease is how far its models' scores lie above their scores on the anchors.

    `earlier` is the last edition's leaderboard. `now` and `before` are the scores on the anchors.
    """
    both = pd.concat([each.groupby(["model", "item_id"])["score"].mean() for each in (now, before)], axis=1).dropna()
    anchors = both.groupby(level="model").mean().to_numpy().T
    models = both.index.get_level_values("model").unique().sort_values()
    ours, theirs = leaderboard.set_index("model")["score"], earlier.set_index("model")["first_scale"]
    shifts = (theirs.reindex(models) - anchors[1]) - (ours.reindex(models) - anchors[0])
    return float(shifts.mean()) if len(models) else math.nan


def alarms(table: pd.DataFrame) -> Iterator[str]:
    for row in table.to_dict("records"):
        if row["drifted"]:
            yield (
                f"{row['model']} has drifted: on the same {row['anchors']:,} items its score moved by "
                f"{100 * row['change']:+.1f} points ({100 * row['low']:+.1f} to {100 * row['high']:+.1f})."
            )
        if row.get("memorised"):
            yield f"{row['model']} does oddly well on the old items beside the fresh ones, and may have memorised them."
