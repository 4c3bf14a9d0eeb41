import pickle
import subprocess
import sys

import cv2
import numpy as np
import pytest
import tifffile

from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset
from ccbench.errors import UserError

MATRIX = "0.7,-0.1,-0.1,-0.4,1.2,0.2,0,0.1,0.6"
CAMERAS = "camera," + ",".join(f"m{row}{column}" for row in "123" for column in "123")


def folder_with(folder, images, truth=None):
    for name in images:
        (folder / "images" / name).parent.mkdir(parents=True, exist_ok=True)
        pixels = np.full((8, 12, 3), (100, 200, 400), np.uint16)
        pixels[:2] = 0
        cv2.imwrite(str(folder / "images" / name), pixels)
    if truth:
        (folder / "gt.csv").write_text(truth)
    return folder


def test_images_are_rgb_linear_and_masked_where_zero(tmp_path):
    dataset = open_dataset(folder_with(tmp_path, ["a.png"], "image,r,g,b\na,1,2,3\n"))
    image = dataset.image("a")
    assert angle(image.pixels[5, 5], (4, 2, 1)) < 1e-4
    assert image.mask.sum() == 6 * 12
    assert dataset.image("a", side=6).pixels.shape == (4, 6, 3)


def test_float_pixels_that_are_not_finite_are_masked(tmp_path):
    pixels = np.full((4, 4, 3), 7.0, np.float32)
    pixels[0, 0, 1], pixels[1, 1, 2] = np.nan, -1
    (tmp_path / "images").mkdir()
    tifffile.imwrite(tmp_path / "images/a.tif", pixels, photometric="rgb")
    image = open_dataset(tmp_path).image("a")
    assert image.mask.sum() == 15
    assert image.pixels[1, 1].tolist() == [7, 7, 0]


def test_missing_images_stop_any_use_of_images_but_not_of_the_truth(tmp_path):
    dataset = open_dataset(folder_with(tmp_path, ["a.png"], "image,r,g,b\na,1,1,1\nb,1,1,1\n"))
    assert dataset.ids == ("a", "b")
    with pytest.raises(UserError, match=r"1 of the 2 labelled images are missing \('b'\)"):
        dataset.image("a")
    assert dataset.subset(["a"]).image("a").mask.any()


def test_litter_is_ignored_and_two_files_of_one_id_are_refused(tmp_path):
    folder_with(tmp_path, ["a.png", "._a.png", "__MACOSX/b.png", "c.v2.PNG"])
    (tmp_path / "images/Thumbs.db").touch()
    assert open_dataset(tmp_path).ids == ("a", "c.v2")
    with pytest.raises(UserError, match="both the image 'a'"):
        open_dataset(folder_with(tmp_path, ["a.tif"]))


def test_folders_tell_images_of_one_name_apart(tmp_path):
    truth = "image,r,g,b\nimages/x/1.png,1,1,1\nimages/y/1.png,1,1,2\n"
    dataset = open_dataset(folder_with(tmp_path, ["x/1.png", "y/1.png"], truth))
    assert [path.parent.name for path in dataset.files.values()] == ["x", "y"]


def test_what_is_predicted(tmp_path, caplog):
    folder_with(tmp_path, ["a.png", "b.png", "c.png"], "image,r,g,b,split\na,1,1,1,train\n")
    assert open_dataset(tmp_path).to_predict().ids == ("b", "c")
    (tmp_path / "gt.csv").write_text("image,r,g,b,split\na,1,1,1,train\nb,1,1,1,test\n")
    assert open_dataset(tmp_path).to_predict().ids == ("b",)
    assert "left out for want of a label: 1 image ('c')" in caplog.text


def test_each_image_has_its_cameras_matrix(tmp_path, caplog):
    folder_with(tmp_path, ["a.png", "b.png"], "image,r,g,b,camera\na,1,1,1,x\nb,1,1,1,z\n")
    (tmp_path / "cameras.csv").write_text(f"{CAMERAS}\nx,{MATRIX}\n")
    assert open_dataset(tmp_path).image("b").matrix[1, 1] == 1.2
    (tmp_path / "cameras.csv").write_text(f"{CAMERAS}\nx,{MATRIX}\ny,{MATRIX}\n")
    dataset = open_dataset(tmp_path)
    assert dataset.matrix("a") is not None and dataset.matrix("b") is None
    assert "no matrix for 'z'" in caplog.text


def test_a_folder_that_is_no_data_set_is_named(tmp_path):
    with pytest.raises(UserError, match="not a data set"):
        open_dataset(tmp_path)
    with pytest.raises(UserError, match="no such file or folder"):
        open_dataset(tmp_path / "absent")


def test_gehler_shi_gives_the_known_gray_world_error(real_data):
    dataset = pickle.loads(pickle.dumps(open_dataset(real_data / "gehler-shi")))
    means = [dataset.image(id_).pixels.sum(axis=(0, 1), dtype=float) for id_ in dataset.ids]
    assert angle(means, dataset.truth.lights).mean() == pytest.approx(4.74, abs=0.01)


def test_a_truth_file_picks_its_images_from_those_beside_it(real_data):
    dataset = open_dataset(real_data / "cube-plus/simplecube_gt.csv")
    assert (dataset.name, len(dataset.files), len(dataset.unlabelled())) == ("simplecube", 745, 0)
    assert dataset.subset(dataset.ids[5:2:-1]).truth.ids.tolist() == list(dataset.ids[5:2:-1])


def test_the_truth_alone_loads_no_image_library(tmp_path):
    folder_with(tmp_path, ["a.png"], "image,r,g,b\na,1,1,1\n")
    code = (
        "import sys; from ccbench.data.sources import open_source; open_source(sys.argv[1]).truth;"
        "print({'cv2', 'PIL', 'scipy', 'torch', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "set()\n"
