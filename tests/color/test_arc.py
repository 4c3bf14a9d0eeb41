import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccbench.color.angles import unit
from ccbench.color.arc import from_arc, to_arc


@pytest.mark.parametrize(
    ("color", "point"),
    [
        ((1, 1, 1), (0, 0)),
        ((1, 0, 0), (54.7356, 0)),
        ((0, 1, 0), (-27.3678, 47.4024)),
        ((1, 1, 0), (17.6322, 30.5399)),
        ((0.5, 1, 0.6), (-11.2277, 12.9646)),
    ],
)
def test_known_values(color, point):
    assert to_arc(color) == pytest.approx(point, abs=1e-4)


@given(st.tuples(*[st.floats(0.001, 100)] * 3))
def test_the_inverse_gives_the_colour_back(color):
    assert from_arc(to_arc(color)) == pytest.approx(unit(color), abs=1e-12)
