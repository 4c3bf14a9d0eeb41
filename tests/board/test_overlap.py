from itertools import product

import numpy as np

from ccbench.board.overlap import safe_slices


def span(start, stop, images=300):
    return (start <= np.arange(images)) & (np.arange(images) < stop)


def test_thirty_images_are_enough_and_fewer_are_not():
    assert safe_slices({"a": span(0, 30), "b": span(30, 59), "c": span(59, 200)}, 30) == ["a", "c"]


def test_the_whole_minus_the_slices_is_a_slice_too():
    assert safe_slices({"most": span(0, 299)}, 30) == []
    assert safe_slices({"a": span(0, 200), "b": span(200, 295)}, 30) == ["a"]


def test_slices_of_two_columns_that_nearly_agree_are_not_both_shown():
    assert safe_slices({"indoor": span(0, 100), "lamp": span(0, 101)}, 30) == ["lamp"]
    assert safe_slices({"indoor": span(0, 100), "lamp": span(0, 100)}, 30) == ["indoor", "lamp"]


def test_a_slice_that_two_others_nearly_add_up_to_is_caught():
    slices = {"a": span(0, 60), "b": span(60, 110), "both": span(0, 112)}
    assert safe_slices(slices, 30) == ["a", "both"]


def test_crossing_columns_are_all_shown_although_their_cells_are_small():
    random = np.random.default_rng(0)
    columns = {size: random.permutation(300) % size for size in (2, 3, 4)}
    slices = {f"{k}={v}": cells == v for k, cells in columns.items() for v in range(k)}
    assert safe_slices(slices, 30) == list(slices)


def test_no_sum_of_the_admitted_slices_touches_few_images():
    random = np.random.default_rng(1)
    admitted = 0
    for _ in range(60):
        slices = {str(k): span(*sorted(random.integers(0, 121, 2)), 120) for k in range(5)}
        shown = np.array([span(0, 120, 120), *(slices[k] for k in safe_slices(slices, 10))])
        touched = np.count_nonzero(list(product((-1, 0, 1), repeat=len(shown))) @ shown, axis=1)
        assert touched[touched > 0].min() >= 10
        admitted += len(shown) - 1
    assert admitted > 150
