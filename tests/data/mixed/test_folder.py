import cv2
import numpy as np
import pandas as pd
import pytest

import ccbench
from ccbench.data.dataset import open_dataset
from ccbench.tables.groups import groups_of


@pytest.mark.parametrize(
    ("part", "count", "scenes", "mean", "median"),
    [("lab", 58, 10, 10.62, 10.51), ("realworld", 10, 10, 9.75, 9.70)],
)
def test_mimo_without_correction_has_its_known_error(real_data, part, count, scenes, mean, median):
    dataset = open_dataset(real_data / "mimo" / part)
    found = ccbench.score(
        dataset.truth, pd.DataFrame({"image": dataset.ids, **dict.fromkeys("rgb", 1)})
    )
    assert (dataset.name, len(dataset)) == (f"mimo-{part}", count)
    assert len(set(groups_of(dataset.truth))) == scenes
    assert found["recovery"]["mean"] == pytest.approx(mean, abs=0.005)
    assert found["recovery"]["median"] == pytest.approx(median, abs=0.005)


def test_both_parts_of_mimo_open_as_one_public_set(real_data):
    dataset = open_dataset(real_data / "mimo")
    assert (len(dataset), dataset.publication.name) == (68, "mimo")
    assert set(dataset.truth.columns["set"]) == {"lab", "realworld"}
    assert dataset.image("rack").pixels.shape == dataset.truth.maps("rack").shape


@pytest.fixture
def folder(tmp_path):
    for name in ("images", "maps", "masks"):
        (tmp_path / name).mkdir()
    lights = np.tile([3.0, 2.0, 1.0], (4, 6, 1))
    lights[0, :2] = [[np.nan, 1, 1], [-1, 5, 5]]
    np.save(tmp_path / "maps/a.npy", lights)
    cv2.imwrite(tmp_path / "maps/b.png", np.tile(np.uint16([100, 200, 300]), (4, 6, 1)))
    for image in "ab":
        cv2.imwrite(tmp_path / f"images/{image}.png", np.full((4, 6, 3), 900, np.uint16))
        cv2.imwrite(tmp_path / f"masks/{image}.png", np.uint8([[1] * 6] * 3 + [[0] * 6]))
    return tmp_path


def test_a_plain_folder_masks_what_has_no_true_light(folder):
    dataset = open_dataset(folder)
    assert (dataset.ids, dataset.publication) == (("a", "b"), None)
    assert [dataset.truth.maps(image).any(axis=-1).sum() for image in "ab"] == [16, 18]
    assert dataset.truth.lights == pytest.approx(np.tile([3, 2, 1], (2, 1)) / np.sqrt(14))
    assert dataset.image("a").mask.all()


def test_gt_csv_needs_no_lights_and_gives_the_columns(folder):
    (folder / "gt.csv").write_text("image,split,room\nb.png,test,hall\na.png,train,attic\n")
    truth = open_dataset(folder).truth
    assert (truth.scored().ids.tolist(), list(truth.columns)) == (["b"], ["split", "room"])
    assert truth.maps("b")[0, 0].tolist() == [300, 200, 100]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda f: (f / "gt.csv").write_text("image,room\nc,hall"), "no light map for 1 image"),
        (lambda f: (f / "masks/a.png").unlink(), "no mask for 1 image"),
        (lambda f: np.save(f / "maps/a.npy", np.ones((3, 4, 6))), "height x width x 3"),
        (lambda f: np.save(f / "maps/a.npy", np.ones((8, 6, 3))), "the mask has the shape"),
        (lambda f: np.save(f / "maps/a.npy", np.zeros((4, 6, 3))), "no pixel has a true light"),
    ],
)
def test_a_faulty_folder_is_refused(folder, spoil, words):
    spoil(folder)
    with pytest.raises(ccbench.UserError, match=words):
        open_dataset(folder)
