"""Training `local-density`."""

import json

import numpy as np
import pytest
from PIL import Image

import ccbench
from ccbench.methods.model_file import read_model
from ccbench.methods.registry import shipped_file
from tests.training.mixed.rooms import room


def test_adapting_to_light_maps_lowers_the_held_out_error(cli, rooms, tmp_path):
    model = tmp_path / "mine.safetensors"
    run = cli(
        "train", "local-density", rooms, "-o", model, "--steps", 40, "--batch-size", 4, "--json"
    )
    notes = json.loads(run.out)
    assert notes["held_out"]["mean"] < notes["held_out_before"]["mean"]
    assert ccbench.estimate(room(0)[0], model).maps["uncertainty"].shape == (32, 48)
    assert read_model(model).state.settings["own"]["grey_share"] == 0


def test_a_chroma_density_model_is_kept_as_it_is_with_what_it_trained_on(scenes, tmp_path):
    (model,) = ccbench.train(
        "local-density",
        scenes,
        tmp_path / "m.safetensors",
        start="chroma-density",
        steps=2,
    ).values()
    assert "held_out" in model.notes and "held_out_before" not in model.notes
    start = read_model(shipped_file("chroma-density"))
    for name, array in start.state.arrays.items():
        assert np.array_equal(model.state.arrays[f"whole/{name}"], array)
    names = [each.name for each in model.training]
    assert names == [*(each.name for each in start.training), "scenes"]


def test_photos_alone_train_a_model_from_scratch(tmp_path):
    (tmp_path / "album").mkdir()
    for seed in range(3):
        Image.fromarray(np.uint8(255 * room(seed)[0])).save(tmp_path / f"album/{seed}.png")
    model, brief = tmp_path / "m.safetensors", {"steps": 2, "batch_size": 8, "from_scratch": True}
    with pytest.raises(ccbench.UserError, match="--domain photo"):
        ccbench.train("local-density", tmp_path / "album", model, **brief)
    ccbench.train("local-density", tmp_path / "album", model, domain="photo", holdout=0, **brief)
    assert ccbench.estimate(tmp_path / "album/0.png", model).light.shape == (32, 48, 3)
