import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccbench.color.angles import angle, reproduction_angle, unit
from ccbench.color.spaces import camera_to_srgb
from ccbench.color.transfer import linear_to_srgb, srgb_to_linear

colors = st.tuples(*[st.floats(0.01, 1)] * 3).map(np.array)


def test_known_angles():
    assert angle([1, 0, 0], [[0, 1, 0], [1, 1, 0], [5, 0, 0]]) == pytest.approx([90, 45, 0])
    assert angle([1, 0, 0], [1, 1e-10, 0]) == pytest.approx(np.degrees(1e-10))
    assert reproduction_angle([2, 1, 1], [1, 1, 1]) == pytest.approx(angle([2, 1, 1], [1, 1, 1]))
    assert reproduction_angle([1, 1, 1], [2, 1, 1]) == pytest.approx(angle([1, 2, 2], [1, 1, 1]))


@given(colors, colors, st.sampled_from([1e-300, 1e-8, 7, 1e300]))
def test_scale_is_irrelevant(first, second, scale):
    for error in (angle, reproduction_angle):
        assert error(first, second * scale) == pytest.approx(error(first, second), abs=1e-9)
    assert np.linalg.norm(unit(first * scale)) == pytest.approx(1)


def test_a_zero_channel_gives_a_finite_reproduction_error():
    assert reproduction_angle([1, 1, 1], [1, 1, 0]) == pytest.approx(54.7356, abs=1e-4)


def test_the_srgb_curve_and_its_inverse():
    levels = np.arange(256) / 255
    assert srgb_to_linear(levels)[128] == pytest.approx(0.21586, abs=1e-5)
    assert linear_to_srgb(srgb_to_linear(levels)) == pytest.approx(levels)


def test_a_cameras_matrix_keeps_grey():
    matrix = np.array([[0.65, -0.05, -0.09], [-0.8, 1.55, 0.28], [-0.14, 0.19, 0.63]])
    assert camera_to_srgb(matrix).sum(axis=1) == pytest.approx(1, abs=1e-5)
