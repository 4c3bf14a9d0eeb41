import numpy as np

from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset


def test_a_published_layout_becomes_a_plain_folder(cli, real_data, tmp_path):
    source, output = real_data / "as-published/SimpleCube++", tmp_path / "out"
    run = cli("data", "prepare", source, "-o", output)
    assert run.code == 2 and "2,232 of the 2,234" in run.err and not list(tmp_path.iterdir())
    assert cli("data", "prepare", source, "-o", output, "--partial", "--side", 162).code == 0

    dataset = open_dataset(output)
    assert dataset.truth.columns["split"].tolist() == ["train", "test"]
    image, full = dataset.image("00_0011"), open_dataset(source).subset(["00_0011"])
    assert image.mask.shape == (108, 162) and not image.mask[-62:, -43:].any()
    colours = (each.pixels.sum(axis=(0, 1)) for each in (image, full.image("00_0011")))
    assert angle(*colours) < 0.5
    assert np.array_equal(image.matrix, full.matrix("00_0011"))

    assert dataset.publication.name == "simplecube"
    (output / "gt.csv").write_text("image,r,g,b\n00_0011,1,2,3\n")
    assert open_dataset(output).publication is None
    assert "is there already" in cli("data", "prepare", output, "-o", output).err


def test_light_maps_are_kept(cli, real_data, tmp_path):
    source = real_data / "mimo/realworld"
    assert cli("data", "prepare", source, "-o", tmp_path, "--side", 64).code == 0
    prepared, published = (open_dataset(path).truth.maps("poster") for path in (tmp_path, source))
    assert prepared.shape == open_dataset(tmp_path).image("poster").pixels.shape
    assert angle(prepared.sum(axis=(0, 1)), published.sum(axis=(0, 1))) < 0.5


def test_an_unreadable_image_leaves_no_folder(cli, tmp_path):
    (tmp_path / "in/images").mkdir(parents=True)
    (tmp_path / "in/images/a.png").write_bytes(b"\x89PNG")
    run = cli("data", "prepare", tmp_path / "in", "-o", tmp_path / "out")
    assert run.code == 2 and "a.png" in run.err
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_the_catalogue_is_listed(cli):
    assert "general track: the training set" in cli("data", "list").out
