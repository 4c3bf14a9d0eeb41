import numpy as np
import pytest

from ccbench.errors import UserError
from ccbench.tables.cameras import read_cameras, write_cameras
from ccbench.tables.predictions import read_predictions, write_predictions, write_template
from ccbench.tables.source import File
from ccbench.tables.truth import read_truth, write_truth


def file(text):
    return File("t.csv", text.encode())


SPLIT = read_truth(file("image,r,g,b,split\na,1,2,3,Train\nc,3,2,1,test\nb,1,1,2,test"))


@pytest.mark.parametrize(
    ("path", "count", "first", "shape", "columns"),
    [
        ("gehler-shi/GT_HemritRec.txt", 568, "8D5U5524", (3,), ["fold"]),
        ("SimpleCube++/test/gt.csv", 462, "00_0010", (3,), []),
        ("cube-challenge/truth/general.csv", 2428, "01_7749", (3,), []),
        ("cube-challenge/truth/two_illuminant.csv", 604, "01_7745", (2, 3), []),
    ],
)
def test_published_truth(real_data, path, count, first, shape, columns):
    truth = read_truth(real_data / "as-published" / path)
    assert (truth.ids[0], truth.lights.shape) == (first, (count, *shape))
    assert list(truth.columns) == columns


def test_text_columns_are_kept_and_further_numbers_are_not():
    truth = read_truth(file("image,r,g,b,Fold,Time of day,left_r,empty\na,1,1,1,01,night,0.3,"))
    assert {name: cells[0] for name, cells in truth.columns.items()} == {
        "fold": "01",
        "time_of_day": "night",
    }


def test_a_mistyped_split_is_refused_and_not_made_public():
    with pytest.raises(UserError, match="line 3, column 'split': 'privat' is not a split"):
        read_truth(file("image,r,g,b,split\na,1,1,1,public\nb,1,1,1,privat"))


def test_truth_with_nothing_to_score_is_refused():
    with pytest.raises(UserError, match="every row is marked train"):
        SPLIT.take([0]).scored()


def test_folders_stay_where_they_tell_images_apart():
    truth = read_truth(file("image,r,g,b\ncanon/1.png,1,1,1\nnikon/1.png,2,1,1"))
    given = file("image,r,g,b\nD:\\nikon\\1.tif,5,1,1\n/data/canon/1,4,1,1")
    assert truth.ids.tolist() == ["canon/1", "nikon/1"]
    assert read_predictions(given, truth).lights[:, 0].tolist() == [4, 5]


def test_one_image_under_two_spellings_is_a_repeat():
    with pytest.raises(UserError, match="'a' is repeated"):
        read_truth(file("image,r,g,b\nimages/a.png,1,1,1\na,2,1,1"))


def test_training_rows_are_ignored_with_a_notice_whatever_they_hold():
    predictions = read_predictions(file("image,r,g,b\na,,,\nb,1,1,1\nc,2,1,1"), SPLIT)
    assert predictions.ids.tolist() == ["c", "b"]
    assert predictions.notices == ("t.csv: ignored the predictions for 1 training image.",)


def test_a_negative_channel_is_kept_with_a_notice():
    predictions = read_predictions(file("image,r,g,b\nb,1,1,-0.1\nc,2,1,1"), SPLIT)
    assert predictions.lights[1, 2] == -0.1
    assert "line 2: a channel is negative" in predictions.notices[0]


@pytest.mark.parametrize(("column", "cell"), [("confidence", "3"), ("uncertainty", "")])
def test_unusable_uncertainty_is_never_dropped_in_silence(column, cell):
    predictions = read_predictions(file(f"image,r,g,b,{column}\nb,1,1,1,{cell}"))
    assert predictions.uncertainty is None
    assert f"ignored 1 column ('{column}')" in predictions.notices[0]


def test_partly_blank_uncertainty_is_refused():
    with pytest.raises(UserError, match="line 3, column 'uncertainty': the cell is blank"):
        read_predictions(file("image,r,g,b,Uncertainty (deg)\nb,1,1,1,2\nc,1,1,1,"))


def test_what_is_written_reads_back_exactly():
    ids = ["=cmd()", "-1", "'=x", 'a "b", c', "x;=1", "001"]
    lights = np.random.default_rng(0).random((6, 3))
    back = read_predictions(file(write_predictions(ids, lights, lights[:, 0])))
    assert back.ids.tolist() == ids
    assert np.array_equal(back.lights, lights)
    assert np.array_equal(back.uncertainty, lights[:, 0])
    assert write_truth(read_truth(file(write_truth(SPLIT)))) == write_truth(SPLIT)


def test_the_template_has_the_scored_ids_and_no_label():
    assert write_template(SPLIT) == "image,r,g,b\nb,1,1,1\nc,1,1,1\n"


def test_cameras(real_data):
    cameras = read_cameras(real_data / "nus-8/cameras.csv")
    again = read_cameras(file(write_cameras(cameras).replace(",", ";").replace(".", ",")))
    assert len(cameras) == 8
    assert all(np.array_equal(again[name], matrix) for name, matrix in cameras.items())
    with pytest.raises(UserError, match="line 2: the matrix cannot be inverted"):
        read_cameras(file(write_cameras({"flat": np.ones((3, 3))})))


def test_control_characters_cannot_make_two_values_of_one():
    truth = read_truth(file('image,r,g,b,room\n"a\tb",1,1,1,hall\0\0\nc,1,2,1,hall'))
    assert (truth.ids[0], set(truth.columns["room"])) == ("a b", {"hall"})
