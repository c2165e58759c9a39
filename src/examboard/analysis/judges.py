"""Diagnostics for each judge: leniency, biases, agreement and consistency. One no better than chance is flagged."""

import math
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from examboard.analysis.verdicts import POINTS_FOR_A
from examboard.stats.correlation import spearman
from examboard.stats.intervals import pointwise_z
from examboard.vocabulary import Status

# With fewer answers in common, agreement says too little to flag a judge and drop its grades.
MIN_TO_FLAG = 20
_ONE_SIDED_Z = 1.645
_USEFUL_AGREEMENT = 0.2
# Answers whose lengths differ by fewer doublings than this say nothing of what a doubling earns.
_MIN_SPREAD = 0.1


def from_other_families(scores: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """The rows graded by a judge from outside the candidate's family."""
    judged = scores[scores["judge"].notna()]
    judge, model = (
        judged[name].astype(object).map(lambda each: families.get(each, each)) for name in ("judge", "model")
    )
    return judged[judge != model]


def cards(
    scores: pd.DataFrame, verdicts: pd.DataFrame, ratings: pd.DataFrame, families: Mapping[str, str]
) -> pd.DataFrame:
    """A row of diagnostics for each judge, from the `scores` of open items. Grades of its own family are left out."""
    graded = from_other_families(scores[scores["status"].eq(Status.GRADED)], families)
    by_judge = graded.pivot(index=["item_id", "model"], columns="judge", values="score")
    about = graded.groupby(["item_id", "model"])[["length", "answer_id"]].first()
    human = about["answer_id"].map(ratings.groupby("answer_id")["score"].first()).astype(float)
    replied = [Status.GRADED, Status.UNREADABLE]
    attempts = pd.concat([each.loc[each["status"].isin(replied), ["judge", "status"]] for each in (scores, verdicts)])
    rows = []
    for judge, statuses in attempts.dropna().groupby("judge")["status"]:
        unreadable = statuses.eq(Status.UNREADABLE).mean()
        row: dict[str, object] = {"judge": judge, "grades": len(statuses), "unreadable": unreadable}
        if judge in by_judge:
            row |= _on_scores(by_judge[judge], by_judge.drop(columns=judge), human, about["length"])
        rows.append(row | _on_verdicts(verdicts[verdicts["judge"].eq(judge) & verdicts["status"].eq(Status.GRADED)]))
    columns = ["judge", "grades", "unreadable", "leniency", "length_bias", "with_peers", "with_people", "flagged"]
    return pd.DataFrame(rows, columns=[*columns, "position_bias", "consistency", "cycles"]).round(9)


def _on_scores(
    given: "pd.Series[float]", peers: pd.DataFrame, human: "pd.Series[float]", length: "pd.Series[int]"
) -> dict[str, object]:
    """One judge's figures against its peers. `length_bias` is what it gives beyond them for a doubled length."""
    above = (given - peers.mean(axis="columns")).dropna()
    doublings = pd.Series(np.log2(1 + length[above.index].astype(float)))
    doublings -= doublings.groupby(level="item_id").transform("mean")
    spread = float(doublings @ doublings)
    with_each = [_agreement(given, other) for other in (human, *(peers[name] for name in peers))]
    tested = [(r, n) for r, n in with_each if n >= MIN_TO_FLAG and not math.isnan(r)]
    flagged = None
    if given.count() >= MIN_TO_FLAG and given.nunique() == 1:
        flagged = "it gave every answer the same score"
    elif tested and all(r < min(_USEFUL_AGREEMENT, _ONE_SIDED_Z / math.sqrt(n - 1)) for r, n in tested):
        flagged = "it agrees with no other judge, and no person, better than chance"
    return {
        "leniency": above.mean(),
        "length_bias": float(doublings @ above) / spread if spread > _MIN_SPREAD**2 * len(above) else None,
        "with_peers": _agreement(given, peers.mean(axis="columns"))[0],
        "with_people": with_each[0][0],
        "flagged": flagged,
    }


def _agreement(first: "pd.Series[float]", second: "pd.Series[float]") -> tuple[float, int]:
    """Spearman's rho over the answers that both graded, and their number."""
    both = first.notna() & second.notna()
    return spearman(np.asarray(first[both], dtype=float), np.asarray(second[both], dtype=float)), int(both.sum())


def _on_verdicts(verdicts: pd.DataFrame) -> dict[str, object]:
    """One judge's figures on pairs seen in both orders. `cycles` is the share of triples with A > B > C > A."""
    keys = zip(verdicts["item_id"], verdicts["model_a"], verdicts["model_b"], strict=True)
    points = dict(zip(keys, verdicts["winner"].map(POINTS_FOR_A), strict=True))
    lead = {(item, a, b): won - points[item, b, a] for (item, a, b), won in points.items() if (item, b, a) in points}
    if not lead:
        return {}
    rivals: dict[tuple[str, str], list[str]] = {}
    for item, a, b in sorted(lead):
        if a < b:
            rivals.setdefault((item, a), []).append(b)
    triples = [
        abs(np.sign(lead[item, a, b]) + np.sign(lead[item, b, c]) + np.sign(lead[item, c, a])) == 3
        for (item, a), others in rivals.items()
        for b, c in combinations(others, 2)
        if (item, b, c) in lead
    ]
    return {
        "position_bias": np.mean([points[key] for key in lead]) - 0.5,
        "consistency": np.mean([points[item, a, b] + points[item, b, a] == 1 for item, a, b in lead]),
        "cycles": np.mean(triples) if triples else None,
    }


def own_wording_bias(wording: pd.DataFrame) -> pd.DataFrame:
    """How far each judge's win rate for its own wording lies above one half, with the 95% margin."""
    by_judge = wording.groupby("judge")["points"]
    return pd.DataFrame({"own_wording": by_judge.mean() - 0.5, "own_wording_margin": pointwise_z() * by_judge.sem()})


def peer_vote(scores: pd.DataFrame, families: Mapping[str, str]) -> "pd.Series[float]":
    """The Examiner paper's score: each judge's means of other families, scaled so that its best has 1, averaged."""
    means = from_other_families(scores, families).groupby(["judge", "model"])["score"].mean()
    scaled = means / means.groupby(level="judge").transform("max")
    return scaled.groupby(level="model").mean().round(9).rename("peer_vote")
