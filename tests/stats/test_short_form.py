import numpy as np
import pytest

import examboard
from readers.kit import needs_data
from stats.item_kit import long, mmlu_pro, sit


@pytest.mark.parametrize("models", [5, 20])
def test_new_models_are_placed_within_their_intervals(models):
    wide = sit(np.random.default_rng(0).normal(size=models + 40), 600, np.random.default_rng(1))
    form = examboard.short_form(long(wide.iloc[:, :models]), 60)
    placed = [(form.place(wide[model]), wide[model].mean()) for model in wide.columns[models:]]
    assert len(set(form.items)) == 60
    assert sum(found.low <= truth <= found.high for found, truth in placed) >= 36
    assert np.mean([found.high - found.low for found, _ in placed]) < 0.25
    assert ("stratified" in " ".join(form.warnings)) == (models == 5)


@needs_data
def test_a_family_left_out_of_mmlu_pro_is_placed_within_two_and_a_half_points():
    wide, subjects, families = mmlu_pro()
    ours = [model for model in wide if families[model] == "qwen"]
    form = examboard.short_form(long(wide.drop(columns=ours)).assign(topic=lambda rows: rows["item_id"].map(subjects)))
    assert np.mean([abs(form.place(wide[model]).score - wide[model].mean()) for model in ours]) < 0.025
