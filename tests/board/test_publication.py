import shutil
from dataclasses import replace

import numpy as np
import pytest

from ccbench.board.publication import with_publication
from ccbench.board.rules import Rules
from ccbench.data.catalogue import CATALOGUE, publication_with
from ccbench.data.dataset import open_dataset

COPIES = {
    "gehler-shi": "gehler-shi",
    "nus-8": "nus-8",
    "cube-plus": "cube-plus",
    "simplecube": "as-published/SimpleCube++",
    "cube-general": "as-published/cube-challenge/truth/general.csv",
    "cube-indoor": "as-published/cube-challenge/truth/indoor.csv",
    "cube-two-lights": "as-published/cube-challenge/truth/two_illuminant.csv",
}


@pytest.mark.parametrize("name", COPIES)
def test_published_labels_are_known_in_any_order_scale_and_precision(real_data, name):
    lights = open_dataset(real_data / COPIES[name]).truth.lights
    assert publication_with((255 * lights[::-1]).round(2)) is CATALOGUE[name]
    assert publication_with(lights[..., ::-1]) is None


def test_only_a_name_together_with_its_labels_opens_a_board(real_data, caplog):
    copy = open_dataset(real_data / "gehler-shi")
    rules = with_publication("gehler-shi", Rules(), copy, insist=False)
    assert not rules.held_out and "Hemrit" in rules.description

    assert with_publication("rehearsal", Rules(), copy, insist=False).held_out
    assert "looks like Gehler-Shi" in caplog.text
    relabelled = replace(copy, truth=replace(copy.truth, lights=copy.truth.lights**1.01))
    assert with_publication("gehler-shi", Rules(), relabelled, insist=False).held_out


def test_secret_data_in_a_published_layout_stays_held_out(real_data):
    rooms = open_dataset(real_data / "mimo/realworld")
    assert with_publication("cup", Rules(), rooms, insist=False).held_out
    assert not with_publication("mimo-realworld", Rules(), rooms, insist=False).held_out
    assert not with_publication("cup", Rules(), replace(rooms, fetched=True), insist=False).held_out


def test_an_organiser_can_insist_on_holding_out(cli, real_data):
    truth = real_data / COPIES["cube-indoor"]
    assert "images, held out" in cli("benchmark", "add", "a", truth, "--held-out").err
    assert "images, open" in cli("benchmark", "add", "b", truth).err


def test_a_secret_test_set_beside_the_published_training_set_is_not_public(real_data, tmp_path):
    for split in ("train", "test"):
        (tmp_path / split / "PNG").mkdir(parents=True)
    shutil.copyfile(real_data / COPIES["simplecube"] / "train/gt.csv", tmp_path / "train/gt.csv")
    (tmp_path / "test/gt.csv").write_text("image,r,g,b\n99_0001,1,2,1\n")
    assert open_dataset(tmp_path / "train").publication is CATALOGUE["simplecube"]
    assert open_dataset(tmp_path).publication is open_dataset(tmp_path / "test").publication is None


def test_a_folder_called_lab_is_not_mimo(tmp_path):
    (tmp_path / "lab/maps").mkdir(parents=True)
    np.save(tmp_path / "lab/maps/a_1.npy", np.ones((2, 2, 3)))
    dataset = open_dataset(tmp_path / "lab")
    assert (dataset.name, dataset.publication, dataset.truth.columns) == ("lab", None, {})
