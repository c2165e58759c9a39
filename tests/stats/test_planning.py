"""The arithmetic behind the estimate of a run."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examboard.kinds import KINDS
from examboard.stats.power import minimum_detectable_effect, paired_variance
from examboard.writing.slots import form_counts, plan


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(list(KINDS)), st.integers(1, 20), min_size=1), st.integers(1, 300))
def test_the_counts_are_those_of_the_plan(kinds, size):
    assert form_counts(size, 1, kinds) == Counter(slot.form for slot in plan(size, ["only"], kinds, {}))


def test_the_gap_is_that_of_a_paired_test_and_widens_with_more_pairs():
    assert minimum_detectable_effect(1 / 9, 969, models=2) == pytest.approx(0.03, abs=1e-4)
    assert minimum_detectable_effect(1 / 9, 969, models=10) > 0.04


def test_the_paired_variance_leaves_out_how_hard_each_item_is():
    random = np.random.default_rng(0)
    scores = random.normal(size=(5000, 1)) + random.normal(0, 0.2, size=(5000, 3))
    assert paired_variance(scores) == pytest.approx(2 * 0.2**2, rel=0.05)
