import numpy as np
import pandas as pd
import pytest

from examboard.analysis.contamination import contamination
from examboard.stats.constat import holm
from readers.kit import needs_data
from stats.item_kit import long, mmlu_pro, reordered, sit, with_gaps


def benchmarks(seed, models=20, scatter=0.0, items=(800, 400), ability=None):
    """The public one is the easier, which is no sign of contamination."""
    random = np.random.default_rng(seed)
    ability = random.normal(size=models) if ability is None else ability
    public = sit(ability + 0.7 + scatter * random.normal(size=len(ability)), items[0], random)
    return public, sit(ability, items[1], random)


def leaked(public, models, share):
    return public.mask((np.random.default_rng(1).random(public.shape) < share) & public.columns.isin(models), 1.0)


def check(public, fresh, families=None):
    return contamination(long(public), long(fresh), families or {}).set_index("model")


def suspects(table):
    return sorted(table.index[table["suspicious"].fillna(False)])


def test_holm_steps_down_and_skips_untested_models():
    np.testing.assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9])), [0.09, np.nan, 0.04, 0.09, 0.9])


def test_a_leak_is_found_and_measured():
    public, fresh = benchmarks(0)
    table = check(leaked(public, ["m001"], 0.5), fresh)
    planted = table.at["m001", "public"] - public["m001"].mean()
    assert suspects(table) == [table.index[0]] == ["m001"]
    assert table.at["m001", "effect"] == pytest.approx(planted, abs=0.05)
    assert 0 < table.at["m001", "low"] < planted
    assert (table["low"] > 0).equals(table["p"] < 0.05)


def test_contaminated_models_do_not_hide_each_other():
    public, fresh = benchmarks(0, ability=np.linspace(-1.5, 1, 20))
    cheats = ["m003", "m007", "m011"]
    assert suspects(check(leaked(public, cheats, 0.5), fresh)) == cheats


def test_relatives_are_no_reference():
    public, fresh = benchmarks(0, ability=np.linspace(-1.5, 1, 20))
    cheats = list(public.columns[1:16:2])
    table = check(leaked(public, cheats, 0.5), fresh, dict.fromkeys(cheats, "cheats"))
    assert suspects(table) == cheats
    assert set(table.loc[cheats, "references"]) == {12}


@pytest.mark.parametrize(("models", "scatter"), [(7, 0), (20, 0), (20, 0.3)])
def test_honest_models_are_rarely_accused(models, scatter):
    tables = [check(*benchmarks(seed, models, scatter, items=(400, 200))) for seed in range(30)]
    assert 0.01 < np.mean([(table["p"] < 0.05).mean() for table in tables]) < 0.075
    assert sum(bool(suspects(table)) for table in tables) <= 4


def test_a_model_far_ahead_of_the_rest_is_not_accused_for_it():
    ability = np.append(np.linspace(-0.7, -0.3, 12), 1.5)
    alarms = [check(*benchmarks(seed, ability=ability, items=(800, 100))).at["m012", "p"] < 0.05 for seed in range(20)]
    assert sum(alarms) <= 2


def test_missing_the_hard_items_is_no_leak():
    public, fresh = benchmarks(0)
    public.loc[public.mean(axis=1) < public.mean(axis=1).median(), "m001"] = np.nan
    assert public["m001"].mean() > benchmarks(0)[0]["m001"].mean() + 0.15
    assert suspects(check(public, fresh)) == []


def test_untestable_models_say_why():
    public, fresh = benchmarks(0, models=9)
    fresh = fresh.drop(columns="m008")
    public.loc[public.index[5:], "m007"] = np.nan
    table = check(public, fresh, dict.fromkeys(["m000", "m001", "m002"], "trio"))
    assert "fresh benchmark" in table.at["m008", "reason"]
    assert "public benchmark" in table.at["m007", "reason"]
    assert "Fewer than 5 models" in table.at["m000", "reason"]
    assert sorted(table.index[table["reason"].isna()]) == ["m003", "m004", "m005", "m006"]
    for column in ("expected", "effect", "low", "p", "p_holm", "suspicious"):
        assert table[column].isna().equals(table["reason"].notna())


@pytest.mark.parametrize("score", [0.0, 0.5, 1.0])
def test_scores_that_never_vary_accuse_nobody(score):
    same = pd.DataFrame(score, range(50), list("abcdefg"))
    assert check(same, same)["p"].between(0.2, 0.8).all(skipna=False)


def test_empty_and_unrelated_tables_are_not_testable():
    public, fresh = benchmarks(0, models=6)
    assert check(public[:0], fresh[:0]).empty
    assert check(public, fresh[:0])["reason"].notna().sum() == 6
    assert check(public, fresh.add_prefix("other"))["reason"].notna().sum() == 12


def test_row_order_changes_nothing():
    public, fresh = (long(with_gaps(side, 0.2, np.random.default_rng(0))) for side in benchmarks(0))
    expected = contamination(public, fresh, {})
    pd.testing.assert_frame_equal(contamination(reordered(public), reordered(fresh), {}), expected, check_exact=True)


@needs_data
def test_a_leak_planted_in_half_of_mmlu_pro():
    wide, _, families = mmlu_pro()
    public, fresh = wide[::2], wide[1::2]
    assert suspects(check(public, fresh, families)) == []
    cheats = ["Yi-34B", "gemini-1.5-flash-002"]
    assert suspects(check(leaked(public, cheats, 0.25), fresh, families)) == cheats
