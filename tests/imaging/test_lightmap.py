import cv2
import numpy as np
import pytest

import ccbench
from ccbench.color.angles import angle
from ccbench.imaging.decode import photo_of
from ccbench.imaging.lightmap import enlarged
from tests.imaging.pictures import distance, to_linear, to_stored, warm_photo

WARM, COOL = np.array([1, 0.75, 0.45]), np.array([0.6, 0.8, 1])


def two_lights(cool_strength):
    """A grey wall, with a disc of cool light on it, and a coarse map of its lights."""
    y, x = np.indices((480, 640))
    inside = (np.hypot(x - 300, y - 250) < 150)[..., None]
    lights = np.where(inside, COOL, WARM)
    coarse = cv2.resize(lights, (32, 24), interpolation=cv2.INTER_AREA)
    return 0.25 * lights * np.where(inside, cool_strength, 1), lights, coarse


@pytest.mark.parametrize("cool_strength", [1, 2], ids=["as bright", "brighter"])
@pytest.mark.parametrize("form", ["8-bit", "16-bit", "linear"])
def test_an_edge_between_two_lights_gets_no_halo(cool_strength, form):
    scene, lights, coarse = two_lights(cool_strength)
    if form == "linear":
        result = ccbench.correct(scene, lambda pixels: coarse)
    else:
        stored = to_stored(scene, np.uint8 if form == "8-bit" else np.uint16)
        result = to_linear(ccbench.correct(stored, lambda pixels: coarse, linear=False))
    halo = angle(cv2.resize(coarse, (640, 480)), lights).max()
    assert halo > 12
    assert angle(result, (1, 1, 1)).max() < halo / 4


def test_a_smooth_map_takes_on_no_texture():
    ramp = np.linspace(WARM, COOL, 32)[None].repeat(24, axis=0)
    texture = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)
    values = enlarged(ramp, photo_of(texture))(slice(0, 240))
    assert angle(values, cv2.resize(ramp, (320, 240))).max() < 1


@pytest.mark.parametrize("size", [(48, 64), (1, 1), (3, 40000), (40000, 2)])
@pytest.mark.parametrize("cells", [(1, 1), (5, 7), (200, 300)])
def test_a_map_of_one_light_acts_as_that_light_at_any_size(size, cells):
    photo = warm_photo(*size)
    by_map = ccbench.correct(photo, light=np.tile(WARM, (*cells, 1)))
    assert distance(by_map, ccbench.correct(photo, light=WARM)) <= 1
