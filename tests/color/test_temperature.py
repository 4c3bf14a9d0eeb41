import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccbench.color.spaces import D65
from ccbench.color.temperature import KELVIN, TINT, from_temperature, to_temperature


@pytest.mark.parametrize(
    ("xyz", "kelvin", "tint"),
    [(D65, 6504, 9.6), ((1.0985, 1, 0.35585), 2856, 0), ((0.96422, 1, 0.82521), 5003, 9.6)],
    ids=["D65", "A", "D50"],
)
def test_standard_lights_have_their_published_temperatures(xyz, kelvin, tint):
    found = to_temperature(np.array(xyz))
    assert found[0] == pytest.approx(kelvin, rel=0.003)
    assert found[1] == pytest.approx(tint, abs=0.7)


@given(st.floats(2500, 40000), st.floats(-150, 40))
def test_a_light_made_from_a_temperature_has_it(kelvin, tint):
    found = to_temperature(7 * from_temperature(kelvin, tint))
    assert found == pytest.approx((kelvin, tint), rel=1e-3, abs=0.01)


@pytest.mark.parametrize("xyz", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0), (1, -1, 1)])
def test_any_colour_stays_within_the_ranges(xyz):
    kelvin, tint = to_temperature(np.array(xyz, dtype=float))
    assert KELVIN[0] - 1e-6 <= kelvin <= KELVIN[1] + 1e-6
    assert TINT[0] <= tint <= TINT[1]
