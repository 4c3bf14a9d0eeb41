import numpy as np
import PIL.Image
import pytest

import ccbench
from ccbench.color.angles import angle, unit
from ccbench.errors import UserError
from ccbench.estimators.base import Candidate, Estimate
from ccbench.imaging.encoding import SRGB
from ccbench.imaging.image import Image
from ccbench.imaging.preview import image_preview
from ccbench.pipeline.controls import Controls, temperature_of
from ccbench.pipeline.outputs import Saving
from ccbench.pipeline.proof import open_proof
from ccbench.pipeline.verdict import choices, verdict
from tests.imaging.pictures import CAMERA, WARM, distance, reflectances, to_linear, warm_photo

NEUTRAL = (1, 1, 1)
COOL = unit((0.6, 0.8, 1))
TORN = Estimate(unit(WARM), 6.0, 14.0, candidates=(Candidate(WARM, 0.6), Candidate(COOL, 0.3)))


@pytest.mark.parametrize("linear", [False, True])
def test_the_default_method_gives_a_light_with_its_uncertainty(linear):
    found = ccbench.estimate(warm_photo(), linear=linear)
    assert np.linalg.norm(found.light) == pytest.approx(1)
    assert 0 < found.uncertainty < found.radius90


def test_uint8_is_srgb_and_all_else_is_linear_unless_declared():
    scene = reflectances() * WARM
    for image, linear in [
        (warm_photo(), None),
        (warm_photo(dtype=np.uint16), False),
        (warm_photo() / 255, False),
        (scene, None),
        (scene * 1e-30, None),
        ((scene * 1023).astype(np.uint16), None),
        (np.rint(scene * 500).astype(np.uint8), True),
        (PIL.Image.fromarray(warm_photo()), None),
    ]:
        assert angle(ccbench.estimate(image, "gray-world", linear=linear).light, WARM) < 0.15


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "i2", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize("shape", [(9, 7, 3), (9, 7, 4), (9, 7), (9, 7, 1), (1, 1, 3), (4, 1, 3)])
def test_an_array_comes_back_in_its_shape_and_dtype_and_is_not_changed(dtype, shape):
    image = np.random.default_rng(0).uniform(10, 100, shape).astype(dtype)[::-1]
    image.flags.writeable = False
    result = ccbench.correct(image, "gray-world")
    assert (result.shape, result.dtype) == (image.shape, image.dtype)
    assert not np.shares_memory(result, image)
    if shape[2:] == (4,):
        assert np.array_equal(result[..., 3], image[..., 3])
    if shape[2:] == (3,) and dtype != "u1":
        assert angle(result.mean(axis=(0, 1), dtype=float), NEUTRAL) < 0.5


@pytest.mark.parametrize("value", [0, 255])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_a_blank_picture_stays_as_it_is(dtype, value):
    image = np.full((20, 20, 3), value, dtype)
    assert np.allclose(ccbench.correct(image, "gray-world"), image)


@pytest.mark.parametrize(
    ("image", "options", "cause"),
    [
        (np.ones((3, 20, 20)), {}, "RGB last"),
        (np.ones((0, 4, 3)), {}, "shape"),
        (np.ones((4, 4, 3), bool), {}, "dtype"),
        (np.full((4, 4, 3), np.nan), {}, "NaN"),
        (np.full((4, 4, 3), 255.0), {"linear": False}, "white is 1"),
        (PIL.Image.new("CMYK", (4, 4)), {}, "not RGB"),
        (warm_photo(), {"light": (1, 0, 1)}, "positive"),
        (warm_photo(), {"light": (1, 1)}, "three numbers"),
        (warm_photo(), {"temperature": 50}, "1500 to 50000"),
        (warm_photo(), {"strength": float("nan")}, "strength"),
        (warm_photo(), {"grey": (60, 0, 8, 8)}, "64 x 48"),
        (warm_photo(), {"grey": (0, 0, 8, 8), "light": WARM}, "only one"),
        (np.full((8, 8, 3), 255, np.uint8), {"grey": (0, 0, 4, 4)}, "overexposed"),
        (np.zeros((8, 8, 3), np.uint8), {"grey": (0, 0, 4, 4)}, "black"),
    ],
)
def test_mistakes_are_named(image, options, cause):
    with pytest.raises(UserError, match=cause):
        ccbench.correct(image, **options)


def test_every_way_to_give_the_light_agrees():
    photo = warm_photo()
    expected = ccbench.correct(photo, light=WARM)
    kelvin, tint = temperature_of(WARM, SRGB)
    assert angle(to_linear(expected[0, 0]), NEUTRAL) < 0.7
    for options in [
        {"method": lambda pixels: WARM},
        {"grey": (1, 1, 6, 6)},
        {"temperature": kelvin, "tint": tint},
        {"temperature": kelvin, "method": "gray-world"},
    ]:
        assert distance(ccbench.correct(photo, **options), expected) <= 2


def test_strength_goes_part_of_the_way():
    scene = reflectances() * WARM
    assert np.allclose(ccbench.correct(scene, light=WARM, strength=0), scene)
    assert np.allclose(ccbench.correct(scene, light=WARM, strength=0.5), scene / np.sqrt(WARM))


def test_a_raw_image_is_shown_bright_and_neutral():
    shown = image_preview(Image.of(reflectances() * WARM * 1e-3, matrix=CAMERA), WARM)
    assert shown.dtype == np.uint8
    assert shown[0, 0].min() > 100
    assert np.ptp(shown[0, 0]) <= 1


def test_a_proof_estimates_once_and_previews_without_its_file(tmp_path):
    calls = []
    PIL.Image.fromarray(warm_photo(300, 2800)).save(tmp_path / "a.png")
    proof = open_proof(tmp_path / "a.png", lambda pixels: calls.append(1) or TORN)
    controls = Controls(candidate=2, tint=20, strength=0.8)
    record = proof.save(tmp_path / "out", controls, Saving("tif"))
    (tmp_path / "a.png").unlink()

    after = proof.after(controls)
    assert (after.shape, proof.size, len(calls)) == ((150, 1400, 3), (2800, 300), 1)
    assert distance(after, np.asarray(PIL.Image.open(record["output"]))[::2, ::2]) <= 1
    assert (record["tint"], len(record["candidates"])) == (20, 2)
    assert np.array_equal(proof.after(Controls(strength=0)), proof.before())
    assert angle(proof.pick(0, 0), WARM) < 0.5


@pytest.mark.parametrize(
    ("estimate", "start", "offered"),
    [
        (Estimate(WARM), "This method does not say", 0),
        (Estimate(WARM, 0.3), "The uncertainty is 0.3", 0),
        (Estimate(WARM, 1.2, 2.5, candidates=TORN.candidates), "Sure: expect an error of", 0),
        (Estimate(WARM, 3.0, 6.0), "Fairly sure", 0),
        (TORN, "Unsure", 2),
    ],
)
def test_the_verdict_offers_choices_only_when_unsure(estimate, start, offered):
    assert verdict(estimate).startswith(start)
    assert len(choices(estimate)) == offered


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    ccbench.correct(warm_photo(), "gray-world", output="~/a.png")
    assert (tmp_path / "a.png").exists()
    assert ccbench.correct("~/a.png", "gray-world").shape == warm_photo().shape


def test_an_open_file_is_refused_as_what_it_is(tmp_path):
    with (tmp_path / "a.png").open("w+b") as file, pytest.raises(UserError, match="file's path"):
        ccbench.correct(file)


def test_an_unsure_map_is_not_advised_to_pick_one_grey():
    assert "pick a grey" in verdict(Estimate(np.ones(3), 6.0, 12.0))
    assert "lower the strength" in verdict(Estimate(np.ones((2, 2, 3)), 6.0, 12.0))
