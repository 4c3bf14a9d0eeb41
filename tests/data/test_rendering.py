import subprocess
import sys

import numpy as np
import pytest

from ccbench.color.angles import angle
from ccbench.color.spaces import daylight_white
from ccbench.data.rendering import spectra
from ccbench.data.rendering.shots import shoot, shoot_mixed, stream


@pytest.fixture(scope="module")
def shots():
    return [shoot("seed", str(number), 32) for number in range(200)]


def test_a_scene_follows_from_its_seed_and_id_alone(shots):
    again, other = shoot("seed", "7", 32), shoot("another seed", "7", 32)
    assert np.array_equal(again.counts, shots[7].counts)
    assert np.array_equal(again.light, shots[7].light)
    assert angle(other.light, again.light) > 0.1


def test_no_two_scenes_share_a_light_and_no_pixel_is_masked(shots):
    assert len({tuple(shot.light.round(6)) for shot in shots}) == len(shots)
    assert all(shot.counts.shape == (32, 48, 3) and shot.counts.min() > 0 for shot in shots)


def test_the_light_shows_in_the_image_and_less_so_in_an_ambiguous_one(shots):
    lights = np.array([shot.light for shot in shots])
    errors = angle([shot.counts.mean(axis=(0, 1)) for shot in shots], lights)
    ambiguous = np.array([shot.ambiguous for shot in shots])
    assert errors.mean() < 0.7 * angle(lights.mean(axis=0), lights).mean()
    assert errors[ambiguous].mean() > 1.3 * errors[~ambiguous].mean()


def test_the_matrix_takes_daylight_to_the_cameras_white():
    white = spectra.response(spectra.daylight(0.45)).sum(axis=0)
    assert angle(daylight_white(spectra.camera_matrix()), white) < 1


def test_a_light_map_undoes_two_lights():
    warm, cool, noon = spectra.incandescent(3000), spectra.daylight(0.9), spectra.daylight(0.4)
    mixed, even = (shoot_mixed("seed", "1", 64, pair) for pair in ((cool, warm), (noon, noon)))
    assert angle(mixed.light[:, 0], mixed.light[:, -1]).mean() > 10
    assert angle(even.light, even.light[0, 0]).max() < 0.01
    assert np.median(angle(mixed.counts / mixed.light, even.counts / even.light)) < 3


def test_streams_of_one_seed_are_unrelated():
    states = [stream("seed", purpose).bit_generator.state["state"] for purpose in ("a", "b")]
    assert states[0]["state"] != states[1]["state"] and states[0]["inc"] != states[1]["inc"]


def test_loading_the_spectra_leaves_numpys_printing_alone():
    code = (
        "import numpy as np; from ccbench.data.rendering.spectra import camera_matrix;"
        "camera_matrix(); print(np.float64(1) / 3)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{1 / 3}\n"
