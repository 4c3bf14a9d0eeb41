import re
import sys
from pathlib import Path

import numpy as np
import pytest

import ccbench
from ccbench.color.angles import angle
from ccbench.color.spaces import D65
from ccbench.data.dataset import open_dataset
from ccbench.estimators.base import State
from ccbench.estimators.chroma_density.cameras import Acquaintance
from ccbench.imaging.image import Image
from ccbench.methods.export import export
from ccbench.methods.load import load_method
from ccbench.methods.model_file import Model, read_model, write_model
from ccbench.methods.registry import shipped_file
from tests.imaging.pictures import WARM, reflectances, write_dng
from tests.methods.scenes import CAMERA, scenes

ROOT = Path(ccbench.__file__).parents[1]
SIZES = [(64, 64), (171, 256), (255, 33), (1, 2)]


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    file = tmp_path_factory.mktemp("onnx") / "raw.onnx"
    assert export(file) == "raw"
    return file


def session_of(file):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(file, options)


def gap(session, images, method="chroma-density"):
    """The largest difference from ccbench in any output, in degrees."""
    inputs = {"thumbnails": np.stack([image.pixels for image in images])}
    if images[0].domain == "raw":
        matrices = [np.zeros((3, 3)) if each.matrix is None else each.matrix for each in images]
        inputs["matrices"] = np.float32(matrices)
    lights, uncertainty, radius = session.run(["light", "uncertainty", "radius90"], inputs)
    ours = load_method(method, "cpu").estimate(images)
    assert np.linalg.norm(lights, axis=1) == pytest.approx(1, abs=1e-5)
    gaps = (
        angle(lights, [each.light for each in ours]),
        uncertainty - [each.uncertainty for each in ours],
        radius - [each.radius90 for each in ours],
    )
    return np.abs(gaps).max()


def odd_batches(domain, matrices):
    """Of several sizes and lengths, with a black and a flat image among them."""
    for count, size in enumerate(SIZES, 1):
        grain = np.random.default_rng(0).uniform(0.5, 1, (*size, 3))
        pixels = [image.pixels * grain for image in scenes(count, size=size)[0]]
        pixels += [0 * grain, np.full_like(grain, 0.5)]
        yield [Image.of(each, domain, matrix) for each in pixels for matrix in matrices]


def test_real_images_agree_however_well_their_camera_is_known(raw, real_data):
    dataset = open_dataset(real_data / "gehler-shi")
    images = [dataset.image(id_).resized(64, 48) for id_ in dataset.ids[::40]]
    estimator = load_method("chroma-density", "cpu").variants["raw"].plain
    others = (None, CAMERA, np.diag(estimator.cameras.stated[-1] / D65))
    images += [Image.of(each.pixels, "raw", other) for each in images for other in others]
    assert {estimator.white(image)[1] for image in images} == set(Acquaintance)
    session = session_of(raw)
    assert gap(session, images) < 0.05
    assert gap(session, images[:1]) < 0.05


def test_any_size_and_any_batch_agree(raw):
    session = session_of(raw)
    for images in odd_batches("raw", [None, CAMERA]):
        assert gap(session, images) < 0.05


def test_the_photo_model_agrees_and_takes_no_camera(cli, tmp_path):
    assert cli("export", "-o", tmp_path / "photo.onnx", "--domain", "photo").code == 0
    session = session_of(tmp_path / "photo.onnx")
    assert session.get_modelmeta().custom_metadata_map["domain"] == "photo"
    for images in odd_batches("photo", [None]):
        assert gap(session, images) < 0.05


def test_a_users_model_keeps_its_own_camera_and_calibration(cli, tmp_path):
    shipped = read_model(shipped_file("chroma-density")).state
    learnt = {
        "stated": np.zeros((1, 3)),
        "fitted": np.array([[0.6, 1, 0.5]]),
        "calibration": np.array([[1.0, 2], [2, 3], [3, 4]]),
    }
    model = tmp_path / "mine.safetensors"
    write_model(Model("chroma-density", State(shipped.settings, shipped.arrays | learnt)), model)
    assert cli("export", model, "-o", tmp_path / "mine.onnx").code == 0
    session, images = session_of(tmp_path / "mine.onnx"), next(odd_batches("raw", [None, CAMERA]))
    assert gap(session, images, model) < 0.05 < gap(session, images)
    other = cli("export", model, "-o", tmp_path / "other.onnx", "--domain", "photo")
    assert (other.code, "Give --domain raw." in other.err) == (2, True)


def test_the_manuals_example_runs(raw, monkeypatch):
    manual = (ROOT / "docs" / "gpu-and-cluster.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(raw.parent)
    file = write_dng(Path("photo.dng"), reflectances(300, 400) * WARM)
    exec(example, names := {})
    image = Image.of(names["pixels"])
    assert angle(image.pixels.mean(axis=(0, 1)), ccbench.estimate(file, "gray-world").light) < 0.1
    (ours,) = load_method("chroma-density", "cpu").estimate([image])
    assert angle(names["light"][0], ours.light) < 0.05
    assert names["balanced"].shape == image.pixels.shape


def test_the_file_holds_no_path_of_this_machine(raw):
    assert bytes(ROOT) not in raw.read_bytes()


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["gray-world", "-o", "a.onnx"], "only chroma-density can be exported"),
        (["absent.safetensors", "-o", "a.onnx"], "no such model file"),
        (["-o", "a.safetensors"], "Name a .onnx file"),
        (["-o", "a.onnx", "--domain", "jpeg"], "no model for the domain 'jpeg'"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(cli, tmp_path, monkeypatch, words, told):
    monkeypatch.chdir(tmp_path)
    run = cli("export", *words)
    assert (run.code, told in run.err, list(tmp_path.iterdir())) == (2, True, [])


def test_the_missing_extra_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    run = cli("export", "-o", tmp_path / "a.onnx")
    assert (run.code, ".[onnx]" in run.err) == (2, True)
