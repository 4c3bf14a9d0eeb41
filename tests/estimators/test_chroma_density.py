from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch

import ccbench
from ccbench.color.angles import angle, unit
from ccbench.color.transfer import linear_to_srgb, srgb_to_linear
from ccbench.data.dataset import open_dataset
from ccbench.estimators.base import Density
from ccbench.estimators.chroma_density.cameras import Acquaintance, Cameras, stated_white
from ccbench.estimators.chroma_density.candidates import candidates
from ccbench.estimators.chroma_density.grid import cell_offsets, chroma, colors, histograms
from ccbench.estimators.chroma_density.posterior import Posterior
from ccbench.imaging.image import Image
from ccbench.methods.load import load_method
from tests.methods.scenes import CAMERA, scenes


def test_chroma_and_colors_are_inverses():
    points = torch.tensor([[0.7, -0.2], [0.0, 0.0], [-1.0, 0.4]])
    assert torch.allclose(chroma(5 * colors(points)), points, atol=1e-6)


def test_a_histogram_places_a_colour_more_finely_than_its_bins():
    point = torch.tensor([0.313, -0.177])
    counts = histograms(point.view(1, 2, 1, 1), torch.ones(1, 1, 1, 1))[0, 0].square() - 1e-3
    assert counts.sum() == pytest.approx(100, abs=0.01)
    assert (counts * cell_offsets()).sum((1, 2)) / 100 == pytest.approx(point, abs=1e-4)


def test_the_median_stays_with_the_likelier_of_two_lights():
    lights = unit([[1, 1, 0.5], [0.5, 1, 1]])
    posterior = Posterior(torch.tensor([[0.75, 0.25]]).log(), torch.tensor(lights.T[None]).float())
    median = posterior.median()
    assert angle(median[0], lights[0]) < 0.5
    assert posterior.expected_error(median) == pytest.approx(angle(*lights) / 4, abs=0.3)


def test_two_peaks_give_two_candidates_and_one_peak_gives_one():
    lights = unit(colors(cell_offsets(2).permute(1, 2, 0)).numpy())
    probability = np.zeros(lights.shape[:2], np.float32)
    probability[20, 10], probability[24, 60] = 0.3, 0.7
    first, second = candidates(Density(lights, probability))
    assert (first.probability, second.probability) == pytest.approx((0.7, 0.3))
    assert angle([first.light, second.light], lights[[24, 20], [60, 10]]).max() < 0.01
    assert len(candidates(Density(lights, (probability > 0.5).astype(np.float32)))) == 1


def test_a_camera_is_known_by_its_matrix_at_any_scale():
    fitted = np.array([[0.5, 1, 0.7]])
    cameras = Cameras(stated_white(CAMERA)[None], fitted)
    white, acquaintance = cameras.white(3 * CAMERA)
    assert acquaintance == Acquaintance.TRAINED_ON and np.array_equal(white, fitted[0])
    assert cameras.white(CAMERA + 0.02 * np.eye(3))[1] == Acquaintance.MATRIX
    assert cameras.white(None)[1] == cameras.white(0 * CAMERA)[1] == Acquaintance.NO_MATRIX


def test_the_estimate_comes_from_the_density_that_is_shown():
    image = replace(scenes(1, size=(48, 64))[0][0], matrix=CAMERA)
    (estimate,) = load_method("chroma-density").estimate([image])
    density = estimate.density
    assert density.probability.sum() == pytest.approx(1, abs=1e-4)

    def risk(light):
        return (density.probability * angle(density.lights, light)).sum()

    assert all(risk(estimate.light) < risk(estimate.light * gain) for gain in 1 + np.eye(3) / 10)
    assert estimate.uncertainty < estimate.radius90


def test_a_camera_with_other_gains_and_their_matrix_sees_the_same_light():
    (image,), _ = scenes(1, size=(48, 64))
    gains = np.array([1.5, 1, 0.6])
    other = Image.of(image.pixels * gains, matrix=gains[:, None] * CAMERA)
    first, second = load_method("chroma-density").estimate([replace(image, matrix=CAMERA), other])
    assert angle(first.light * gains, second.light) < 0.3


def test_a_raw_model_of_the_first_release_answers_as_it_did():
    first = load_method(Path(__file__).with_name("local-density-design-1.safetensors"))
    image = Image.of(np.arange(1, 145).reshape(6, 8, 3) % [17, 19, 11] + 1)
    (found,) = first.variants["raw"].plain.whole.estimate([image])
    assert found.light == pytest.approx([0.60501, 0.67766, 0.41801], abs=1e-4)
    assert (found.uncertainty, found.radius90) == pytest.approx((20.468, 40.146), abs=0.01)


@pytest.mark.parametrize("lamp", [(1, 0.35, 0.04), (0.08, 0.3, 1), (1, 0.25, 1)])
def test_the_window_follows_a_coloured_lamp(lamp):
    (image,), (light,) = scenes(1, size=(48, 64))
    (found,) = load_method("chroma-density").estimate([Image.of(image.pixels / light * lamp)])
    assert angle(found.density.lights, lamp).min() < 1
    assert angle(found.light, lamp) < found.radius90


def test_a_cleaner_image_gets_much_the_same_light(real_data):
    dataset = open_dataset(real_data / "nus-8")
    images = [dataset.image(name) for name in dataset.ids[::20]]
    smooth = [
        replace(each, pixels=cv2.GaussianBlur(each.pixels, (3, 3), 0.55) * each.mask[..., None])
        for each in images
    ]
    method = load_method("chroma-density")
    lights = ([found.light for found in method.estimate(some)] for some in (images, smooth))
    assert np.median(angle(*lights)) < 0.6


def test_a_blank_wall_is_less_sure_than_a_scene(real_data):
    dataset = open_dataset(real_data / "nus-8")
    images = [dataset.image(name) for name in dataset.ids[::100]]
    walls = [replace(each, pixels=0 * each.pixels + each.pixels.mean((0, 1))) for each in images]
    whole, blank = (
        np.mean([estimate.uncertainty for estimate in load_method("chroma-density").estimate(some)])
        for some in (images, walls)
    )
    assert blank > 1.5 * whole


def test_a_good_photo_is_left_alone_and_a_cast_is_reduced():
    from sklearn.datasets import load_sample_image

    photo = load_sample_image("china.jpg")
    cast = np.rint(255 * linear_to_srgb(srgb_to_linear(photo / 255) * (0.5, 0.7, 1))).astype("u1")
    assert angle(ccbench.correct(photo), photo).mean() < 1.5
    assert angle(ccbench.correct(cast), photo).mean() < 0.6 * angle(cast, photo).mean()
