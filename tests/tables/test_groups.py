import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccbench.errors import UserError
from ccbench.tables.groups import fold_groups, groups_of, split_groups
from ccbench.tables.truth import Truth, read_truth

GROUPS = st.lists(st.integers(0, 30), min_size=3).filter(lambda g: len(set(g)) > 2).map(np.array)


def test_a_group_is_its_cell_or_else_an_identical_label():
    lights = np.array([[9, 1, 1], [2, 1, 1], [9, 1, 1], [3, 1, 1]], dtype=float)
    truth = Truth("t", np.array(list("abcd"), dtype=object), lights)
    assert groups_of(truth).tolist() == [0, 1, 0, 2]
    assert groups_of(truth.with_column("group", ["", "x", "", "x"])).tolist() == [0, 1, 0, 1]


@given(GROUPS, st.floats(0, 1), st.integers(0, 2**128))
def test_a_split_keeps_groups_whole_and_both_sides_filled(groups, share, seed):
    side = split_groups(groups, share, seed)
    assert 0 < side.sum() < len(groups)
    assert not set(groups[side]) & set(groups[~side])


@given(GROUPS)
def test_folds_keep_groups_whole_and_are_even(groups):
    folds = fold_groups(groups, 3)
    assert set(folds) == {0, 1, 2}
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert np.ptp(np.bincount(folds)) <= np.bincount(groups).max()


def test_half_of_intel_tau_gives_no_label_of_the_other_half_away(real_data):
    truth = read_truth(real_data / "intel-tau-part/gt.csv")
    side = split_groups(groups_of(truth), 0.5, seed=1)
    assert side.mean() == pytest.approx(0.5, abs=0.02)
    assert not set(map(tuple, truth.lights[side])) & set(map(tuple, truth.lights[~side]))


def test_too_few_scenes_are_refused():
    with pytest.raises(UserError, match="2 scenes"):
        fold_groups(np.array([5, 5, 7]), 3)
