"""The fast paths beside the correction written out plainly in float64, and what must look right."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccbench.color.angles import angle
from ccbench.color.spaces import SRGB_TO_XYZ, camera_to_srgb
from ccbench.color.transfer import linear_to_srgb, srgb_to_linear
from ccbench.imaging.balance import balanced
from ccbench.imaging.decode import photo_of, read_photo
from ccbench.imaging.develop import tone_curve
from tests.imaging.pictures import (
    WARM,
    distance,
    reflectances,
    to_linear,
    to_stored,
    warm_photo,
    write_dng,
)

LIGHTS = st.tuples(*[st.floats(0.1, 1)] * 3).map(np.array)
DEPTHS = pytest.mark.parametrize("dtype", [np.uint8, np.uint16])


def noise(dtype, shape=(37, 41, 3)):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def corrected(pixels, light, linear=False):
    return balanced(photo_of(pixels, linear), light).pixels


def plainly(stored, light):
    top = np.iinfo(stored.dtype).max
    light = light / light.max(axis=-1, keepdims=True)
    white = np.rint(np.maximum(linear_to_srgb(light @ SRGB_TO_XYZ[1]), 0.75) * top)[..., None]
    gains = srgb_to_linear(white / top) / light
    scaled = linear_to_srgb(np.minimum(to_linear(stored) * gains, 1)) * top
    lift = np.maximum(scaled.min(axis=-1, keepdims=True) - (2 * white - top), 0)
    return np.rint(np.minimum(scaled + lift, top))


@DEPTHS
@pytest.mark.parametrize("light", [WARM, np.array([0.3, 0.55, 1]), np.array([0.97, 1, 0.98])])
def test_tables_are_within_one_level_of_the_plain_path(dtype, light):
    stored = noise(dtype, (201, 203, 3))
    assert distance(corrected(stored, light), plainly(stored, light)) <= 1


@DEPTHS
def test_a_map_is_within_one_level_of_the_plain_path(dtype):
    stored = noise(dtype)
    lights = np.random.default_rng(1).uniform(0.4, 1, stored.shape)
    assert distance(corrected(stored, lights), plainly(stored, lights)) <= 1


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int32])
def test_linear_values_are_within_one_level_of_the_plain_path(dtype):
    stored = noise(dtype) // 2
    expected = np.minimum(stored / WARM, np.iinfo(dtype).max)
    assert distance(corrected(stored, WARM, linear=True), expected) <= max(1, expected.max() * 1e-7)


def test_developing_is_within_one_level_of_the_plain_path(tmp_path):
    photo = read_photo(write_dng(tmp_path / "a.dng", reflectances() * WARM))
    encoding = photo.encoding
    clipped = np.minimum(photo.pixels / encoding.white / WARM, 1)
    linear = np.clip(encoding.exposure * clipped @ camera_to_srgb(encoding.matrix).T, 0, 1)
    assert distance(balanced(photo, WARM).pixels, np.rint(tone_curve(linear) * 65535)) <= 1


def test_strips_and_threads_give_the_result_of_one_piece():
    stored = noise(np.uint8, (1501, 1499, 3))
    assert np.array_equal(corrected(stored, WARM)[::50], corrected(stored[::50].copy(), WARM))


@DEPTHS
@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("light", [np.ones(3), np.ones((3, 4, 3))], ids=["light", "map"])
def test_a_neutral_light_changes_nothing(dtype, linear, light):
    stored = noise(dtype)
    allowed = 1 if dtype == np.uint16 and light.ndim == 3 else 0
    assert distance(corrected(stored, 0.3 * light, linear), stored) <= allowed


@given(LIGHTS)
def test_white_stays_white_and_black_stays_black(light):
    stored = np.array([[[255, 255, 255], [0, 0, 0]]], np.uint8)
    assert np.array_equal(corrected(stored, light), stored)
    assert np.array_equal(corrected(stored, np.tile(light, (2, 2, 1))), stored)


@given(LIGHTS)
def test_greys_turn_neutral_at_every_level_even_where_a_channel_clipped(light):
    ramp = to_stored(np.linspace(0.02, 1, 50)[None, :, None] * light / light.max(), np.uint16)
    assert angle(corrected(ramp, light), (1, 1, 1)).max() < 0.05
    blown = to_stored(1.05 * light[None, None] / light.max())
    assert corrected(blown, light).min() >= 254


def test_midtones_get_plain_gains_and_keep_their_brightness():
    before = warm_photo(dtype=np.uint16)
    after = to_linear(corrected(before, WARM))
    assert angle(after, reflectances()).max() < 0.02
    luminance = SRGB_TO_XYZ[1]
    assert after[0, 0] @ luminance == pytest.approx(to_linear(before)[0, 0] @ luminance, rel=1e-3)


@pytest.mark.parametrize(("dtype", "top"), [(np.uint16, 1023), (np.float32, 1), (np.float64, 300)])
def test_linear_highlights_stay_neutral_wherever_they_clip(dtype, top):
    stored = (reflectances() * WARM * top).astype(dtype)
    stored[5, 5] = top
    assert corrected(stored, WARM, linear=True)[5, 5].tolist() == [top] * 3


def test_a_flat_linear_grey_is_not_taken_for_a_highlight():
    assert np.allclose(corrected(np.full((4, 4, 3), 0.2), WARM, linear=True), 0.2 / WARM)


def test_unclipped_floats_lose_nothing():
    scene = reflectances() * 40
    assert np.allclose(corrected(scene * WARM, WARM, linear=True), scene, rtol=1e-6)


@pytest.mark.parametrize("level", [0.02, 0.4, 1.8])
def test_dark_and_bright_raw_files_get_a_middling_exposure(tmp_path, level):
    photo = read_photo(write_dng(tmp_path / "a.dng", level * reflectances() * WARM))
    assert 0.35 < np.median(balanced(photo, WARM).pixels) / 65535 < 0.8


def test_a_raw_files_clipped_highlights_come_out_white(tmp_path):
    light = np.array([0.5, 1, 0.7])
    scene = reflectances(96, 128) * light
    scene[:32, :32], scene[:32, 64:96] = 5 * light, 1.3 * light  # all channels; green alone
    photo = read_photo(write_dng(tmp_path / "a.dng", scene, as_shot=(0.8, 1, 0.4)))
    result = balanced(photo, light).pixels
    assert result[8:24, 8:24].min() >= 65500
    assert result[8:24, 72:88].min() >= 65500


@pytest.mark.parametrize("light", [(1, 0, 0), (0, 0, 0), (1, -0.2, 0.5)])
def test_a_light_that_lacks_a_channel_gives_finite_values(light):
    assert np.isfinite(corrected(reflectances(), np.array(light, float), linear=True)).all()
