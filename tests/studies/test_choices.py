import math

import numpy as np
import pytest

from ccbench.scoring.errors import Errors
from ccbench.studies.outcome import Outcome
from ccbench.studies.uncertainty.loss_weights import Trial, choose
from ccbench.training.losses import LossWeights


def trial(median, mean, pearson=math.nan):
    figures = {"recovery.median": median, "recovery.mean": mean, "uncertainty.pcc": pearson}
    return Trial(LossWeights(), figures)


def test_the_best_correlation_within_a_tenth_more_error_is_chosen():
    trials = [trial(2, 3), trial(1.9, 3, 0.3), trial(2.19, 3.29, 0.5), trial(2.21, 3, 0.9)]
    assert choose(trials, plain=trial(2, 3)) is trials[2]
    assert choose(trials, plain=trial(1, 3)) is None


def test_a_correlation_that_was_bought_with_large_errors_is_not_chosen():
    honest, bought = trial(2.2, 2.5, 0.2), trial(2.4, 6.1, 0.92)
    assert choose([honest, bought], plain=trial(2.2, 2.5)) is honest


def outcome(*runs, uncertainty=None):
    ids = np.arange(len(runs[0])).astype(str).astype(object)
    errors = [Errors(ids, {"recovery": run}, np.ones((len(ids), 3)), uncertainty) for run in runs]
    return Outcome(errors, np.arange(len(ids)))


def test_a_difference_is_paired_and_averaged_over_the_runs():
    errors = np.random.default_rng(0).exponential(3, 50)
    difference = outcome(errors + 0.1, errors + 0.3).minus(outcome(errors), "recovery.mean")
    assert difference == pytest.approx((0.2, 0.2, 0.2), abs=1e-5)


def test_a_constant_uncertainty_has_no_correlation_to_compare():
    errors = np.arange(1.0, 9)
    flat, perfect = outcome(errors, uncertainty=np.ones(8)), outcome(errors, uncertainty=errors)
    assert flat.minus(perfect, "uncertainty.pcc") == (None, None, None)
