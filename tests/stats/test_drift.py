import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from examboard.analysis.drift import drift, shift_to_first_scale
from stats.item_kit import long


def editions(seed, harder=1.0, anchors=40, fresh=160):
    """Ten unchanged models sit the anchors twice, and then harder items that spread them more."""
    random = np.random.default_rng(seed)
    ability, item_effect = random.normal(size=10), random.normal(0.5, 1, (anchors + fresh, 1))
    is_fresh = np.arange(anchors + fresh)[:, None] >= anchors
    chance = 0.2 + 0.8 * expit(ability * (1 + 0.3 * is_fresh) + item_effect - harder * is_fresh)
    before, now = (
        long(pd.DataFrame(random.random(each.shape) < each).astype(float)) for each in (chance[:anchors], chance)
    )
    return before, now


def test_unchanged_models_rarely_raise_an_alarm_on_a_harder_edition():
    alarms = [drift(*editions(seed), range(40))[["drifted", "memorised"]].any(axis=None) for seed in range(150)]
    assert np.mean(alarms) <= 0.065


def test_anchors_put_a_harder_edition_on_the_first_scale():
    before, now = editions(0, anchors=400, fresh=1600)
    board, earlier = (each.groupby("model", as_index=False)["score"].mean() for each in (now, before))
    shift = shift_to_first_scale(
        board, now[now["item_id"] < 400], earlier.rename(columns={"score": "first_scale"}), before
    )
    assert shift > 0.08
    assert board["score"].mean() + shift == pytest.approx(earlier["score"].mean(), abs=0.02)
