"""From a table of scores to a leaderboard, with self-bias measured and removed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from examboard.analysis.parts import Part
from examboard.progress import plural
from examboard.stats import silencer
from examboard.stats.additive import Array
from examboard.stats.resampling import interval, simultaneous_margins
from examboard.vocabulary import SCORED_ZERO, Role

# With fewer items than this, resampling them says too little to separate two models or to find a bias.
FEWEST_ITEMS = 30
# A correlation over fewer models than this is mostly noise, so `corrected` then weighs the banks equally.
FEWEST_MODELS_TO_REWEIGHT = 10
_DECIMALS = 12


@dataclass(frozen=True)
class Ranking:
    leaderboard: pd.DataFrame
    pairs: pd.DataFrame
    bias: pd.DataFrame
    weights: pd.DataFrame
    warnings: list[str]


def rank(scores: pd.DataFrame, families: Mapping[str, str], method: str = "corrected") -> Ranking:
    """`scores` has `item_id, model, generator, judge, status, score`. Rule-graded rows have no judge."""
    scored = scores.dropna(subset="score")
    banks, models = sorted(scored["generator"].unique()), sorted(scored["model"].unique())
    judged = scored["judge"].notna()
    parts = {
        name: Part(rows, banks, models, families, seed)
        for seed, (name, rows) in enumerate({"by_rule": scored[~judged], "by_judges": scored[judged]}.items())
        if len(rows)
    }
    items = np.array([part.items for part in parts.values()], dtype=float)
    raw_parts = np.stack([part.raw() for part in parts.values()], axis=1)
    corrected_parts = np.stack([part.corrected() for part in parts.values()], axis=1)
    shown_parts = corrected_parts if method == "corrected" else raw_parts
    raw, shown = (_weighted_mean(each, items[:, :, None], axis=1) for each in (raw_parts, shown_parts))
    paper = _consensus(raw if method == "silencer" else raw[:1])
    uniform = np.full((1, len(banks)), 1 / len(banks))
    chosen = paper if method == "silencer" else silencer.Consensus(uniform, 0, converged=True)
    if method == "corrected" and len(models) >= FEWEST_MODELS_TO_REWEIGHT:
        chosen = _consensus(shown)
    draws = _mixed(shown, chosen.weights)
    enough = items.sum() >= FEWEST_ITEMS
    pairs = _pairs(models, draws, enough)
    low, high = interval(draws[0], draws[1:])
    uncorrected = list(_uncorrected(parts)) if method == "corrected" else []
    part_weights = chosen.weights[0] * items / items.sum(axis=0)
    leaderboard = pd.DataFrame(
        {
            "model": models,
            "score": draws[0],
            "low": low,
            "high": high,
            "rank": [1 + int((pairs["separated"] & pairs["b"].eq(model)).sum()) for model in models],
            "family": [families[model] for model in models],
            "method": "uniform" if uncorrected and not any(p.removed for p in parts.values()) else method,
            "uniform": _mixed(raw[:1], uniform)[0],
            "silencer": _mixed(raw[:1], paper.weights[:1])[0],
            **{name: _mixed(shown_parts[:1, i], part_weights[i][None])[0] for i, name in enumerate(parts)},
        }
    ).join(_coverage(scores), on="model")
    weights = pd.DataFrame({"generator": banks, "weight": chosen.weights[0], "silencer": paper.weights[0]})
    warnings = [*_doubts(leaderboard, int(items.sum()), chosen, parts), *uncorrected]
    if unscored := sorted(set(scores["model"]) - set(models)):
        warnings.append(f"No answer of {', '.join(unscored)} has a score, so it is not on the leaderboard.")
    best_first = leaderboard.sort_values(["score", "model"], ascending=[False, True], ignore_index=True)
    return Ranking(best_first, pairs, _bias(parts, {families[m] for m in models}, families, enough), weights, warnings)


def _weighted_mean(values: Array, weights: Array, axis: int) -> Array:
    """Skips NaN, and gives NaN where nothing is left."""
    total = (weights * ~np.isnan(values)).sum(axis=axis)
    mean: Array = np.nansum(values * weights, axis=axis) / np.where(total > 0, total, np.nan)
    return mean


def _mixed(by_bank: Array, weights: Array) -> Array:
    # Rounded so that equal scores tie, whatever order their sums were taken in.
    return _weighted_mean(by_bank, weights[:, :, None], axis=1).clip(0, 1).round(_DECIMALS)


def _consensus(by_bank: Array) -> silencer.Consensus:
    """With two banks nothing says which is right, and over two models a correlation is only ever 1 or -1."""
    draws, banks, models = by_bank.shape
    if banks < 3 or models < 3:
        return silencer.Consensus(np.full((draws, banks), 1 / banks), 0, converged=True)
    filled = np.where(np.isnan(by_bank), np.nanmean(by_bank, axis=2, keepdims=True), by_bank)
    relative = silencer.relative_performance(filled)
    estimate = silencer.consensus(relative[:1])
    weights = silencer.consensus(relative).weights if draws > 1 else estimate.weights
    return silencer.Consensus(weights, estimate.rounds, estimate.converged)


def _pairs(models: list[str], draws: Array, enough: bool) -> pd.DataFrame:
    """Every pair, the better model first."""
    order = np.argsort(-draws[0], kind="stable")
    a, b = (order[side] for side in np.triu_indices(len(models), k=1))
    differences = draws[:, a] - draws[:, b]
    margins = simultaneous_margins(differences[1:]) if enough else 2.0
    low, high = (differences[0] - margins).clip(-1, 1), (differences[0] + margins).clip(-1, 1)
    names = np.array(models)
    return pd.DataFrame(
        {
            "a": names[a],
            "b": names[b],
            "difference": differences[0],
            "low": low,
            "high": high,
            "separated": low > 0,
        }
    )


def _bias(parts: dict[str, Part], sitting: set[str], families: Mapping[str, str], enough: bool) -> pd.DataFrame:
    """A row for each generator and judge whose family sat the exam."""
    examiners = {(name, Role.GENERATOR) for part in parts.values() for name in part.banks}
    examiners |= {(name, Role.JUDGE) for part in parts.values() for name in part.judges}
    rows = sorted(((name, role) for name, role in examiners if families[name] in sitting), key=lambda row: row[::-1])
    gains = {}
    for position, (name, role) in enumerate(rows):
        if measured := [gain for part in parts.values() if (gain := part.self_bias(role, name))]:
            gains[position] = np.average([gain for gain, _ in measured], axis=0, weights=[n for _, n in measured])
    table = pd.DataFrame(rows, columns=["model", "role"]).assign(estimate=np.nan, low=np.nan, high=np.nan)
    if gains:
        draws = np.stack(list(gains.values()), axis=1)
        estimate, margins = draws[0], simultaneous_margins(draws[1:]) if enough else 2.0
        figures = np.stack([estimate, estimate - margins, estimate + margins], axis=1)
        table.loc[list(gains), ["estimate", "low", "high"]] = figures.clip(-1, 1).round(_DECIMALS)
    return table.assign(found=table["low"].gt(0) | table["high"].lt(0))


def _coverage(scores: pd.DataFrame) -> pd.DataFrame:
    """Each model's answers with a score, those among them that it forfeited, and those with none."""
    flags = scores.assign(items=scores["score"].notna(), forfeited=scores["status"].isin(SCORED_ZERO))
    answers = flags.groupby(["model", "item_id"])[["items", "forfeited"]].any()
    return answers.assign(missing=~answers["items"]).groupby("model").sum()


def _uncorrected(parts: dict[str, Part]) -> Iterator[str]:
    for role in (Role.GENERATOR, Role.JUDGE):
        where = [name.replace("by_", "graded by ") for name, part in parts.items() if role in part.not_removed]
        if where:
            yield (
                f"Items {' or '.join(where)} are not corrected for {role}s' self-bias: with these families it "
                f"cannot be told from ability. Add a {role} and a candidate from another family."
            )


def _doubts(leaderboard: pd.DataFrame, items: int, chosen: silencer.Consensus, parts: dict[str, Part]) -> Iterator[str]:
    if items < FEWEST_ITEMS:
        yield (
            f"So few items ({items}) separate nobody, and can show no self-bias. To grow the exam, raise `size` in "
            "params.yaml and run again: the items and calls so far are kept. It takes about 100 items to see a gap "
            "of 20 points, and 400 to see one of 10."
        )
    if leaderboard["family"].nunique() < 5 and any(Role.GENERATOR in part.removed for part in parts.values()):
        yield (
            "With fewer than five families of candidates, a generator's self-bias also holds real specialism, and "
            "any difference in how sharply the banks discriminate."
        )
    if not chosen.converged:
        yield f"The banks' weights were still moving after {silencer.MOST_ROUNDS:,} rounds."
    weights = chosen.weights[0]
    if len(weights) > 1 and weights.max() > 0.8:
        yield f"One bank has {weights.max():.0%} of the weight, so there are {1 / (weights**2).sum():.1f} in effect."
    for model, missing in zip(leaderboard["model"], leaderboard["missing"], strict=True):
        if missing:
            yield f"{model} has no score on {plural(missing, 'item')}. These count as missing, not as wrong."
