import json
import pickle
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import save_file

from ccbench.errors import UserError
from ccbench.estimators.base import Estimate, State
from ccbench.imaging.image import Image
from ccbench.methods.load import load_method
from ccbench.methods.method import Method, Variant
from ccbench.methods.model_file import Model, read_model, write_model
from ccbench.methods.provenance import TrainingSet, fingerprint, trained_on
from ccbench.methods.registry import shipped_file
from tests.methods.scenes import CAMERA, scenes

IMAGES, _ = scenes(20)


def opened(path):
    with safe_open(path, "numpy") as file:
        names = file.keys()
        return {key: file.get_tensor(key) for key in names}, json.loads(file.metadata()["ccbench"])


def test_everything_comes_back(tmp_path):
    arrays = {
        "weight": np.float32([[0.1, 2], [3, 4]]).T,
        "large": np.float32([1e6]),
        "exact": np.array(0.1),
    }
    model = Model(
        "cheng",
        State({"side": 5}, arrays),
        "photo",
        (TrainingSet.of("mine", [*map(fingerprint, IMAGES)]),),
        {"epistemic": State({"a": None}, {"b/c": np.arange(3)})},
        "epistemic",
        CAMERA,
        notes={"seed": 1},
    )
    write_model(replace(model, stages=(model,)), tmp_path / "model")
    assert opened(tmp_path / "model")[0]["estimator/weight"].dtype == np.float16
    outer = read_model(tmp_path / "model")
    for read in (outer, *outer.stages):
        assert (read.estimator, read.domain, read.notes) == ("cheng", "photo", {"seed": 1})
        assert read.state.arrays["weight"].dtype == np.float32
        assert read.state.arrays["weight"] == pytest.approx(arrays["weight"], rel=1e-3)
        assert (read.state.arrays["large"], read.state.arrays["exact"]) == (1e6, 0.1)
        assert read.uncertainties["epistemic"].arrays["b/c"].tolist() == [0, 1, 2]
        assert np.array_equal(read.camera, CAMERA)
        assert [(each.name, each.images) for each in read.training] == [("mine", 20)]


@pytest.mark.parametrize(
    ("kind", "uncertainty", "radius90"),
    [("aleatoric", 10.554, 34.709), ("epistemic", 5.044, 12.984), ("dual-shot", 14.145, 24.605)],
)
def test_a_file_of_format_1_answers_as_it_did_when_it_was_written(kind, uncertainty, radius90):
    method = load_method(Path(__file__).with_name("format-1.safetensors"), uncertainty=kind)
    (found,) = method.estimate([Image.of(np.arange(1, 145).reshape(6, 8, 3) % [17, 19, 11] + 1)])
    assert found.light == pytest.approx([0.17778, 0.66984, 0.72090], abs=1e-4)
    assert (found.uncertainty, found.radius90) == pytest.approx((uncertainty, radius90), rel=1e-2)


def test_training_images_are_recognised_at_another_size_and_exposure():
    images = [*IMAGES[:10], Image.of(np.ones((9, 9, 3)))]
    training = [TrainingSet.of("mine", [*map(fingerprint, images)])]
    larger = [cv2.resize(image.pixels, None, fx=3, fy=3, interpolation=0) for image in IMAGES]
    prints = [fingerprint(Image.of(7 * pixels)) for pixels in [*larger, np.ones((9, 9, 3))]]
    assert trained_on(training, prints[:10]) == ["mine"]
    assert trained_on(training, prints[10:]) == []


def test_foreign_files_are_refused(tmp_path):
    path, whole = tmp_path / "model.pt", shipped_file("cheng").read_bytes()
    for content in (b"", pickle.dumps({"a": 1}), b"\xff" * 64, whole[:-100]):
        path.write_bytes(content)
        with pytest.raises(UserError, match=r"model.pt: this is not a usable"):
            load_method(path)
    save_file({"weight": np.ones(3)}, path)
    with pytest.raises(UserError, match="no description"):
        load_method(path)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda arrays, header: header.update(format=2), "newer ccbench"),
        (lambda arrays, header: header["about"].update(estimator="os:system"), "does not have"),
        (lambda arrays, header: header["about"].update(estimator="cascade-budget"), "cascade"),
        (lambda arrays, header: header["estimator"].update(side=10**9), "side"),
        (lambda arrays, header: arrays["estimator/columns"].fill(99), "feature"),
        (lambda arrays, header: arrays["estimator/values"].fill(np.nan), "finite"),
        (lambda arrays, header: arrays["about/camera"].fill(0), "camera"),
        (lambda arrays, header: arrays.pop("estimator/values"), "lacks 'values'"),
    ],
)
def test_tampered_files_are_refused(tmp_path, change, words):
    arrays, header = opened(shipped_file("cheng"))
    change(arrays, header)
    save_file(arrays, tmp_path / "model.bin", {"ccbench": json.dumps(header)})
    with pytest.raises(UserError, match=words):
        load_method(tmp_path / "model.bin")


@given(st.data())
def test_any_damage_gives_a_sound_method_or_a_refusal(tmp_path_factory, data):
    arrays, header = opened(shipped_file("lms-committee"))
    key = data.draw(st.sampled_from(sorted(arrays)))
    array = arrays[key]
    arrays[key] = data.draw(st.sampled_from([array[:0], array[:1], array[None], 0 * array, -array]))
    path = tmp_path_factory.mktemp("damaged") / "model.safetensors"
    save_file(arrays, path, {"ccbench": json.dumps(header)})
    kind = key.split("/")[1] if key.startswith("uncertainties") else "epistemic"
    try:
        (estimate,) = load_method(path, uncertainty=kind).estimate(IMAGES[:1])
    except UserError as error:
        assert str(path) in str(error)
    else:
        assert np.isfinite([*estimate.light, estimate.uncertainty]).all()


def test_damage_that_shows_only_on_some_images_is_refused_then():
    class Overflowing:
        side = 64

        def estimate(self, images):
            return [Estimate(np.ones(3), np.nan if im.pixels.max() > 1 else 1.0) for im in images]

    method = Method("mine", "fc4", {"raw": Variant(Overflowing(), Overflowing())})
    assert method.estimate([Image.of(np.ones((4, 4, 3)))])[0].uncertainty == 1
    with pytest.raises(UserError, match="mine gave an estimate that is not finite"):
        method.estimate([Image.of(np.full((4, 4, 3), 2))])
