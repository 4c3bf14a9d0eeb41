import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from ccbench.color.angles import angle
from ccbench.imaging.decode import read_photo
from tests.imaging.pictures import WARM, reflectances, to_stored, warm_photo, write_dng

GRAY_WORLD = ("--method", "gray-world")
METHODS = """
import numpy as np
def brightness(pixels):
    return (1, 1, 1), pixels.mean()
def halves(pixels):
    return np.array([[[1, 1, 1]] * 4 + [[1, 0.7, 0.4]] * 4] * 6)
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(METHODS)


def save(name, pixels=None):
    Path(name).parent.mkdir(exist_ok=True)
    PIL.Image.fromarray(warm_photo() if pixels is None else pixels).save(name)
    return name


def records(run):
    return [json.loads(line) for line in run.out.splitlines()]


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_one_photo_to_one_file_with_its_json(cli):
    run = cli("correct", save("a.png"), "-o", "new/b.jpg", "--json", *GRAY_WORLD)
    (record,) = records(run)
    assert (run.code, record["input"], record["output"]) == (0, "a.png", "new/b.jpg")
    assert angle(record["illuminant"], WARM) < 0.2
    assert 3900 < record["temperature"] < 4300
    assert {"method", "uncertainty", "radius90", "tint"} <= set(record)
    with PIL.Image.open("new/b.jpg") as image:
        assert (image.format, np.ptp(image.getpixel((3, 3))) <= 2) == ("JPEG", True)


def test_a_raw_file_shows_the_as_shot_balance_beside_ours(cli):
    write_dng(Path("a.dng"), reflectances() * WARM, as_shot=(0.5, 1, 0.7))
    run = cli("correct", "a.dng", "-o", "out", *GRAY_WORLD)
    assert "as shot: " in run.out
    grey = read_photo(Path("out/a.tif")).pixels[3, 3]
    assert (grey.dtype, angle(grey, (1, 1, 1)) < 0.5) == (np.uint16, True)


def test_no_output_replaces_an_input_or_another_output(cli):
    sources = [save(name) for name in ("x/a.png", "y/A.png", "y/a.jpg", "y/a-2.png")]
    before = [Path(name).read_bytes() for name in sources]
    assert cli("correct", "x", "y", "-o", "out", *GRAY_WORLD).code == 0
    assert names("out") == ["A-3.png", "a-2.png", "a.jpg", "a.png"]
    assert cli("correct", "x", "y", "-o", "y", "--format", "JPG", *GRAY_WORLD).code == 0
    assert len(names("y")) == 7
    assert [Path(name).read_bytes() for name in sources] == before


@pytest.mark.parametrize("output", ["a.png", "./x/../a.png", "soft.png", "hard.png"])
def test_an_input_is_never_overwritten_under_any_name(cli, output):
    before = Path(save("a.png")).read_bytes()
    Path("x").mkdir()
    Path("soft.png").symlink_to("a.png")
    Path("hard.png").hardlink_to("a.png")
    run = cli("correct", "a.png", "-o", output, *GRAY_WORLD)
    assert (run.code, Path("a.png").read_bytes()) == (2, before)
    assert "never overwritten" in run.err


def test_a_batch_goes_past_bad_files_and_lists_the_least_sure_first(cli):
    for name, level in [("a", 100), ("c", 200), ("d", 50)]:
        save(f"in/{name}.png", np.full((8, 8, 3), level, np.uint8))
    Path("in/b.png").write_bytes(Path("in/a.png").read_bytes()[:50])
    for other in ("in/notes.txt", "in/._a.png"):
        Path(other).write_text("no photo")
    run = cli("correct", "in", "gone.jpg", "-o", "out", "--method", "mine.py:brightness")
    assert (run.code, names("out")) == (2, ["a.png", "c.png", "d.png"])
    assert [line[3] for line in run.out.splitlines() if line.startswith("in/")] == ["c", "a", "d"]
    for part in ("[5/5]", "2 of 5 photos", "b.png: the file is damaged", "gone.jpg: No such"):
        assert part in run.err


@pytest.mark.parametrize(
    "options",
    [("--light", "[1.0, 0.7, 0.4]"), ("--light-from", "card.png", "--grey", "1,1,6,6")],
)
def test_one_light_is_applied_to_a_series(cli, options):
    save("card.png")
    series = [save(f"in/{level}.png", np.full((4, 4, 3), level, np.uint8)) for level in (60, 90)]
    run = cli("correct", *series, "-o", "out", "--json", *options)
    assert [record["method"] for record in records(run)] == ["given", "given"]
    assert all(angle(record["illuminant"], WARM) < 0.5 for record in records(run))


def test_a_raw_light_is_not_given_to_a_finished_photo(cli):
    write_dng(Path("a.dng"), reflectances() * WARM)
    run = cli("correct", save("b.png"), "-o", "out", "--light-from", "a.dng", *GRAY_WORLD)
    assert (run.code, "cannot share a light" in run.err) == (2, True)


def test_mixed_light_is_corrected_by_a_map(cli):
    wall = np.full((48, 64, 3), 0.3)
    wall[:, 32:] *= WARM
    save("a.png", to_stored(wall))
    assert cli("correct", "a.png", "-o", "b.png", "--mixed", "--method", "mine.py:halves").code == 0
    assert angle(read_photo(Path("b.png")).pixels, (1, 1, 1)).max() < 1


def test_quality_sets_the_size(cli):
    save("a.png", np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))
    for quality in (30, 95):
        cli("correct", "a.png", "-o", f"{quality}.jpg", "--quality", quality, *GRAY_WORLD)
    assert Path("30.jpg").stat().st_size < Path("95.jpg").stat().st_size / 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.png", "Add -o"),
        ("a.png -o b.bmp", "names no format"),
        ("a.png -o b.png --format jpeg", "Change one"),
        ("a.png -o out --format gif", "no format 'gif'"),
        ("a.png -o b.jpg --quality 0", "1 to 100"),
        ("a.png mine.py -o b.jpg", "name a folder"),
        ("a.png a.png -o mine.py", "is a file"),
        ("empty -o out", "holds no photos"),
        ("a.png -o out --light 1,2", "as in --light"),
        ("a.png -o out --method grey-wrld", "gray-world"),
        ("a.png -o out --method gray-world --candidate 2", "no candidate 2"),
        ("a.png --sidecar dop", "pp3 or xmp"),
        ("a.png --sidecar pp3 --method gray-world", "needs a RAW file"),
    ],
)
def test_mistakes_exit_2_and_write_nothing(cli, arguments, cause):
    save("a.png")
    Path("empty").mkdir()
    run = cli("correct", *arguments.split())
    assert (run.code, run.out) == (2, "")
    assert cause in run.err
    assert names(".") == ["a.png", "empty", "mine.py"]
