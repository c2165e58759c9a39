"""`examboard rank` on verdicts."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from readers.kit import DATA, needs_data
from stats.tables import contests
from support.project import examboard

STRENGTH = {"a": 1.0, "b": 0.3, "c": -0.3, "d": -1.0}
HUMAN_ORDER = ["gpt-4", "claude", "vicuna", "gpt-3.5", "bard"]


def verdicts(*rows):
    return pd.DataFrame(
        [(n, "j", *row) for n, row in enumerate(rows)], columns=["item_id", "judge", "model_a", "model_b", "winner"]
    )


def test_two_wins_a_loss_a_tie_and_a_missing_verdict(rank):
    found = rank(verdicts(*(("x", "y", winner) for winner in ("a", "a", "b", "tie", None))), "--method", "uniform")
    assert found.models.loc["x", ["score", "items", "missing"]].tolist() == [0.625, 4, 1]


def test_win_rates_against_the_field_and_a_baseline(rank, tmp_path):
    table = contests(STRENGTH, items=300)
    assert rank(table).score["a"] == pytest.approx(expit(np.array([0.7, 1.3, 2])).mean(), abs=0.02)
    against = rank(table, "--baseline", "c")
    assert against.score == pytest.approx({model: expit(s + 0.3) for model, s in STRENGTH.items()}, abs=0.03)
    assert against.models.loc["c", ["low", "high"]].tolist() == [0.5, 0.5]
    assert examboard("rank", tmp_path / "results.csv", "--baseline", "e") == 2


def test_a_judges_position_bias_self_preference_and_noise_are_found(rank):
    def edge(rows):
        own = 2.0 * rows["judge"].eq("d") * (rows["model_a"].eq("d").astype(int) - rows["model_b"].eq("d"))
        guesses = -(rows["model_a"].map(STRENGTH) - rows["model_b"].map(STRENGTH)) * rows["judge"].eq("x")
        return own + guesses + 1.5 * rows["judge"].eq("y")

    found = rank(contests(STRENGTH, ["a", "d", "x", "y"], 100, edge=edge))
    judges = pd.DataFrame(found.json["judges"]).set_index("judge")
    assert found.found == [("d", "judge")]
    assert judges.at["y", "position"] == pytest.approx(expit(1.5) - 0.5, abs=0.04)
    assert abs(judges.at["x", "reliability"]) < 0.2 < 1 < judges.at["y", "reliability"]
    assert list(found.score) == list(STRENGTH)


def test_neither_row_order_nor_a_judges_own_verdicts_change_a_score(rank):
    table = contests(STRENGTH, list(STRENGTH), 20)
    rigged = table["winner"].mask(table["judge"] == table["model_a"], "a").mask(table["judge"] == table["model_b"], "b")
    figures = [
        rank(each).models[["score", "low", "high", "rank"]] for each in (table, table[::-1].assign(winner=rigged))
    ]
    pd.testing.assert_frame_equal(*figures)


def test_length_can_be_controlled_for(rank):
    table = contests(dict.fromkeys("ab", 0.0), items=400)
    random = np.random.default_rng(0)
    for side in "ab":
        table[f"len_{side}"] = (random.lognormal(6, 0.5, len(table)) * (1 + table[f"model_{side}"].eq("a"))).astype(int)
    odds = 4 * (table["len_a"] - table["len_b"]) / (table["len_a"] + table["len_b"])
    table["winner"] = np.where(random.random(len(table)) < expit(odds), "a", "b")
    assert rank(table).score["a"] > 0.65
    assert rank(table, "--control-style").score["a"] == pytest.approx(0.5, abs=0.05)


def test_an_unbeaten_model_and_disconnected_groups(rank):
    found = rank(verdicts(*[("a", "b", "a"), ("c", "d", "tie")] * 30))
    assert 0.95 < found.score["a"] < 1
    assert [(p["a"], p["b"]) for p in found.json["pairs"] if p["separated"]] == [("a", "b")]
    assert "no order between them" in found.warnings


def test_a_cycle_separates_nobody(rank):
    found = rank(verdicts(*[("a", "b", "a"), ("b", "c", "a"), ("c", "a", "a")] * 20))
    assert found.models[["score", "rank"]].to_numpy().tolist() == [[0.5, 1]] * 3


def test_a_judge_that_is_one_of_two_models_is_not_called_corrected(rank):
    found = rank(contests({"a": 0.0, "b": 0.0}, ["a"]))
    assert set(found.models["method"]) == {"uncorrected"}
    assert found.bias["a", "judge"]["estimate"] is None


@pytest.mark.parametrize("seed", range(24))
def test_any_scrap_of_verdicts_is_ranked_with_finite_figures(rank, seed):
    scrap = contests(STRENGTH, ["a", "b", "x"], 4, seed).sample(1 + seed, random_state=seed)
    scrap["generator"] = np.where(scrap["item_id"] % 2, "a", "c")
    found = rank(scrap, "--method", ["corrected", "silencer", "uniform"][seed % 3])
    assert found.models["score"].between(found.models["low"], found.models["high"]).all()


@needs_data
def test_the_published_figures_of_peer_rank(rank):
    found = rank(DATA / "prd_vicuna80/verdicts.csv")
    assert list(found.score) == HUMAN_ORDER
    assert found.models["uniform"].tolist() == pytest.approx([0.7498, 0.6617, 0.3934, 0.3755, 0.3195], abs=6e-5)
    assert found.models["peer_rank"].tolist() == pytest.approx(
        [0.802025, 0.684978, 0.376249, 0.346164, 0.290584], abs=1e-6
    )
    bard = found.json["judges"][0]
    assert (bard["judge"], round(bard["picks_first"], 2), bard["position_low"] > 0.3) == ("bard", 0.78, True)
    assert (
        list(rank(DATA / "prd_vicuna80/verdicts.csv", families={"gpt-4": "gpt", "gpt-3.5": "gpt"}).score) == HUMAN_ORDER
    )
    people = rank(DATA / "prd_vicuna80/human_verdicts.csv", "--method", "uniform")
    assert list(people.score.values()) == pytest.approx([0.8219, 0.6891, 0.3891, 0.3141, 0.2859], abs=6e-5)
    alone = rank(pd.read_csv(DATA / "prd_vicuna80/verdicts.csv").query("judge == 'gpt-4'"), "--method", "uniform")
    assert list(alone.score.values()) == pytest.approx([0.85625, 0.7086, 0.3484, 0.3422, 0.2445], abs=6e-5)
