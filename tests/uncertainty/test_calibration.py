import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr, spearmanr

from ccbench.estimators.base import Estimate
from ccbench.uncertainty.agreement import correlations
from ccbench.uncertainty.calibration import Calibration, conformal_factor


def drawn(count, seed):
    rng = np.random.default_rng(seed)
    scores = rng.random(count)
    return scores, (0.5 + 6 * scores**2) * rng.exponential(size=count)


@pytest.mark.parametrize("sign", [1, -1])
def test_new_images_get_their_expected_error_and_a_radius_that_covers(sign):
    scores, errors = drawn(2000, seed=0)
    calibration = Calibration.fit(sign * 1e-3 * scores, errors, either_sign=True)
    scores, errors = drawn(20_000, seed=1)
    stated = calibration(sign * 1e-3 * scores)
    assert np.abs(stated - (0.5 + 6 * scores**2)).mean() < 0.2
    assert np.mean(errors <= calibration.factor * stated) == pytest.approx(0.9, abs=0.02)
    assert np.mean(stated < calibration.quantile(0.75)) == pytest.approx(0.75, abs=0.03)


@given(st.lists(st.tuples(st.integers(-50, 50), st.floats(0, 30)), min_size=1, max_size=40))
def test_the_map_is_positive_and_keeps_the_order_whatever_the_data(pairs):
    scores, errors = np.array(pairs, dtype=float).T
    calibration = Calibration.from_state(Calibration.fit(scores, errors).state())
    stated = calibration(np.linspace(scores.min() - 1, scores.max() + 1, 50))
    assert stated.min() > 0
    assert (np.diff(stated) > 0).all() if np.ptp(scores) else np.ptp(stated) == 0


def test_the_conformal_rank():
    assert conformal_factor(np.ones(8), np.arange(8.0)) is None
    assert conformal_factor(np.ones(9), np.arange(1.0, 10)) == 9
    assert conformal_factor(np.full(99, 2.0), np.arange(1.0, 100)) == 45
    assert Calibration.fit(*drawn(8, 0)).applied(Estimate(np.ones(3), 0.5)).radius90 is None


def test_correlations_agree_with_scipy():
    scores, errors = drawn(50, seed=2)
    pearson, spearman = correlations(np.array([scores.round(1), np.ones(50)]), errors)
    assert pearson == pytest.approx([pearsonr(scores.round(1), errors).statistic, 0])
    assert spearman == pytest.approx([spearmanr(scores.round(1), errors).statistic, 0])
