"""How well judges agree with people: over all answers, and among the answers to one question."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from examboard.errors import InputError
from examboard.progress import plural
from examboard.readers.layout import plain_name, quoted
from examboard.readers.ratings import aspects
from examboard.stats.correlation import kendall, pearson, spearman, spearman_interval


@dataclass(frozen=True)
class Agreement:
    """A row for each judge and aspect, and notes on the input. A figure that does not exist is NaN, with a `reason`."""

    table: pd.DataFrame
    notes: list[str]


def agreement(human: pd.DataFrame, judged: pd.DataFrame, unnamed_judge: str = "judge") -> Agreement:
    """Correlate two tables from `read_ratings`. Several ratings of one answer count as their mean."""
    notes: list[str] = []
    pairs = _shared_aspects(aspects(human), aspects(judged), notes)
    key = _key(human, judged)
    judged = judged.assign(judge=judged["judge"].fillna(unnamed_judge) if "judge" in judged else unnamed_judge)
    judge_key, grade_key = ["judge"], [*key, "judge"]
    # A `prompt` column may hold the questions. It tells judges apart only if it tells their rows apart.
    if "prompt" in judged and judged.duplicated(grade_key).sum() > judged.duplicated([*grade_key, "prompt"]).sum():
        judge_key.append("prompt")
    notes += _remarks(human, judged, key, judge_key)
    ratings = _means(human, key, list(pairs))
    groups = _groups(human, judged, key).reindex(ratings.index)
    rows = []
    for names, given in judged.groupby(judge_key, sort=False):
        judge = {column: name or None for column, name in zip(judge_key, names, strict=True)}
        scores = _means(given, key, list(pairs.values())).reindex(ratings.index)
        for ours, theirs in pairs.items():
            both = pd.DataFrame({"rating": ratings[ours], "score": scores[theirs], "group": groups}).dropna()
            rows.append(judge | {"aspect": ours} | _figures(both))
    return Agreement(pd.DataFrame(rows), notes)


def _shared_aspects(rated: Sequence[str], scored: Sequence[str], notes: list[str]) -> dict[str, str]:
    """Map the people's name for each aspect to the judges' name for it."""
    by_plain_name = {plain_name(name): name for name in scored}
    pairs = {name: by_plain_name[plain_name(name)] for name in rated if plain_name(name) in by_plain_name}
    pairs |= {name: name for name in rated if name in scored}
    if not pairs and len(rated) == 1 and (len(scored) == 1 or "score" in scored):
        pairs = {rated[0]: "score" if "score" in scored else scored[0]}
        notes.append(f"the ratings of {quoted(rated[0])} were compared with the judges' {quoted(pairs[rated[0]])}.")
    if not pairs:
        raise InputError(
            f"The files share no aspect: people rated {', '.join(rated)}, and the judges {', '.join(scored)}. "
            "Give the columns the same names."
        )
    if unmatched := [*(n for n in rated if n not in pairs), *(n for n in scored if n not in pairs.values())]:
        notes.append(f"in only one of the files, and left out: {', '.join(map(quoted, unmatched[:20]))}.")
    return pairs


def _key(human: pd.DataFrame, judged: pd.DataFrame) -> list[str]:
    """The columns that identify an answer. Where systems share an id, that names only the question."""
    shared = [("system" in each and each.groupby("id")["system"].nunique().gt(1).any()) for each in (human, judged)]
    if any(shared) and not ("system" in human and "system" in judged):
        raise InputError(
            "One file has answers from several systems under one id, and the other names no system. "
            "Give both a `system` column, or give each answer its own id."
        )
    return ["id", "system"] if any(shared) else ["id"]


def _remarks(human: pd.DataFrame, judged: pd.DataFrame, key: list[str], judge_key: list[str]) -> Iterator[str]:
    """Notes on the rows that are left out or averaged. It is an error if the files share no answer."""
    rated, scored = (pd.MultiIndex.from_frame(each[key]).unique() for each in (human, judged))
    if not rated.isin(scored).any():
        first, second = (quoted(", ".join(map(str, each[0]))) for each in (rated, scored))
        raise InputError(
            f"The files share no {' and '.join(key)}: the first of one is {first}, and of the other {second}. "
            "Give each answer the same id in both."
        )
    if count := int((~rated.isin(scored)).sum()):
        yield f"left out {plural(count, 'rated answer')} that no judge scored."
    if count := int((~scored.isin(rated)).sum()):
        yield f"left out {plural(count, 'scored answer')} that no person rated."
    if human.duplicated(key).any():
        yield "an answer with several ratings counts once, at their mean."
    if judged.duplicated([*key, *judge_key]).any():
        yield "an answer that one judge scored several times counts once, at the mean."


def _means(rows: pd.DataFrame, key: list[str], columns: list[str]) -> pd.DataFrame:
    answers = rows.groupby(key, dropna=False)[list(dict.fromkeys(columns))]
    # Rounded so that equal means tie, whatever order their sums were taken in.
    return answers.mean().where(answers.count() < 2, answers.mean().round(12))


def _groups(human: pd.DataFrame, judged: pd.DataFrame, key: list[str]) -> "pd.Series[str]":
    """Each answer's question. Where neither file says, that is its id."""
    groups = "id " + human.groupby(key, dropna=False)["id"].first()
    for rows, column in ((human, "source"), (judged, "group"), (human, "group")):
        if column in rows:
            named = rows[rows[column] != ""].groupby(key, dropna=False)[column].first()
            groups = named.reindex(groups.index).fillna(groups)
    return groups


def _figures(both: pd.DataFrame) -> dict[str, Any]:
    """One judge's correlations with the ratings of one aspect."""
    ratings, scores = (both[side].to_numpy(dtype=float) for side in ("rating", "score"))
    low, high = spearman_interval(ratings, scores, pd.factorize(both["group"], sort=True)[0])
    within = _spearman_within_groups(both)
    reason = None
    if len(both) < 2:
        reason = "fewer than two answers have both a rating and a score"
    elif constant := [side for side in ("rating", "score") if both[side].nunique() == 1]:
        reason = f"every {constant[0]} is the same"
    return {
        "n": len(both),
        "pearson": pearson(ratings, scores),
        "spearman": spearman(ratings, scores),
        "kendall": kendall(ratings, scores),
        "spearman_low": low,
        "spearman_high": high,
        "spearman_within": within.mean(),
        "groups": int(within.count()),
        "groups_skipped": int(within.isna().sum()),
        "reason": reason,
    }


def _spearman_within_groups(both: pd.DataFrame) -> "pd.Series[float]":
    """Spearman's rho in each group, as in G-Eval (arXiv 2303.16634). NaN where either side is constant."""
    groups = both["group"]
    ranks = both[["rating", "score"]].groupby(groups).rank()
    ranks -= ranks.groupby(groups).transform("mean")
    squares = (ranks**2).groupby(groups).sum().prod(axis="columns")
    return (ranks["rating"] * ranks["score"]).groupby(groups).sum() / squares.where(squares > 0, math.nan) ** 0.5
