from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from ccbench.color.angles import angle
from ccbench.color.arc import from_arc, to_arc
from ccbench.color.spaces import SRGB_TO_XYZ, daylight_white
from ccbench.estimators.camera import converted
from ccbench.estimators.committee import Committee
from ccbench.estimators.gray_edge import GRAY_WORLD
from ccbench.imaging.image import Image
from ccbench.methods.fitting import fit_uncertainty
from ccbench.methods.load import load_method
from ccbench.methods.model_file import read_model
from ccbench.methods.registry import shipped_file
from ccbench.uncertainty import aleatoric, epistemic
from ccbench.uncertainty.agreement import agreement
from ccbench.uncertainty.base import Evidence, HeldOut, WithUncertainty
from ccbench.uncertainty.mc_dropout import MonteCarloDropout
from ccbench.uncertainty.photos import STRETCH
from tests.methods.scenes import CAMERA, errors, fitted, scenes

TRAINING, HELD_OUT, TEST = scenes(60), scenes(200, seed=1), scenes(150, seed=2)


def evidence_of(estimator, count=200):
    images, lights = (each[:count] for each in HELD_OUT)
    return Evidence([HeldOut(estimator, images, lights)], np.vstack([TRAINING[1], lights]))


def scores(kind, estimator, images):
    return np.array([estimate.uncertainty for estimate in kind.estimate(estimator, images)])


@pytest.mark.parametrize(
    ("name", "kind"), [("gray-world", "epistemic"), ("lms-committee", "dual-shot")]
)
def test_a_fitted_kind_follows_the_error_on_new_images(name, kind):
    estimator = GRAY_WORLD if name == "gray-world" else fitted(Committee, *TRAINING)
    method = WithUncertainty(estimator, fit_uncertainty(name, kind, evidence_of(estimator)))
    estimates, wrong = method.estimate(TEST[0]), errors(estimator, *TEST)
    stated = np.array([estimate.uncertainty for estimate in estimates])
    assert angle([estimate.light for estimate in estimates], TEST[1]) == pytest.approx(wrong)
    assert spearmanr(stated, wrong).statistic > 0.25
    assert stated.mean() == pytest.approx(wrong.mean(), rel=0.2)
    assert 0.8 < np.mean(wrong <= [estimate.radius90 for estimate in estimates]) < 0.98


def test_epistemic_is_a_percentile_of_arc_distances_in_the_reference_camera():
    points, images = to_arc(TRAINING[1]), TEST[0][:3]
    expected = [
        np.percentile(np.linalg.norm(to_arc(GRAY_WORLD.light(image)) - points, axis=1), 5)
        for image in images
    ]
    kind, gains = epistemic.Epistemic(points, 5, CAMERA), np.float32([2, 1, 0.5])
    other = [Image.of(image.pixels * gains, matrix=gains[:, None] * CAMERA) for image in images]
    assert scores(kind, GRAY_WORLD, images) == pytest.approx(expected)
    assert scores(kind, GRAY_WORLD, other) == pytest.approx(expected, abs=1e-3)


def test_epistemic_leaves_a_held_out_images_own_label_out():
    images, _ = scenes(30)
    lights = np.array([GRAY_WORLD.light(image) for image in images])
    assert epistemic.landscape(Evidence([HeldOut(GRAY_WORLD, images, lights)], lights)).min() > 0.01


def test_many_lights_are_summarised_not_copied():
    points = np.random.default_rng(0).normal(0, 4, (3000, 2))
    kind, _ = epistemic.Epistemic.fit(replace(evidence_of(GRAY_WORLD, 20), lights=from_arc(points)))
    assert kind.points.shape == (512, 2)
    assert np.abs(kind.points[:, None] - points).max(axis=2).min() > 1e-4
    whole = epistemic.Epistemic(points, kind.percentile)
    expected = scores(whole, GRAY_WORLD, TEST[0])
    assert scores(kind, GRAY_WORLD, TEST[0]) == pytest.approx(expected, rel=0.05, abs=0.5)


def test_the_629_perturbations_and_both_forms():
    assert aleatoric.PERTURBATIONS.shape == (629, 2)
    image, cast = TEST[0][0], (5.0, -3.0)
    light = GRAY_WORLD.light(image)
    literal, compensated = (aleatoric.Aleatoric(cast, form) for form in aleatoric.FORMS)
    expected = float(angle(light, light * from_arc(cast)))
    assert scores(literal, GRAY_WORLD, [image]) == pytest.approx([expected], abs=1e-3)
    assert scores(compensated, GRAY_WORLD, [image]) == 0


def test_the_coarse_search_comes_near_the_best_of_all_629():
    def pulled_to_daylight(pixels):
        return np.sqrt(pixels.mean(axis=(0, 1)) * [0.6, 1, 0.7]) + 0.1

    evidence = evidence_of(load_method(pulled_to_daylight), 12)
    merits = [agreement(form, evidence.errors) for form in aleatoric.landscape(evidence)]
    _, found = aleatoric.Aleatoric.fit(evidence)
    assert agreement(found[None], evidence.errors) > np.max(merits) - 0.05


def test_mc_dropout_keeps_the_plain_light_and_settles_with_more_passes():
    network = load_method("fc4+mc-dropout").variants["raw"].plain.estimator
    images = TEST[0][:2]
    few, many = (MonteCarloDropout(passes).estimate(network, images) for passes in (100, 1000))
    for plain, one, other in zip(network.estimate(images), few, many, strict=True):
        assert angle(plain.light, one.light) < 1e-3
        assert 0 < one.uncertainty == pytest.approx(other.uncertainty, rel=0.3)


def test_a_photos_degrees_are_stretched_as_the_average_camera_stretches_them():
    camera = read_model(shipped_file("cheng")).camera
    tints = from_arc([(np.cos(turn), np.sin(turn)) for turn in np.linspace(0, 2 * np.pi, 24)])
    in_camera = angle(tints @ (camera @ SRGB_TO_XYZ).T, daylight_white(camera))
    assert 1 / in_camera.mean() == pytest.approx(STRETCH, rel=0.2)

    photo, method = Image.of(TEST[0][0].pixels, "photo"), load_method("cheng+epistemic")
    as_photo, as_raw = method.estimate([photo, converted(photo, camera)])
    assert as_photo.radius90 == pytest.approx(STRETCH * as_raw.radius90, rel=0.01)
