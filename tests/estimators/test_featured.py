from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from ccbench.color.angles import angle
from ccbench.color.spaces import SRGB_TO_XYZ, daylight_white
from ccbench.estimators.camera import ThroughCamera, reference_camera
from ccbench.estimators.cheng import Cheng
from ccbench.estimators.committee import Committee
from ccbench.estimators.corrected_moments import CorrectedMoments
from ccbench.estimators.gray_edge import GRAY_WORLD
from ccbench.estimators.trees import Trees
from ccbench.imaging.image import Image
from ccbench.tables.predictions import read_predictions
from ccbench.tables.truth import read_truth
from tests.methods.scenes import CAMERA, CLASSICAL, errors, fitted, scenes

TRAINING, TEST = scenes(80), scenes(40, seed=1)


@pytest.mark.parametrize("kind", [Cheng, CorrectedMoments, Committee])
def test_each_learns_on_a_small_set(kind):
    estimator = fitted(kind, *TRAINING)
    learnt = errors(estimator, *TEST).mean()
    assert learnt < 0.5 * errors(GRAY_WORLD, *TEST).mean()
    assert learnt < 0.5 * angle(TRAINING[1].mean(axis=0), TEST[1]).mean()


@pytest.mark.parametrize("kind", [CorrectedMoments, Committee])
def test_two_images_are_enough_to_fit(kind):
    images, lights = scenes(2)
    assert errors(fitted(kind, images, lights), images, lights).max() < 1e-3


def test_the_committee_on_the_six_stored_estimates(real_data):
    truth = read_truth(real_data / "gehler-shi/gt.csv")
    folder = real_data / "third-party-predictions/gehler-shi"
    members = [read_predictions(folder / f"{name}.csv", truth) for name in CLASSICAL]
    features = np.hstack([m.lights / np.linalg.norm(m.lights, axis=1)[:, None] for m in members])
    found = np.empty((len(truth), 3))
    for fold in "123":
        test = truth.columns["fold"] == fold
        committee = Committee.fit_features(features[~test], truth.lights[~test])
        found[test] = committee.predict(features[test])
    wrong = angle(found, truth.lights)
    assert (round(wrong.mean(), 2), round(np.median(wrong), 2)) == (3.13, 2.51)


def test_chengs_four_features():
    pixels = [[0.1, 0.3, 0.1]] * 50 + [[0.8, 0.7, 0.5], [1, 1, 1], [0, 0, 0]]
    pixels += [[0.1 * k, 0.05 * k, 0.05 * k] for k in range(2, 8)]
    kept = np.array(pixels[:51] + pixels[53:]).sum(axis=0)
    expected = [*kept[:2] / kept.sum(), 0.4, 0.35, 0.2, 0.6, 0.5, 0.25]
    assert Cheng.describe(Image.of(np.array([pixels]))) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("count", [1, 5, 200])
def test_trees_as_arrays_answer_as_scikit_learn_does(count):
    rng = np.random.default_rng(0)
    features, target, weights = rng.random((count, 5)), rng.random(count), rng.random(count) + 1
    columns, new = np.array([1, 3]), rng.random((100, 5))
    theirs = DecisionTreeRegressor(max_depth=4, random_state=0)
    theirs.fit(features[:, columns], target, sample_weight=weights)
    ours = Trees.fit(features, columns, target, weights).predict(new)
    assert ours[:, 0] == pytest.approx(theirs.predict(new[:, columns]))


def test_a_model_serves_another_camera_and_photos():
    camera = reference_camera([CAMERA, 2 * CAMERA])
    assert daylight_white(camera) == pytest.approx(
        daylight_white(CAMERA) / daylight_white(CAMERA)[1]
    )
    assert reference_camera([CAMERA, None]) is None
    plain, (images, lights) = fitted(CorrectedMoments, *TRAINING), TEST
    model, at_home = ThroughCamera(plain, camera), errors(plain, images, lights).mean()

    gains = np.float32([1.4, 1, 1.3])
    other = [Image.of(image.pixels * gains, matrix=gains[:, None] * CAMERA) for image in images]
    assert errors(model, other, lights * gains).mean() < 1.2 * at_home
    assert errors(plain, other, lights * gains).mean() > 2 * at_home

    white = Image.of(np.full((8, 8, 3), 0.5), "photo")
    in_camera = replace(white, pixels=white.pixels * np.float32(daylight_white(camera)))
    (photo,), (raw,) = model.estimate([white]), plain.estimate([in_camera])
    assert angle(camera @ SRGB_TO_XYZ @ photo.light, raw.light) < 0.01
