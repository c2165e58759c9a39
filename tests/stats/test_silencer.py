"""A worked example: four models are both the generators and the panel."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import expit, logit

from examboard.stats.silencer import consensus, mix, pearson, quotas, relative_performance, reweight
from examboard.stats.within_estimator import WithinEstimator

HUMAN = relative_performance(np.array([0.80, 0.70, 0.60, 0.50]))
ACCURACY = np.array(
    [[0.86, 0.70, 0.60, 0.52], [0.72, 0.74, 0.54, 0.44], [0.66, 0.58, 0.74, 0.42], [0.62, 0.56, 0.48, 0.70]]
)
BANKS = relative_performance(ACCURACY)
UNIFORM = np.full(4, 0.25)


def close(*expected):
    return pytest.approx(expected, abs=1e-4)


def test_relative_performance_self_bias_and_effectiveness():
    assert close(1.2308, 1.0769, 0.9231, 0.7692) == HUMAN
    assert BANKS[0] == close(1.2836, 1.0448, 0.8955, 0.7761)
    assert BANKS[3] == close(1.0508, 0.9492, 0.8136, 1.1864)
    assert BANKS.diagonal() - HUMAN == close(0.0528, 0.1362, 0.3103, 0.4172)
    assert pearson(BANKS, HUMAN) == close(0.9869, 0.9280, 0.5292, -0.2219)


def test_the_first_three_rounds():
    weights = UNIFORM
    for mixed, correlations, new_weights in [
        ((1.1537, 1.0434, 0.9569, 0.8460), (0.9872, 0.9137, 0.5617, -0.2441), (0.4009, 0.3710, 0.2281, 0)),
        ((1.2034, 1.0894, 0.9688, 0.7384), (0.9462, 0.9339, 0.6514, -0.3944), (0.3738, 0.3689, 0.2573, 0)),
        ((1.1982, 1.0868, 0.9787, 0.7363), (0.9375, 0.9271, 0.6755, -0.4230), (0.3691, 0.3650, 0.2659, 0)),
    ]:
        assert mix(weights, BANKS) == close(*mixed)
        assert pearson(BANKS, mix(weights, BANKS)) == close(*correlations)
        weights = reweight(weights, BANKS)
        assert weights == close(*new_weights)


def test_the_loop_stops_in_round_twelve():
    result = consensus(BANKS)
    assert (result.rounds, result.converged) == (12, True)
    assert result.weights == pytest.approx([0.367335, 0.362952, 0.269712, 0], abs=1e-6)
    assert list(quotas(result.weights, 100, np.full(4, 100))) == [37, 36, 27, 0]


def leave_own_out():
    scores = (BANKS.sum(axis=0) - BANKS.diagonal()) / 3
    return relative_performance(scores)


def one_own_term():
    """With one gamma for all, least squares makes it the mean of the own cells' gaps to the additive fit."""
    logits, own = logit(ACCURACY), np.eye(4)
    x = csr_array(np.column_stack([np.tile(np.eye(4), (4, 1)), own.ravel()]))
    gamma = WithinEstimator(x, logits.ravel(), np.ones(16), np.arange(16) // 4, np.zeros(5)).coefficients[-1]
    assert gamma == pytest.approx(0.8961, abs=1e-4)
    return mix(UNIFORM, relative_performance(expit(logits - gamma * own)))


@pytest.mark.parametrize(
    ("estimator", "scores", "effectiveness", "mean_error"),
    [
        (lambda: mix(UNIFORM, BANKS), (1.1537, 1.0434, 0.9569, 0.8460), 0.9989, 0.0553),
        (lambda: mix(consensus(BANKS).weights, BANKS), (1.1966, 1.0848, 0.9829, 0.7357), 0.9747, 0.0339),
        (leave_own_out, (1.2022, 1.0685, 0.9363, 0.7930), 0.9998, 0.0185),
        (one_own_term, (1.1928, 1.0410, 0.9461, 0.8200), 0.9963, 0.0369),
    ],
)
def test_estimators_against_the_human_benchmark(estimator, scores, effectiveness, mean_error):
    estimate = estimator()
    assert estimate == close(*scores)
    assert (pearson(estimate, HUMAN), np.abs(estimate - HUMAN).mean()) == close(effectiveness, mean_error)


def test_the_weights_are_the_top_eigenvector():
    values, vectors = np.linalg.eig(np.diag(1 / BANKS[:3].std(axis=1)) @ np.cov(BANKS[:3]))
    top = vectors[:, values.argmax()].real
    assert consensus(BANKS).weights[:3] == close(*top / top.sum())


@pytest.mark.parametrize(("start", "end"), [(0.5, 0.5), (0.51, 1), (0.49, 0)])
def test_the_limit_of_opposed_banks_depends_on_the_start(start, end):
    weights = np.array([start, 1 - start])
    for _ in range(20):
        weights = reweight(weights, np.array([[1.2, 1, 0.8], [0.8, 1, 1.2]]))
    assert weights == close(end, 1 - end)


def test_a_flat_bank_the_order_and_the_difficulty_change_nothing():
    weights = consensus(BANKS).weights
    assert consensus(np.vstack([BANKS[:3], np.ones(4)])).weights == close(*weights)
    assert consensus(BANKS[::-1]).weights == close(*weights[::-1])
    assert consensus(relative_performance(ACCURACY * [[1], [0.5], [1], [1]])).weights == close(*weights)


def test_a_bank_that_nobody_solves_gets_no_weight():
    assert consensus(relative_performance(np.vstack([ACCURACY, np.zeros(4)]))).weights[4] < 1e-5


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40)), min_size=1, max_size=6), st.integers(1, 150))
def test_quotas_fill_the_benchmark_as_far_as_the_banks_allow(banks, size):
    weights, available = (np.array(column) for column in zip(*banks, strict=True))
    drawn = quotas(weights, size, available)
    assert drawn.sum() == min(size, available.sum())
    assert (drawn >= 0).all()
    assert (drawn <= available).all()
