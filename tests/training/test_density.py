import numpy as np
import pytest
import torch
from PIL import Image

import ccbench
from ccbench.color.angles import angle
from ccbench.estimators.chroma_density.cameras import USUAL_WHITE, Acquaintance
from ccbench.estimators.chroma_density.estimator import ChromaDensity
from ccbench.methods.load import load_method
from ccbench.methods.registry import shipped_file
from ccbench.training.density import calibrating
from ccbench.training.density.casts import with_casts
from tests.methods.scenes import errors, scenes, write_folder

QUICK = {"batch_size": 12, "device": "cpu"}


def test_it_learns_from_scratch(tmp_path):
    images, lights = scenes(80)
    folder = write_folder(tmp_path / "set", images[:60], lights[:60])
    model = tmp_path / "model.safetensors"
    ccbench.train("chroma-density", folder, model, from_scratch=True, steps=100, **QUICK)
    learnt, plain = (
        errors(load_method(m), images[60:], lights[60:]) for m in (model, "gray-world")
    )
    assert learnt.mean() < 0.7 * plain.mean()


def test_adapting_finds_the_white_of_a_camera_with_no_matrix(tmp_path):
    images, lights = scenes(50)
    folder = write_folder(tmp_path / "set", images, lights)
    (model,) = ccbench.train("chroma-density", folder, tmp_path / "m", steps=30, **QUICK).values()
    assert model.notes["held_out"]["mean"] < model.notes["held_out_before"]["mean"]
    white, acquaintance = ChromaDensity.from_state(model.state).cameras.white(None)
    assert acquaintance == Acquaintance.TRAINED_ON
    assert angle(white, lights).min() < angle(USUAL_WHITE, lights).min() / 1.5


def test_a_few_labels_hardly_change_the_stated_error_on_other_cameras(tmp_path, monkeypatch):
    monkeypatch.setattr(calibrating, "_PRIOR_IMAGES", 10**6)
    folder = write_folder(tmp_path / "set", *scenes(20))
    (model,) = ccbench.train("chroma-density", folder, tmp_path / "m", steps=1, **QUICK).values()
    before = load_method("chroma-density").variants["raw"].plain.calibration
    assert model.state.arrays["calibration"][:2] == pytest.approx(before[:2], rel=0.01)


def test_photos_train_a_model_for_photos_only_when_asked(tmp_path, cli):
    (folder := tmp_path / "album").mkdir()
    for number, image in enumerate(scenes(6)[0]):
        Image.fromarray((255 * image.pixels**0.45).astype(np.uint8)).save(folder / f"{number}.jpg")
    words = ["train", "chroma-density", folder, "-o", tmp_path / "m.safetensors", "--steps", 2]
    refusal = cli(*words)
    assert refusal.code == 2 and "--domain photo" in refusal.err
    assert cli(*words, "--domain", "photo", "--batch-size", 2).code == 0
    assert list(load_method(tmp_path / "m.safetensors").variants) == ["photo"]
    raw = ["--from", shipped_file("chroma-density"), "--batch-size", 2]
    assert cli(*words, "--domain", "photo", *raw).code == 0


def test_a_casts_label_undoes_most_of_it():
    generator = torch.Generator().manual_seed(0)
    good = 0.05 + 0.3 * torch.rand(30, 1, 8, 8, generator=generator)
    good = good * (1 + torch.rand(30, 3, 8, 8, generator=generator))
    planes, lights = with_casts(generator, good, spared=0.2)
    assert (lights[:6] == 1).all()

    def error(planes):
        return angle(planes.movedim(1, -1), good.movedim(1, -1)).mean(axis=(1, 2))

    assert error(planes)[:6] == pytest.approx(0, abs=0.3)
    assert (error(planes / lights[..., None, None]) < 0.5 * error(planes))[6:].all()
