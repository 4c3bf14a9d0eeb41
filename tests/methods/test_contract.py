"""What every method in the registry must do, with each kind of uncertainty that it supports."""

from dataclasses import replace

import numpy as np
import pytest

from ccbench.color.angles import angle
from ccbench.estimators.base import State
from ccbench.imaging.image import Image
from ccbench.methods.load import load_method
from ccbench.methods.model_file import Model, read_model, write_model
from ccbench.methods.registry import ESTIMATORS, imported, shipped_file
from tests.methods.scenes import CAMERA, scenes

METHODS = [
    *ESTIMATORS,
    *(f"{name}+{kind}" for name, entry in ESTIMATORS.items() for kind in entry.kinds),
]
LEARNT = [name for name, entry in ESTIMATORS.items() if entry.learnt and not entry.stages]
IMAGES = [replace(image, matrix=CAMERA) for image in scenes(3, size=(48, 64))[0]]


def overall(estimate):
    return estimate.light.reshape(-1, 3).mean(axis=0)


def assert_alike(first, second, degrees=0.05):
    assert angle(overall(first), overall(second)) < degrees
    stated = [estimate.uncertainty or 0 for estimate in (first, second)]
    assert stated[0] == pytest.approx(stated[1], rel=degrees, abs=degrees)


def assert_sound(estimate, method):
    assert estimate.light.ndim == (3 if method.pixelwise else 1)
    assert estimate.light.min() > 0
    assert np.linalg.norm(estimate.light, axis=-1) == pytest.approx(1, abs=1e-3)
    if method.kind or ESTIMATORS[method.base].own_uncertainty:
        assert 0 <= estimate.uncertainty < np.inf
    else:
        assert estimate.uncertainty is None
    assert estimate.radius90 is None or 0 < estimate.radius90 <= 180


@pytest.mark.parametrize("name", METHODS)
def test_awkward_images_get_sound_estimates(name):
    method = load_method(name)
    noise = np.random.default_rng(0).uniform(0.05, 0.9, (67, 67, 3))
    lone = np.zeros((20, 30, 3))
    lone[7, 9] = 0.2, 0.4, 0.3
    flat, red = np.full((20, 30, 3), (0.2, 0.4, 0.3)), noise[:20, :30] * (1, 0, 0)
    sizes = [noise[:height, :width] for height, width in ((1, 1), (1, 67), (67, 2), (13, 37))]
    images = [Image.of(pixels) for pixels in (*sizes, lone, flat, red, 0 * flat)]
    images += [Image.of(pixels, "photo") for pixels in (noise, np.ones((9, 9, 3)), 0 * flat)]
    estimates = method.estimate(images)
    assert len(estimates) == len(images)
    for estimate in estimates:
        assert_sound(estimate, method)
    assert method.estimate([]) == []


@pytest.mark.parametrize("name", METHODS)
def test_exposure_and_batch_do_not_matter(name):
    method, image = load_method(name), IMAGES[0]
    before = image.pixels.copy()
    (alone,) = method.estimate([image])
    exposed = [replace(image, pixels=image.pixels * np.float32(gain)) for gain in (3e-4, 4000)]
    *_, dark, same, bright = method.estimate([IMAGES[1], exposed[0], image, exposed[1]])
    for other in (dark, same, bright):
        assert_alike(alone, other)
    assert np.array_equal(image.pixels, before)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_masked_chart_has_less_effect_than_one_in_view(name):
    method, images = load_method(name), []
    for image in IMAGES:
        masked, charted = image.pixels.copy(), image.pixels.copy()
        masked[18:30, 24:44] = 0
        charted[8:40, 8:56] *= np.float32((1, 0.5, 2))
        images += [Image.of(each, matrix=CAMERA) for each in (image.pixels, masked, charted)]
    lights = np.reshape([overall(each) for each in method.estimate(images)], (-1, 3, 3))
    masked_moves, charted_moves = angle(lights[:, :1], lights[:, 1:]).mean(axis=0)
    assert masked_moves < min(charted_moves, 4)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_the_estimate_follows_the_light(name):
    images = [
        Image.of(image.pixels * gains, matrix=CAMERA)
        for gains in ((1.3, 1, 0.7), (0.7, 1, 1.3))
        for image in IMAGES
    ]
    r, _, b = np.transpose([overall(each) for each in load_method(name).estimate(images)])
    warm, cool = np.log(r / b).reshape(2, -1).mean(axis=1)
    assert warm > cool + 0.2


@pytest.mark.parametrize("name", ESTIMATORS)
def test_saving_and_loading_changes_nothing(name, tmp_path):
    entry = ESTIMATORS[name]
    stages = tuple(read_model(shipped_file(stage)) for stage in entry.stages)
    model = Model(name, State({}, {}), stages=stages) if stages else read_model(shipped_file(name))
    if name in LEARNT:
        model = replace(model, state=imported(entry.target).from_state(model.state).state())
    write_model(model, tmp_path / "copy.safetensors")
    kind = "+epistemic" * ("epistemic" in entry.kinds)
    shipped, copy = load_method(name + kind), load_method(f"{tmp_path}/copy.safetensors{kind}")
    for pair in zip(shipped.estimate(IMAGES), copy.estimate(IMAGES), strict=True):
        assert_alike(*pair, degrees=1e-6)
