import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from examboard.analysis.item_analysis import analyse_items
from examboard.errors import InputError
from stats.item_kit import long, reordered, sit, with_gaps


@pytest.mark.parametrize(("marks", "gaps"), [(1, 0), (4, 0), (1, 0.5)])
def test_item_parameters_are_recovered(marks, gaps):
    random = np.random.default_rng(0)
    ability, slope, difficulty = np.linspace(-2, 2, 200), random.uniform(0.3, 2, 400), random.normal(size=400)
    wide = with_gaps(sit(ability, 400, random, slope, difficulty, marks), gaps, random)
    analysis = analyse_items(long(wide))
    items, chance = analysis.items, expit(np.outer(slope, ability) - difficulty[:, None])
    assert analysis.warnings == []
    np.testing.assert_allclose(items["share_right"].astype(float), wide.mean(axis=1))
    assert np.abs(items["difficulty"] - difficulty).mean() < 0.25
    assert items["discrimination"].corr(pd.Series(slope)) > 0.85
    assert items["information"].corr(pd.Series(slope**2 * (chance * (1 - chance)).mean(axis=1))) > 0.85
    assert items["reversed"].mean() < 0.01


def test_wrong_labels_are_flagged():
    wide = sit(np.linspace(-2, 2, 25), 500, np.random.default_rng(0))
    wide.iloc[:40] = 1 - wide.iloc[:40]
    flagged = analyse_items(long(wide)).items["reversed"]
    assert flagged[:40].mean() > 0.6
    assert flagged[40:].mean() < 0.01


def test_discriminations_keep_together_when_models_are_few():
    wide = sit(np.random.default_rng(0).normal(size=100), 300, np.random.default_rng(1))
    few, many = analyse_items(long(wide.iloc[:, :6])), analyse_items(long(wide))
    assert few.items["discrimination"].std() < many.items["discrimination"].std() / 1.5
    assert "under 20 models" in few.warnings[0]


@pytest.mark.parametrize("models", [1, 2, 4])
def test_too_few_models_give_a_difficulty_alone(models):
    analysis = analyse_items(long(sit(np.linspace(-1, 1, models), 50, np.random.default_rng(0))))
    assert analysis.items[["discrimination", "information", "reversed"]].isna().all(axis=None)
    assert analysis.items["difficulty"].corr(analysis.items["share_right"]) < -0.95
    assert "Fewer than 5 models" in analysis.warnings[0]


@pytest.mark.parametrize("score", [0.0, 0.3, 1.0])
def test_scores_that_never_vary_give_figures_and_no_flag(score):
    items = analyse_items(long(pd.DataFrame(score, range(20), list("abcdef")))).items
    assert items.notna().all(axis=None)
    assert not items["reversed"].any()


def test_unscored_items_and_tiny_tables_are_explained():
    wide = sit(np.linspace(-1, 1, 6), 3, np.random.default_rng(0))
    wide.iloc[0] = np.nan
    analysis = analyse_items(long(wide))
    assert analysis.items["models"].tolist() == [0, 6, 6]
    assert analysis.items["difficulty"].isna().tolist() == [True, False, False]
    assert [warning[:14] for warning in analysis.warnings] == ["No model has a", "Under 10 items"]
    assert analyse_items(long(wide[:0])).items.dtypes.equals(analysis.items.dtypes)


def test_row_order_changes_nothing():
    random = np.random.default_rng(0)
    rows = long(with_gaps(sit(random.normal(size=12), 100, random, marks=3), 0.2, random))
    pd.testing.assert_frame_equal(analyse_items(reordered(rows)).items, analyse_items(rows).items, check_exact=True)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.drop(columns="model"), "no column model"),
        (lambda rows: rows.assign(score=7), "7 is not between 0 and 1"),
        (lambda rows: rows.assign(item_id=None), "no item_id"),
        (lambda rows: pd.concat([rows, rows[:1]]), "several scores"),
    ],
)
def test_bad_tables_are_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        analyse_items(spoil(long(sit(np.zeros(3), 5, np.random.default_rng(0)))))
