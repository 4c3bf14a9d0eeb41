import numpy as np
import pytest

from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset
from ccbench.starter.example_files import write_dng

LIGHTS = {"warm": (0.9, 1, 0.4), "cool": (0.5, 1, 0.9)}


@pytest.fixture
def photos(tmp_path):
    """Red scenes, with a grey card at 40,30 of 40 x 20 pixels."""
    (tmp_path / "raw").mkdir()
    for name, light in LIGHTS.items():
        scene = np.full((80, 120, 3), (0.3, 0.1, 0.1))
        scene[30:50, 40:80] = 0.4
        counts = np.rint(65535 * scene * light).astype(np.uint16)
        write_dng(tmp_path / "raw" / f"{name}.dng", counts, np.array([0.6, 1, 0.7]))
    return tmp_path / "raw"


def test_each_photo_is_labelled_by_its_card_which_is_then_masked(cli, photos, tmp_path):
    table = tmp_path / "cards.csv"
    table.write_text("File;X;Y;W;H;group\nwarm.dng;40;30;40;20;a\ncool.DNG;42;31;36;18;b\n")
    run = cli("data", "import", photos, "--patches", table, "-o", tmp_path / "out", "--side", 60)
    assert run.code == 0
    dataset = open_dataset(tmp_path / "out")
    assert angle(dataset.truth.lights, [LIGHTS[id_] for id_ in dataset.ids]).max() < 0.05
    assert dataset.truth.columns["group"].tolist() == ["b", "a"]
    for id_ in dataset.ids:
        image = dataset.image(id_)
        scene = np.multiply((3, 1, 1), LIGHTS[id_])
        assert image.mask.mean() > 0.75 and angle(image.pixels[image.mask], scene).max() < 0.1
        assert image.matrix is not None


def test_a_bad_file_is_named_and_the_rest_are_kept(cli, photos, tmp_path):
    (photos / "cut.dng").write_bytes((photos / "warm.dng").read_bytes()[:100])
    run = cli("data", "import", photos, "--grey", "40,30,40,20", "-o", tmp_path / "out")
    assert run.code == 2 and "Left out 1 file:\ncut.dng" in run.err
    assert open_dataset(tmp_path / "out").ids == ("cool", "warm")


def test_finished_photos_are_named_unless_they_have_a_raw_twin(cli, photos, tmp_path):
    for name in ("warm.JPG", "phone.HEIC", "warm.xmp"):
        (photos / name).touch()
    run = cli("data", "import", photos, "--grey", "40,30,40,20", "-o", tmp_path / "out")
    assert run.code == 0 and "left out 1 finished photo ('phone.HEIC')" in run.err
    for raw in photos.glob("*.dng"):
        raw.unlink()
    run = cli("data", "import", photos, "--grey", "40,30,40,20", "-o", tmp_path / "none")
    assert run.code == 2 and "no RAW file there, only 2 finished photos" in run.err


def test_a_rectangle_that_misses_the_card_is_noticed(cli, photos, tmp_path):
    run = cli("data", "import", photos, "--grey", "20,30,40,20", "-o", tmp_path / "out")
    assert "warm.dng: the halves of the rectangle differ" in run.err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("warm,1,1,9,9", "no rectangle for 1 photo ('cool')"),
        ("warm,1,1,9,9\ncool,1,1,9,9\nhot,1,1,9,9", "no RAW file for 1 row ('hot')"),
        ("warm,.1,.1,.2,.2\ncool,1,1,9,9", "line 2: the rectangle is under a pixel"),
        ("warm,500,1,9,9\ncool,500,1,9,9", "is not inside the photo"),
    ],
)
def test_wrong_rectangles_leave_no_folder(cli, photos, tmp_path, table, message):
    (tmp_path / "cards.csv").write_text(f"image,x,y,width,height\n{table}\n")
    run = cli("data", "import", photos, "--patches", tmp_path / "cards.csv", "-o", tmp_path / "out")
    assert run.code == 2 and message in run.err
    assert not (tmp_path / "out").exists()


def test_a_real_chart_is_grey_under_its_label(cli, real_data, tmp_path):
    raw = real_data / "formats/raw/colorchart.dng"
    assert cli("data", "import", raw, "--grey", "780,900,60,60", "-o", tmp_path).code == 0
    dataset = open_dataset(tmp_path)
    image = dataset.image("colorchart")
    assert dataset.truth.columns["camera"].tolist() == ["Canon EOS Kiss X4"]
    assert not image.mask[266:283, 231:248].any()
    next_grey_patch = image.pixels[266:282, 265:281].sum(axis=(0, 1))
    assert angle(next_grey_patch, dataset.truth.lights[0]) < 1.5
