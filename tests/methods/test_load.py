import json
import subprocess
import sys

import numpy as np
import pytest

from ccbench.color.angles import angle
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.imaging.image import Image
from ccbench.methods.device import resolve_device
from ccbench.methods.load import load_method
from ccbench.methods.registry import ESTIMATORS, shipped_file
from tests.methods.scenes import scenes

IMAGES, _ = scenes(4)


def mean_color(pixels):
    return pixels.mean(axis=(0, 1))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("grey-world", "Did you mean gray-world"),
        ("gray-world+epistemc", "Did you mean epistemic"),
        ("gray-world+", "There is no uncertainty"),
        ("cheng+single-shot", "separate trees"),
        ("lms-committee+single-shot", "least-squares"),
        ("fc4+single-shot", "fc4-ss has"),
        ("fc4-ss+dual-shot", "second model"),
        ("conv-mean+mc-dropout", "dropout layer"),
        ("gray-world+dual-shot", "retraining"),
        ("cascade-budget+epistemic", "of its own"),
        ("nowhere.safetensors", "no such model file"),
        ("nowhere.py:f", "no such Python file"),
        ("", "There is no estimator"),
    ],
)
def test_refusals_give_the_reason(name, words):
    with pytest.raises(UserError, match=words):
        load_method(name)


def test_devices():
    assert resolve_device("cpu") == "cpu"
    with pytest.raises(UserError, match="no device 'gpu'"):
        load_method("gray-world", "gpu")
    with pytest.raises(UserError, match="is not here"):
        resolve_device("cuda:99")


def test_listing_and_the_light_methods_need_no_torch(cli):
    code = (
        "import sys; from ccbench.pipeline.predict import load_method\n"
        "for name in 'gray-edge-1+epistemic', 'cheng+dual-shot': load_method(name)\n"
        "assert not {'torch', 'sklearn', 'scipy', 'sqlalchemy', 'rawpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    listed = {row["estimator"]: row for row in json.loads(cli("methods", "--json").out)}
    assert listed.keys() == ESTIMATORS.keys()
    assert all(row["installed"] for row in listed.values())
    assert "mc-dropout, aleatoric, epistemic, dual-shot" in cli("methods").out


def test_a_model_says_once_that_it_was_not_made_for_photos(caplog):
    photo = Image.of(IMAGES[0].pixels, "photo")
    load_method("gray-world").estimate([photo])
    method = load_method("cheng")
    method.estimate(IMAGES)
    assert not caplog.messages
    method.estimate([photo, photo])
    method.estimate([photo])
    (notice,) = caplog.messages
    assert "cheng was made for raw images" in notice


def test_a_plus_sign_in_a_path_is_not_a_kind(tmp_path):
    path = tmp_path / "cube++" / "cheng+epistemic"
    path.parent.mkdir()
    path.write_bytes(shipped_file("cheng").read_bytes())
    assert load_method(path).base == "cheng"
    assert load_method(f"{path}+dual-shot").kind == "dual-shot"


@pytest.mark.parametrize("kind", ["aleatoric", "epistemic"])
def test_a_callable_gains_uncertainty(kind):
    method = load_method(mean_color, uncertainty=kind)
    ours, theirs = load_method("gray-world").estimate(IMAGES), method.estimate(IMAGES)
    assert method.name == f"mean_color+{kind}"
    assert angle([e.light for e in ours], [e.light for e in theirs]).max() < 1e-3
    assert len({estimate.uncertainty for estimate in theirs}) == len(IMAGES)


def test_a_file_may_hold_a_function_or_a_class_and_import_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "own_neighbour.py").write_text("LIGHT = [1, 2, 2]")
    (tmp_path / "mine.py").write_text(
        "from own_neighbour import LIGHT\n"
        "def cheng(pixels): return LIGHT, 4\n"
        "class Sized:\n"
        "    side = 8\n"
        "    def estimate(self, images): return [(LIGHT, max(i.mask.shape)) for i in images]\n"
        "def broken(pixels):\n"
        "    return 1 / 0\n"
    )
    for name, uncertainty in (("cheng", 4), ("Sized", 8)):
        (estimate,) = load_method(f"{tmp_path}/mine.py:{name}").estimate(IMAGES[:1])
        assert estimate.light == pytest.approx([1 / 3, 2 / 3, 2 / 3])
        assert estimate.uncertainty == uncertainty
    with pytest.raises(UserError, match=r"mine.py, line 7: ZeroDivisionError"):
        load_method(f"{tmp_path}/mine.py:broken").estimate(IMAGES)
    with pytest.raises(UserError, match="defines cheng, Sized, broken"):
        load_method(tmp_path / "mine.py")
    with pytest.raises(UserError, match="retraining"):
        load_method(f"{tmp_path}/mine.py:cheng+dual-shot")


@pytest.mark.parametrize(
    "answer",
    [None, "red", [1, 2], [1, np.nan, 1], [0, 0, 0], ([1, 1, 1], np.inf), Estimate(np.ones(4))],
)
def test_a_bad_answer_is_refused(answer):
    with pytest.raises(UserError, match="returned"):
        load_method(lambda pixels: answer).estimate(IMAGES)


def test_a_script_that_exits_is_a_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "script.py").write_text("raise SystemExit(0)")
    with pytest.raises(UserError, match="line 1: SystemExit"):
        load_method(f"{tmp_path}/script.py:f")


def test_own_code_cannot_change_the_image_and_may_fail_on_black():
    def careless(pixels):
        pixels *= 0.5
        return pixels.max(axis=(0, 1))

    before = IMAGES[0].pixels.copy()
    _, black = load_method(careless).estimate([IMAGES[0], Image.of(np.zeros((4, 4, 3)))])
    assert np.array_equal(IMAGES[0].pixels, before)
    assert angle(black.light, [1, 1, 1]) == 0


def test_a_light_map_cannot_take_a_kind_that_scores_one_light():
    with pytest.raises(UserError, match="light map"):
        load_method(lambda pixels: pixels, uncertainty="epistemic").estimate(IMAGES)


def test_an_onnx_file_is_not_called_damaged(tmp_path):
    (tmp_path / "mine.onnx").write_bytes(b"graph")
    with pytest.raises(UserError, match="other runtimes"):
        load_method(tmp_path / "mine.onnx")
