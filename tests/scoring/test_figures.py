"""The measures against plain NumPy and SciPy, on the data and on each resample."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ccbench.scoring.bootstrap import resamples
from ccbench.scoring.curves import deciles, risk_coverage
from ccbench.scoring.errors import Errors
from ccbench.scoring.figures import figures, sample_figures
from ccbench.scoring.measures import MEASURES, measure_named
from ccbench.scoring.tracks import light_errors
from ccbench.tables.lights import has_positive_sum
from ccbench.tables.predictions import Predictions


def errors_from(e, u=None):
    ids = np.array([f"i{n * 7919 % 1009}" for n in range(len(e))], dtype=object)
    return Errors(ids, {"recovery": np.asarray(e, dtype=float)}, np.ones((len(e), 3)), u)


def made(count, tied):
    random = np.random.default_rng(count)
    e = random.gamma(2, 1.5, count)
    u = e + random.normal(0, 2, count)
    return errors_from(e.round(), u.round()) if tied else errors_from(e, u)


def plain_aurc(u, e):
    shared = np.array([e[u == value].mean() for value in np.sort(u)])
    return np.mean(np.cumsum(shared) / np.arange(1, len(e) + 1))


def plain(errors):
    e, u, n = errors.recovery, errors.uncertainty, len(errors)
    q1, q2, q3, q95, q99 = np.quantile(e, (0.25, 0.5, 0.75, 0.95, 0.99))
    values = {
        **{"mean": e.mean(), "median": q2, "trimean": (q1 + 2 * q2 + q3) / 4},
        **{"best25": np.sort(e)[: max(1, n // 4)].mean(), "q95": q95, "q99": q99},
        **{"worst25": np.sort(e)[3 * n // 4 :].mean(), "mae": np.abs(u - e).mean()},
        **{"aurc": plain_aurc(u, e), "ause": plain_aurc(u, e) - plain_aurc(e, e)},
        **dict.fromkeys(["pcc", "srcc", "usability_m", "usability_w"], np.nan),
    }
    with warnings.catch_warnings(action="ignore"):
        if n > 1:
            values |= {"pcc": stats.pearsonr(u, e)[0], "srcc": stats.spearmanr(u, e)[0]}
        if n >= 20:
            bins = np.array_split(e[sorted(range(n), key=lambda i: (u[i], errors.ids[i]))], 10)
            low, middle, high = np.array([np.quantile(b, (0.05, 0.5, 0.95)) for b in bins]).T
            values["usability_m"] = stats.spearmanr(middle, range(10))[0]
            values["usability_w"] = stats.spearmanr(high - low, range(10))[0]
    return {measure_named(name).key: value for name, value in values.items()}


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3, 19, 20, 47, 203])
def test_figures_and_replicates_agree_with_the_plain_way(count, tied):
    errors = made(count, tied)
    groups = np.random.default_rng(0).integers(0, count, count)
    counts = np.vstack([np.ones(count, dtype=int), next(resamples(groups))[:6]])

    ours = sample_figures(errors, [counts])

    for row, times in enumerate(counts):
        expected = plain(errors.take(np.repeat(np.arange(count), times)))
        found = {key: values[row] for key, values in ours.items()}
        assert found == pytest.approx(expected, abs=1e-9, nan_ok=True)


@given(st.lists(st.floats(0, 180), min_size=1, max_size=40))
def test_the_mean_lies_between_the_best_and_the_worst_quarter(e):
    found = figures(errors_from(e))
    assert 0 <= found["recovery.best25"] <= found["recovery.mean"] <= found["recovery.worst25"]


FINITE = st.floats(allow_nan=False, allow_infinity=False)
LIGHT = st.tuples(FINITE, FINITE, FINITE).filter(lambda light: has_positive_sum(np.array(light)))


@pytest.mark.filterwarnings("error")
@given(st.lists(st.tuples(LIGHT, LIGHT, FINITE), min_size=1, max_size=25))
def test_no_input_makes_a_score_nan_or_infinite(rows):
    truth, estimates, u = map(np.array, zip(*rows, strict=True))
    found = figures(light_errors(truth, Predictions(np.arange(len(u)), estimates, u)))
    assert all(value is None or np.isfinite(value) for value in found.values())
    assert all(found[key] is not None for key in found if not MEASURES[key].higher_is_better)


def test_constant_uncertainty_has_no_correlation_and_the_aurc_of_chance():
    errors = errors_from(made(50, False).recovery, np.full(50, 0.1))
    found = figures(errors)
    assert {key for key, value in found.items() if value is None} == {
        key for key, measure in MEASURES.items() if measure.higher_is_better
    }
    assert found["uncertainty.aurc"] == pytest.approx(found["recovery.mean"])
    assert deciles(errors) == []


@pytest.mark.parametrize("tied", [False, True])
def test_the_areas_under_the_curves_are_aurc_and_ause(tied):
    errors = made(150, tied)
    curve, found = risk_coverage(errors), figures(errors)
    assert curve.risk.mean() == pytest.approx(found["uncertainty.aurc"])
    assert (curve.risk - curve.oracle).mean() == pytest.approx(found["uncertainty.ause"])
    trend = stats.spearmanr([decile.median for decile in deciles(errors)], range(10))[0]
    assert trend == pytest.approx(found["uncertainty.usability_m"])


def test_no_step_or_bin_is_smaller_than_asked():
    errors = made(299, False)
    assert np.diff(risk_coverage(errors, 30).coverage, prepend=0).min() * 299 >= 30
    assert risk_coverage(made(29, False), 30) is None
    assert deciles(errors, 30) == []
    assert [decile.count for decile in deciles(made(300, False), 30)] == [30] * 10
