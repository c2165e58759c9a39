"""Judges against people and against each other."""

import numpy as np
import pandas as pd
import pytest

from examboard.analysis.judges import cards
from examboard.analysis.secondary_metrics import followup_rates, win_rates
from examboard.stats.prediction_powered import prediction_powered, ratings_alone
from readers.kit import DATA, needs_data
from stats.tables import as_json, printed
from support.project import examboard

PUBLISHED = {
    "topical_chat": {
        "naturalness": (0.443666, 0.513986, 0.373973),
        "coherence": (0.595143, 0.612942, 0.465915),
        "engagingness": (0.556510, 0.604739, 0.455941),
        "groundedness": (0.536209, 0.574954, 0.451533),
        "understandability": (0.380038, 0.467807, 0.360741),
        "overall": (0.632796, 0.662583, 0.487272),
    },
    "sfres": {
        "naturalness": (0.367252, 0.333399, 0.247094),
        "informativeness": (0.282079, 0.224918, 0.169297),
        "overall": (0.370815, 0.291593, 0.214708),
    },
}


@needs_data
@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_correlations(name):
    rows = as_json("agreement", DATA / name / "ratings.jsonl", DATA / name / "judge_scores.csv")
    assert {
        row["aspect"]: tuple(round(row[r], 6) for r in ("pearson", "spearman", "kendall")) for row in rows
    } == PUBLISHED[name]


def test_ties_share_a_rank_and_a_constant_judge_has_a_reason(tmp_path):
    people, judges = tmp_path / "people.csv", tmp_path / "judges.csv"
    people.write_text("id,overall\n1,1\n2,2\n3,2\n4,3\n")
    judges.write_text("id,judge,overall\n4,x,3\n3,x,3\n2,x,2\n1,x,1\n1,y,5\n2,y,5\n3,y,5\n")
    tied, constant = as_json("agreement", people, judges)
    assert (tied["n"], tied["spearman"], tied["kendall"]) == pytest.approx((4, 5 / 6, 0.8))
    assert (constant["pearson"], constant["reason"]) == (None, "every score is the same")
    assert "nan" not in printed("agreement", people, judges).lower()
    judges.write_text("id,judge,overall\n7,x,3\n")
    assert examboard("agreement", people, judges) == 2


def test_prediction_powered_intervals_cover_under_a_biased_judge_and_are_narrower():
    random, found = np.random.default_rng(0), []
    for _ in range(1000):
        people = random.binomial(4, random.beta(3, 2, 440)) / 4
        judge = np.clip(0.25 + 0.8 * people + random.normal(0, 0.12, 440), 0, 1)
        estimates = prediction_powered(people[:40], judge[:40], judge[40:]), ratings_alone(people[:40])
        found.append([(low <= 0.6 <= high, high - low) for _, low, high in (each.bounded() for each in estimates)])
    (covered, width), (_, width_alone) = np.mean(found, axis=0)
    assert 0.93 < covered < 0.985
    assert width < 0.75 * width_alone


def judges_with(**manners):
    random = np.random.default_rng(0)
    rows = pd.DataFrame([(str(item), model) for item in range(40) for model in "ab"], columns=["item_id", "model"])
    rows = rows.assign(
        quality=random.random(80), length=2 ** random.integers(5, 10, 80), answer_id=None, status="graded"
    )
    scores = pd.concat(
        [rows.assign(judge=name, score=manner(rows, random)) for name, manner in manners.items()], ignore_index=True
    )
    verdicts = pd.DataFrame(columns=["item_id", "judge", "model_a", "model_b", "winner", "status"])
    families = {name: name for name in (*"ab", *manners)}
    return cards(scores, verdicts, pd.DataFrame({"answer_id": [], "score": []}), families).set_index("judge")


def test_a_card_shows_leniency_and_length_bias():
    found = judges_with(
        fair=lambda rows, _: rows["quality"], wordy=lambda rows, _: rows["quality"] + 0.05 * np.log2(rows["length"])
    )
    assert found.loc["wordy", ["leniency", "length_bias"]].tolist() == pytest.approx([0.35, 0.05], abs=0.015)
    assert found["flagged"].isna().all()


def test_a_guessing_or_constant_judge_is_flagged():
    fair = {name: lambda rows, random: rows["quality"] + random.normal(0, 0.2, 80) for name in "xy"}
    found = judges_with(**fair, dice=lambda _, random: random.random(80), flat=lambda *_: 1.0)
    assert list(found.dropna(subset="flagged").index) == ["dice", "flat"]


def test_a_card_counts_cycles_and_changes_of_mind():
    wins = [("1", "a", "b"), ("1", "b", "c"), ("1", "c", "a"), ("2", "a", "b"), ("2", "b", "c")]
    rows = [(item, *pair, side) for item, *two in wins for pair, side in ((two, "a"), (two[::-1], "b"))]
    rows += [("2", "a", "c", "a"), ("2", "c", "a", "a")]
    verdicts = pd.DataFrame(rows, columns=["item_id", "model_a", "model_b", "winner"]).assign(
        judge="x", status="graded"
    )
    scores = pd.DataFrame(columns=["item_id", "model", "judge", "status", "score", "length", "answer_id"])
    card = cards(scores, verdicts, pd.DataFrame({"answer_id": [], "score": []}), {}).iloc[0]
    assert card[["cycles", "consistency", "position_bias"]].tolist() == pytest.approx([1 / 2, 5 / 6, 1 / 12])


def test_a_pair_counts_only_in_both_orders_and_a_tie_counts_half():
    rows = [("1", "x", "y", "tie"), ("1", "y", "x", "tie"), ("2", "x", "y", "b"), ("2", "y", "x", None)]
    assert win_rates(pd.DataFrame(rows, columns=["item_id", "model_a", "model_b", "winner"]), {}).to_dict() == {
        "x": 0.5,
        "y": 0.5,
    }


def test_follow_ups_give_both_rates_and_their_product():
    rows = [("x", 0, True)] * 3 + [("x", 0, False), ("x", 1, True), ("x", 1, False), ("x", 1, None), ("y", 0, False)]
    rates = followup_rates(pd.DataFrame(rows, columns=["model", "round", "full_marks"]))
    assert rates.loc["x"].tolist() == [0.75, 0.5, 0.375]
    assert rates.loc["y", "both_rounds"] == 0
