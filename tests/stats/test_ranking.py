"""`examboard rank` on scores."""

import numpy as np
import pandas as pd
import pytest

from examboard.stats import silencer
from readers.kit import DATA, needs_data
from stats.tables import exactly, judged
from support.project import examboard

FIGURES = ["score", "low", "high", "rank"]
WORKED = {
    "m1": {"m1": 0.86, "m2": 0.70, "m3": 0.60, "m4": 0.52},
    "m2": {"m1": 0.72, "m2": 0.74, "m3": 0.54, "m4": 0.44},
    "m3": {"m1": 0.66, "m2": 0.58, "m3": 0.74, "m4": 0.42},
    "m4": {"m1": 0.62, "m2": 0.56, "m3": 0.48, "m4": 0.70},
}
SPREAD = {"a": 0.8, "b": 0.6, "c": 0.4}


def test_the_papers_method_gives_the_worked_weights(rank):
    found = rank(exactly(WORKED), "--method", "silencer")
    assert list(found.weights.values()) == pytest.approx([0.367335, 0.362952, 0.269712, 0], abs=1e-6)
    assert found.score["m1"] == pytest.approx(0.367335 * 0.86 + 0.362952 * 0.72 + 0.269712 * 0.66, abs=1e-5)
    assert found.models.at["m1", "uniform"] == pytest.approx(0.715)
    assert "only 4 models" in found.warnings


def test_a_reference_gives_the_worked_self_bias(rank, tmp_path):
    exactly({"h": {"m1": 0.8, "m2": 0.7, "m3": 0.6, "m4": 0.5}}).to_csv(tmp_path / "human.csv", index=False)
    found = rank(exactly(WORKED), "--reference", tmp_path / "human.csv").json["reference"]
    assert [row["estimate"] for row in found["banks"]] == pytest.approx([0.0528, 0.1362, 0.3103, 0.4172], abs=1e-4)
    assert [row["effectiveness"] for row in found["banks"]] == pytest.approx([0.9869, 0.928, 0.5292, -0.2219], abs=1e-4)
    measures = {row["measure"]: row["value"] for row in found["measures"]}
    assert measures["effectiveness_uniform"] == pytest.approx(0.9989, abs=1e-3)
    assert measures["brier"] < 0.05


@pytest.mark.parametrize("method", ["corrected", "silencer", "uniform"])
def test_row_order_changes_nothing(rank, method):
    scores = judged("abcd").sample(frac=0.8, random_state=0)
    assert rank(scores, "--method", method).json == rank(scores[::-1], "--method", method).json


@pytest.mark.parametrize("examiner", ["generator", "judge"])
def test_nothing_a_family_does_for_itself_reaches_a_score(rank, examiner):
    honest = judged(items=40)
    rigged = honest.assign(score=honest["score"].mask(honest[examiner].eq("c") & honest["model"].eq("c"), 1.0))
    before, after = rank(honest), rank(rigged)
    pd.testing.assert_frame_equal(before.models[FIGURES], after.models[FIGURES])
    assert (before.found, after.found) == ([], [("c", examiner)])


def test_a_lenient_judge_does_not_hold_back_its_own_family(rank):
    scores = judged("abcd", items=60)
    scores["score"] = scores["score"] / 2 + 0.5 * scores["judge"].eq("d")
    found = rank(scores)
    assert found.score == pytest.approx(found.models["uniform"].to_dict(), abs=0.01)


def test_a_renamed_copy_gets_the_same_figures(rank):
    scores = judged("abcd").sample(frac=0.8, random_state=0)
    found = rank(pd.concat([scores, scores[scores["model"] == "b"].assign(model="z")]), families={"b": "x", "z": "x"})
    assert found.models.loc["b", FIGURES].tolist() == found.models.loc["z", FIGURES].tolist()


def test_separated_and_rank_follow_from_the_printed_intervals(rank):
    found = rank(judged("abcdef", items=4))
    pairs = pd.DataFrame(found.json["pairs"])
    assert set(pairs["separated"]) == {True, False}
    assert pairs["separated"].equals(pairs["low"].gt(0) | pairs["high"].lt(0))
    assert found.models["rank"].tolist() == [1 + pairs["separated"][pairs["b"] == m].sum() for m in found.models.index]


def test_under_ten_clusters_nothing_is_separated(rank):
    scores = exactly({"x": {"a": 1, "b": 0}}, 900)
    for clusters, ranks in ((9, [1, 1]), (10, [1, 2])):
        assert rank(scores.assign(cluster=np.arange(1800) % 900 % clusters)).models["rank"].tolist() == ranks


def test_repeats_add_no_certainty(rank):
    scores = exactly({"x": SPREAD}, 30)
    pd.testing.assert_frame_equal(rank(scores).models, rank(pd.concat([scores] * 5)).models)


def test_scores_stay_on_their_own_scale(rank):
    scores = judged()
    assert rank(scores.assign(score=1 + 4 * scores["score"])).score == pytest.approx(
        {m: 1 + 4 * s for m, s in rank(scores).score.items()}
    )


def test_two_families_alone_are_not_called_corrected(rank):
    found = rank(exactly({"a": {"a": 0.9, "b": 0.5}, "b": {"a": 0.5, "b": 0.7}}))
    assert set(found.models["method"]) == {"uncorrected"}
    assert found.score == pytest.approx({"a": 0.7, "b": 0.6}, abs=1e-6)
    assert [row["estimate"] for row in found.bias.values()] == [None, None]
    assert "not corrected" in found.warnings
    assert "Pooled over the families it is +0.300" in found.warnings


def test_one_generator_alone_is_not_called_corrected(rank):
    found = rank(exactly({"a": SPREAD}))
    assert (set(found.models["method"]), found.weights) == ({"uncorrected"}, {"a": 1})
    assert found.score == pytest.approx(SPREAD)


def test_an_outside_candidate_makes_two_families_identifiable(rank):
    found = rank(exactly({"a": {"a": 0.9, "b": 0.5, "c": 0.5}, "b": {"a": 0.5, "b": 0.5, "c": 0.5}}))
    assert list(found.score.values()) == pytest.approx([0.5] * 3)
    assert [row["estimate"] for row in found.bias.values()] == pytest.approx([0.4, 0])


def test_a_generators_relatives_are_corrected_too_and_undeclared_ones_are_pointed_out(rank):
    even = dict.fromkeys(["gpt-4o", "gpt-5", "b", "c"], 0.5)
    scores = exactly({"gpt-4o": even | {"gpt-4o": 0.8, "gpt-5": 0.8}, "b": even, "c": even})
    declared = rank(scores, families={"GPT-4o": "gpt", "gpt-5": "gpt"})
    assert list(declared.score.values()) == pytest.approx([0.5] * 4)
    assert "look related" in rank(scores).warnings
    assert "look related" not in declared.warnings


def test_a_bank_that_measures_something_else_loses_its_weight_among_many_models(rank):
    abilities = {f"m{n}": 0.2 + 0.07 * n for n in range(10)}
    scores = exactly(
        {"a": abilities, "b": abilities, "c": {model: 1 - share for model, share in abilities.items()}}, 300
    )
    assert list(rank(scores).weights.values()) == pytest.approx([0.5, 0.5, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("banks", "weights", "warning"),
    [
        ({"x": SPREAD, "y": SPREAD, "z": dict.fromkeys("abc", 0.5)}, [0.5, 0.5, 0], "score alike on the bank of z"),
        ({"x": SPREAD, "y": SPREAD, "z": dict.fromkeys("abc", 0)}, [0.5, 0.5, 0], "Nobody scores on the bank of z"),
        (dict.fromkeys("xyz", dict.fromkeys("abc", 0.5)), [1 / 3] * 3, "no consensus"),
        ({"x": SPREAD, "y": {"a": 0.1, "b": 0.2, "c": 0.9}}, [0.5, 0.5], "With two banks"),
        (dict.fromkeys("xyz", {"a": 0.9, "b": 0.2}), [1 / 3] * 3, "fewer than three models"),  # noqa: RUF024
        ({"x": SPREAD, **dict.fromkeys("yz", dict.fromkeys("abc", 0.5))}, [1, 0, 0], "effective number is 1.0"),
    ],
)
def test_the_loops_edge_cases_are_warned_of(rank, banks, weights, warning):
    found = rank(exactly(banks), "--method", "silencer")
    assert list(found.weights.values()) == pytest.approx(weights, abs=1e-5)
    assert warning in found.warnings


def test_a_loop_that_hits_its_cap_says_so(rank, monkeypatch):
    monkeypatch.setattr(silencer, "MAX_ROUNDS", 2)
    found = rank(exactly(WORKED), "--method", "silencer")
    assert list(found.weights.values()) == pytest.approx([0.3738, 0.3689, 0.2573, 0], abs=1e-4)
    assert "not converged" in found.warnings


def test_a_failure_is_missing_and_models_are_compared_on_the_items_both_have(rank):
    scores = exactly({"x": {"a": 0.5, "b": 0.5}})
    scores.loc[scores["model"].eq("a") & scores["score"].eq(0), "score"] = None
    found = rank(scores)
    assert found.models.loc["a", ["score", "uniform", "items", "missing"]].tolist() == pytest.approx([0.5, 1, 50, 50])
    assert "a (50)" in found.warnings


def test_a_lead_that_depends_on_forfeits_or_on_one_bank_is_warned_of(rank):
    scores = exactly({"x": {"a": 0.7, "b": 0.6}})
    scores["status"] = np.where(scores["model"].eq("b") & scores["item_id"].ge("x060"), "truncated", "graded")
    scores.loc[scores["model"].eq("a"), "score"] = np.roll(scores.loc[scores["model"].eq("a"), "score"], 30)
    assert "b would overtake a if unparsed" in rank(scores).warnings
    close = {"a": 0.5, "b": 0.52}
    assert "without the generator z" in rank(exactly({"x": close, "y": close, "z": {"a": 0.9, "b": 0.1}})).warnings


def test_the_items_needed_would_separate_the_top_pair(rank):
    def table(items):
        return pd.DataFrame(
            [(i, m, float((i * k) % 10 < s)) for i in range(items) for m, k, s in (("a", 1, 6), ("b", 3, 5))],
            columns=["item_id", "model", "score"],
        )

    more = rank(table(50)).json["more_items"]
    assert 100 < more < 1000
    assert rank(table(50 + more)).models["rank"].tolist() == [1, 2]


def test_scores_by_topic_and_an_exam_that_is_too_easy(rank):
    scores = exactly({"x": {"a": 0.98, "b": 0.96}}).assign(
        topic=lambda rows: np.where(rows["item_id"] < "x050", "easy", "hard")
    )
    found = rank(scores)
    assert [row["score"] for row in found.json["breakdown"]] == pytest.approx([1, 1, 0.96, 0.92])
    assert "too easy" in found.warnings


@pytest.mark.parametrize("share", [0, 1])
@pytest.mark.parametrize("items", [1, 3, 50])
def test_equal_scores_share_a_place_and_do_not_look_certain(rank, share, items):
    board = rank(exactly({bank: dict.fromkeys("abc", share) for bank in "abc"}, items)).models
    assert (board["high"] - board["low"] > 0.02).all()
    assert board[["score", "rank"]].to_numpy().tolist() == [[share, 1]] * 3


@pytest.mark.parametrize("seed", range(40))
def test_any_scrap_of_a_table_is_ranked_with_finite_figures(rank, seed):
    scrap = judged("abcd", 3, seed).sample(1 + seed, random_state=seed)
    found = rank(scrap, "--method", ["corrected", "silencer", "uniform", "corrected"][seed % 4])
    assert (found.models["low"].le(found.models["score"]) & found.models["score"].le(found.models["high"])).all()
    assert set(found.models.index) == set(scrap["model"])


def test_bad_input_is_refused(tmp_path, capsys):
    (tmp_path / "blank.csv").write_text("item_id,model,score\n1,a,\n2,a,\n")
    (tmp_path / "scores.csv").write_text("item_id,model,score\n1,a,1\n2,a,0\n")
    (tmp_path / "families.csv").write_text("model,family\nq,r\n")
    assert examboard("rank", tmp_path / "blank.csv") == 2
    assert examboard("rank", tmp_path / "scores.csv", "--families", tmp_path / "families.csv") == 2
    assert examboard("rank", tmp_path / "scores.csv", "--report", tmp_path / "scores.csv") == 2
    assert "none of the results' models" in capsys.readouterr().err


@needs_data
def test_the_published_family_gaps_of_multivac(rank):
    """Published: 0.179 and 0.701. Counting the 38 rows that name no judge would make the first 0.177."""
    path = DATA / "multivac/peer_scores.csv.gz"
    names = pd.read_csv(path)[["model", "judge"]].stack().unique()
    found = rank(
        path, families={name: stem for name in names for stem in ("claude", "minimax") if name.startswith(stem)}
    )
    assert found.bias["claude_opus", "judge"]["family_gap"] == pytest.approx(0.179, abs=5e-4)
    assert found.bias["minimax_m25", "judge"]["family_gap"] == pytest.approx(0.703, abs=5e-4)
