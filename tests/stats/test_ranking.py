"""The ranking's edge cases, on tables made by hand."""

import numpy as np
import pandas as pd
import pytest

from examboard.analysis.beside import followup_rates, win_rates
from examboard.analysis.ranking import rank


def table(accuracy, items=100):
    """`accuracy[bank][model]`, exactly."""
    rows = [
        (f"{bank}{item:03}", model, bank, None, "graded", float(item < round(share * items)))
        for bank, shares in accuracy.items()
        for model, share in shares.items()
        for item in range(items)
    ]
    return pd.DataFrame(rows, columns=["item_id", "model", "generator", "judge", "status", "score"])


def alone(scores):
    return {name: name for name in {*scores["model"], *scores["generator"], *scores["judge"].dropna()}}


def judged(seed=0):
    random = np.random.default_rng(seed)
    rows = [
        (f"{bank}{item}", model, bank, judge, "graded", random.integers(5) / 4)
        for bank in "abc"
        for item in range(20)
        for model in "abc"
        for judge in "abc"
    ]
    return pd.DataFrame(rows, columns=["item_id", "model", "generator", "judge", "status", "score"])


WORKED = {
    "m1": {"m1": 0.86, "m2": 0.70, "m3": 0.60, "m4": 0.52},
    "m2": {"m1": 0.72, "m2": 0.74, "m3": 0.54, "m4": 0.44},
    "m3": {"m1": 0.66, "m2": 0.58, "m3": 0.74, "m4": 0.42},
    "m4": {"m1": 0.62, "m2": 0.56, "m3": 0.48, "m4": 0.70},
}


def test_the_papers_method_gives_the_worked_weights():
    scores = table(WORKED)
    ranking = rank(scores, alone(scores), "silencer")
    assert list(ranking.weights["weight"]) == pytest.approx([0.367335, 0.362952, 0.269712, 0], abs=1e-6)
    first = ranking.leaderboard.iloc[0]
    assert first["score"] == pytest.approx(0.367335 * 0.86 + 0.362952 * 0.72 + 0.269712 * 0.66, abs=1e-5)
    assert first["uniform"] == pytest.approx(0.715)


def test_row_order_changes_nothing():
    scores = judged()
    first, second = (rank(each, alone(scores)) for each in (scores, scores.sample(frac=1, random_state=1)))
    pd.testing.assert_frame_equal(first.leaderboard, second.leaderboard)
    pd.testing.assert_frame_equal(first.bias, second.bias)


@pytest.mark.parametrize("examiner", ["generator", "judge"])
def test_nothing_a_family_does_for_itself_reaches_its_score(examiner):
    honest = judged()
    rigged = honest.assign(score=honest["score"].mask(honest[examiner].eq("a") & honest["model"].eq("a"), 1.0))
    before, after = (rank(each, alone(honest)) for each in (honest, rigged))
    figures = ["model", "score", "low", "high", "rank"]
    pd.testing.assert_frame_equal(before.leaderboard[figures], after.leaderboard[figures])
    assert after.bias.query("found")[["model", "role"]].to_numpy().tolist() == [["a", examiner]]


def test_two_families_alone_are_not_called_corrected():
    scores = table({"a": {"a": 0.9, "b": 0.5}, "b": {"a": 0.5, "b": 0.7}})
    ranking = rank(scores, alone(scores))
    assert set(ranking.leaderboard["method"]) == {"uniform"}
    assert list(ranking.leaderboard["score"]) == pytest.approx([0.7, 0.6])
    assert ranking.bias["estimate"].isna().all()
    assert any("not corrected" in warning for warning in ranking.warnings)


def test_an_outside_candidate_makes_two_families_identifiable():
    scores = table({"a": {"a": 0.9, "b": 0.5, "c": 0.5}, "b": {"a": 0.5, "b": 0.5, "c": 0.5}})
    ranking = rank(scores, alone(scores))
    assert list(ranking.leaderboard["score"]) == pytest.approx([0.5] * 3)
    assert list(ranking.bias["estimate"]) == pytest.approx([0.4, 0])


def test_a_generators_kin_are_corrected_too():
    even = dict.fromkeys(["a", "kin", "b", "c"], 0.5)
    scores = table({"a": even | {"a": 0.8, "kin": 0.8}, "b": even, "c": even})
    ranking = rank(scores, alone(scores) | {"kin": "a"})
    assert list(ranking.leaderboard["score"]) == pytest.approx([0.5] * 4)


def test_a_bank_that_measures_something_else_loses_its_weight_among_many_models():
    abilities = {f"m{n}": 0.3 + 0.05 * n for n in range(10)}
    scores = table({"a": abilities, "b": abilities, "c": {model: 1 - share for model, share in abilities.items()}})
    assert list(rank(scores, alone(scores)).weights["weight"]) == pytest.approx([0.5, 0.5, 0], abs=1e-4)


def test_a_failure_is_missing_and_not_wrong():
    scores = table({"x": {"a": 0.5, "b": 0.5}})
    scores.loc[scores["model"].eq("a") & scores["score"].eq(0), ["status", "score"]] = ["failed", None]
    ranking = rank(scores, alone(scores))
    assert ranking.leaderboard.iloc[0][["model", "score", "items", "missing"]].tolist() == ["a", 1, 50, 50]
    assert any("a has no score on 50 items" in warning for warning in ranking.warnings)


@pytest.mark.parametrize("share", [0, 1])
def test_a_few_equal_scores_do_not_look_certain(share):
    scores = table({bank: dict.fromkeys("abc", share) for bank in "abc"}, items=3)
    board = rank(scores, alone(scores)).leaderboard
    assert (board["high"] - board["low"] > 0.2).all()
    assert board[["score", "rank"]].to_numpy().tolist() == [[share, 1]] * 3


def test_a_pair_counts_only_in_both_orders_and_a_tie_counts_half():
    rows = [("1", "x", "y", "a"), ("1", "y", "x", "tie"), ("2", "x", "y", "b"), ("2", "y", "x", None)]
    verdicts = pd.DataFrame(rows, columns=["item_id", "model_a", "model_b", "winner"])
    assert win_rates(verdicts).to_dict() == {"x": 0.75, "y": 0.25}


def test_follow_ups_give_both_rates_and_their_product():
    rows = [("x", True, 1.0), ("x", True, 0.5), ("x", False, None), ("x", True, None), ("y", False, None)]
    rates = followup_rates(pd.DataFrame(rows, columns=["model", "first_round", "score"]))
    assert rates.loc["x"].tolist() == [0.75, 0.5, 0.375]
    assert rates.loc["y", "both_rounds"] == 0
