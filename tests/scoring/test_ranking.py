import numpy as np
import pytest
from scipy import stats

from ccbench.scoring import bootstrap
from ccbench.scoring.bootstrap import interval, replicates, resamples
from ccbench.scoring.errors import Errors
from ccbench.scoring.measures import MEASURES
from ccbench.scoring.ranking import compare, standings

MEAN, PCC = MEASURES["recovery.mean"], MEASURES["uncertainty.pcc"]
RANDOM = np.random.default_rng(0)
E, NOISE = RANDOM.gamma(2, 1, 300), RANDOM.normal(0, 0.5, 300)


def resampled(e, groups=None):
    errors = Errors(np.arange(len(e)), {"recovery": e}, np.ones((len(e), 3)))
    return replicates(errors, np.arange(len(e)) if groups is None else groups)[MEAN.key]


def ranked(*entries):
    return standings(MEAN, [e.mean() for e in entries], [resampled(e) for e in entries])


def test_the_interval_is_the_one_that_theory_gives():
    half = 1.96 * stats.sem(E)
    assert interval(resampled(E)) == pytest.approx((E.mean() - half, E.mean() + half), abs=0.02)


def test_copies_of_a_scene_do_not_narrow_the_interval():
    copies = resampled(np.repeat(E, 4), np.repeat(np.arange(300), 4))
    assert copies == pytest.approx(resampled(E))


def test_resamples_stay_the_same_so_that_stored_replicates_stay_paired(monkeypatch):
    first = np.vstack(list(resamples(np.arange(6))))
    monkeypatch.setattr(bootstrap, "_BLOCK", 20)
    assert np.array_equal(np.vstack(list(resamples(np.array([9, 4, 7, 1, 0, 3])))), first)
    assert first[[0, -1]].tolist() == [[1, 1, 0, 0, 2, 2], [3, 0, 1, 0, 1, 1]]


def test_a_small_steady_lead_is_real_and_a_noisy_one_is_a_tie():
    noisy = E + 0.02 + NOISE - NOISE.mean()
    assert [(s.index, s.rank_range, s.tied) for s in ranked(E + 0.02, E)] == [
        (1, (1, 1), False),
        (0, (2, 2), False),
    ]
    assert [(s.rank, s.rank_range, s.tier, s.tied) for s in ranked(E, noisy, E + 1)] == [
        (1, (1, 2), 1, True),
        (2, (1, 2), 1, True),
        (3, (3, 3), 3, False),
    ]
    assert not compare(MEAN, (0, 0.02), (resampled(E), resampled(noisy))).separated
    steady = compare(MEAN, (0, 0.02), (resampled(E), resampled(E + 0.02)))
    assert (steady.separated, steady.wins, steady.difference) == (True, 1, -0.02)


def test_equal_entries_share_a_rank():
    assert [(s.rank, s.rank_range) for s in ranked(E, E, E + 1)] == [
        (1, (1, 1)),
        (1, (1, 1)),
        (3, (3, 3)),
    ]


@pytest.mark.parametrize("rounding", [1e-15, 3e-7])
def test_rounding_alone_parts_no_entries(rounding):
    found = ranked(E + rounding, E, E + 1e-4)
    assert [(s.index, s.rank, s.rank_range, s.tied) for s in found] == [
        (0, 1, (1, 1), True),
        (1, 1, (1, 1), True),
        (2, 3, (3, 3), False),
    ]
    gap = compare(MEAN, (2 + rounding, 2), (resampled(E + rounding), resampled(E)))
    assert (gap.difference, gap.separated, gap.wins) == (0, False, 0.5)


def test_undefined_figures_come_last_and_higher_can_be_better():
    low, high = np.full(100, 0.2), np.full(100, 0.7)
    found = standings(PCC, [None, 0.2, 0.7], [None, low, high])
    assert [(s.index, s.rank) for s in found] == [(2, 1), (1, 2), (0, None)]
    assert interval(np.full(100, np.nan)) is None


def test_rank_ranges_agree_with_scipy():
    values = np.sort(RANDOM.uniform(1, 2, 60))
    samples = (values[:, None] + RANDOM.normal(0, 0.05, (60, 1000))).round(2)
    ranks = stats.rankdata(samples, "min", axis=0)
    best, worst = (
        np.quantile(ranks, 0.025, 1, method="lower"),
        np.quantile(ranks, 0.975, 1, method="higher"),
    )
    found = standings(MEAN, values.tolist(), list(samples))
    assert [s.rank_range for s in found] == list(zip(best, worst, strict=True))
    assert 3 < len({s.tier for s in found}) < 30
