import cv2
import numpy as np
import pytest


@pytest.fixture
def two_images(tmp_path):
    (tmp_path / "data" / "images").mkdir(parents=True)
    for name in "ab":
        pixels = np.random.default_rng(0).integers(1, 4000, (16, 16, 3), dtype=np.uint16)
        cv2.imwrite(str(tmp_path / "data" / "images" / f"{name}.png"), pixels)
    return tmp_path / "data"


def test_an_unknown_study_is_refused_with_the_known_ones(cli, two_images, tmp_path):
    run = cli("study", "table-2", two_images, "-o", tmp_path / "out")
    assert run.code == 2
    assert "no study 'table-2'" in run.err
    assert "estimators" in run.err


def test_a_folder_without_labels_is_refused(cli, two_images, tmp_path):
    run = cli("study", "all", two_images, "-o", tmp_path / "out")
    assert run.code == 2
    assert "gt.csv" in run.err


def test_too_few_scenes_are_refused(cli, two_images, tmp_path):
    (two_images / "gt.csv").write_text("image,r,g,b\na,1,2,1\nb,1,2,2\n")
    run = cli("study", "all", two_images, "-o", tmp_path / "out")
    assert run.code == 2
    assert "2 scenes" in run.err
    assert not (tmp_path / "out").exists()


def test_a_file_is_no_place_for_results(cli, two_images, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run = cli("study", "all", two_images, "-o", tmp_path / "notes.txt")
    assert run.code == 2
    assert "is a file" in run.err
    assert (tmp_path / "notes.txt").read_text() == "mine"
