"""LSMI's real images and lights. Its mixture maps are not at hand, so the tests make them."""

import json
import shutil

import cv2
import numpy as np
import pytest

from ccbench.data.dataset import open_dataset
from ccbench.errors import UserError

CHART = [[20, 20], [60, 20], [60, 60], [20, 60]]


@pytest.fixture
def sample(real_data):
    return real_data / "as-published/lsmi"


@pytest.fixture
def meta(sample):
    return json.loads((sample / "meta.json").read_text())


def weights(*shares):
    mixture = np.tile(shares, (256, 256, 1))
    mixture[0, :3] = np.array([[-1] * len(shares), [0] * len(shares), [*shares[:-1], -0.4]])
    return mixture


def test_the_real_files(sample, meta):
    dataset = open_dataset(sample)
    counts = cv2.imread(sample / "Place591_12.tiff", cv2.IMREAD_UNCHANGED)[..., ::-1]
    image = dataset.image("Place591_12")

    assert len(dataset) == 5
    assert image.mask.mean() > 0.8
    assert np.allclose(image.pixels[image.mask], counts[image.mask] / 1023)
    assert np.allclose(dataset.truth.maps("Place402_1"), meta["Place402"]["Light1"])
    with pytest.raises(UserError, match=r"Place591_12\.npy: this mixture map is missing"):
        dataset.truth.maps("Place591_12")


def test_as_prepared(sample, meta, tmp_path):
    root = tmp_path / "galaxy_512"
    for part, name in (("train", "Place591_12"), ("val", "Place612_12"), ("test", "Place937_12")):
        (root / part).mkdir(parents=True)
        for copy in (f"{name}.tiff", f"{name}_gt.tiff"):
            shutil.copy(sample / f"{name}.tiff", root / part / copy)
        np.save(root / part / name, weights(0.125, 0.375))
    shutil.copy(sample / "meta.json", root)
    cv2.imwrite(root / "train/Place591_mask.png", np.tri(256, dtype=np.uint8))

    dataset = open_dataset(root)
    lights = dataset.truth.maps("Place937_12")

    first, second = (np.array(meta["Place937"][light]) for light in ("Light1", "Light2"))
    assert (len(dataset), dataset.truth.scored().ids.tolist()) == (3, ["Place937_12"])
    assert not lights[0, :3].any()
    assert np.allclose(lights[1:], 0.25 * first + 0.75 * second)
    assert not np.triu(dataset.image("Place591_12").mask, 1).any()
    assert not np.triu(dataset.truth.maps("Place591_12")[..., 1], 1).any()
    assert open_dataset(root / "val").truth.scored().ids.tolist() == ["Place612_12"]


def test_as_published(sample, meta, tmp_path):
    counts = cv2.imread(sample / "Place591_12.tiff", cv2.IMREAD_UNCHANGED)
    places = {name: meta[name] | {"MCCCoord": {"mcc1": CHART}} for name in ("Place1000", "Place0")}
    split = {"three_illum_test": ["Place1000"], "two_illum_train": ["Place0"]}
    for camera, black in (("sony", 128), ("galaxy", 0)):
        for name in ("Place1000_1", "Place1000_13", "Place1000_123", "Place0_1"):
            place, lights = name.split("_")
            folder = tmp_path / camera / place
            folder.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(folder / f"{name}.tiff", counts + black)
            if len(lights) > 1:
                np.save(folder / name, weights(*[0.0] * (len(lights) - 1), 1.0))
        (tmp_path / camera / "meta.json").write_text(json.dumps(places))
        (tmp_path / camera / "split.json").write_text(json.dumps(split))

    dataset = open_dataset(tmp_path / "sony")
    image, lights = dataset.image("Place1000_13"), dataset.truth.maps("Place1000_13")

    assert sorted(dataset.truth.scored().columns["lit_by"]) == ["one", "three", "two"]
    assert np.allclose(image.pixels[40:], counts[40:, :, ::-1] / (4095 - 128))
    assert np.allclose(lights[31:], meta["Place1000"]["Light3"])
    assert not image.mask[10:31, 10:31].any()
    assert not lights[10:31, 10:31].any()
    assert dataset.truth.maps.mixture("Place1000_123").weights[99, 99].tolist() == [0, 0, 1]
    assert {"sony_Place0_1", "galaxy_Place0_1"} < set(open_dataset(tmp_path).ids)


def test_a_place_without_lights_is_refused(sample, tmp_path):
    shutil.copy(sample / "Place402_1.tiff", tmp_path)
    (tmp_path / "meta.json").write_text('{"Place402": {"NumOfLights": 2}}')
    with pytest.raises(UserError, match=r"no lights for Place402_1\.tiff"):
        open_dataset(tmp_path)
