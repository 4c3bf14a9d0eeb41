import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from ccbench.color.angles import angle
from ccbench.color.temperature import from_temperature
from ccbench.imaging.decode import read_photo
from ccbench.pipeline.batch import Batch
from tests.imaging.pictures import CAMERA, WARM, reflectances, to_stored, warm_photo, write_dng

GRAY_WORLD = ("--method", "gray-world")
METHODS = """
import numpy as np
def brightness(pixels):
    return (1, 1, 1), pixels.mean()
def flat(pixels):
    return np.ones((6, 8, 3))
def halves(pixels):
    return np.array([[[1, 1, 1]] * 4 + [[1, 0.7, 0.4]] * 4] * 6)
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(METHODS)


def save(name, pixels=None):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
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


def test_a_series_from_two_cameras_comes_out_grey_in_both(cli):
    lamp = from_temperature(3500, 0)
    for name, matrix in [("a", CAMERA), ("b", np.diag([1.6, 1, 0.7]) @ CAMERA)]:
        write_dng(Path(f"{name}.dng"), reflectances() * (matrix @ lamp), matrix)
    options = ("--light-from", "a.dng", "--grey", "2,2,3,3", "--json")
    run = cli("correct", "a.dng", "b.dng", "-o", "out", *options)
    assert [record["temperature"] for record in records(run)] == pytest.approx([3500] * 2, abs=50)
    assert angle(read_photo(Path("out/b.tif")).pixels[3, 3], (1, 1, 1)) < 0.5


def test_a_light_is_not_carried_to_a_camera_without_a_matrix(cli):
    write_dng(Path("a.dng"), reflectances() * WARM)
    options = ("--linear", "--light-from", "a.dng", *GRAY_WORLD)
    run = cli("correct", save("b.png"), "-o", "out", *options)
    assert (run.code, "colour matrix" in run.err) == (2, True)


def test_a_card_is_mirrored_without_its_bin_or_earlier_results(cli):
    for name in ("DCIM/100/a.JPG", "DCIM/101 Été/a.JPG", ".Trashes/b.jpg", "out/old/c.jpg"):
        save(f"card/{name}")
    Path("card/DCIM/100/b.jpg").write_text("broken")
    assert "--recursive" in cli("correct", "card", "-o", "card/out", *GRAY_WORLD).err
    run = cli("correct", "card", "-r", "-o", "card/out", *GRAY_WORLD)
    written = sorted(str(path.relative_to("card/out")) for path in Path("card/out").rglob("*.*"))
    assert written == ["DCIM/100/a.JPG", "DCIM/101 Été/a.JPG", "old/c.jpg"]
    assert "card/DCIM/100/b.jpg: this is no JPEG" in run.err


def test_videos_and_sidecars_in_a_wildcard_are_no_failures_and_take_no_names(cli):
    others = ["a.AAE", "a.MOV", "._a.png"]
    for name in others:
        Path(name).write_text("no photo")
    run = cli("correct", *others, save("a.png"), "-o", "out", *GRAY_WORLD)
    assert (run.code, names("out")) == (0, ["a.png"])
    assert cli("correct", "a.MOV", "-o", "out", *GRAY_WORLD).code == 2


def test_an_interrupted_run_reports_what_it_did_and_can_go_on(cli, monkeypatch):
    command = ("correct", save("x/a.png"), save("y/a.png"), save("y/b.png"), "-o", "out")
    attempt = Batch._attempt

    def interrupted(batch, source, place):
        if source.parent.name == "y":
            raise KeyboardInterrupt
        return attempt(batch, source, place)

    with monkeypatch.context() as patch:
        patch.setattr(Batch, "_attempt", interrupted)
        run = cli(*command, *GRAY_WORLD)
    assert (run.code, "x/a.png -> out/a.png" in run.out) == (130, True)
    assert "--skip-existing" in run.err
    run = cli(*command, "--skip-existing", "--json", *GRAY_WORLD)
    assert [record["input"] for record in records(run)] == ["y/a.png", "y/b.png"]
    assert (run.code, names("out")) == (0, ["a-2.png", "a.png", "b.png"])
    assert "--skip-existing" in cli(*command, *GRAY_WORLD).err


def test_going_on_keeps_the_sidecars_that_are_there(cli):
    for name in "ab":
        write_dng(Path(f"{name}.dng"), reflectances() * WARM)
    Path("a.xmp").write_text("edits")
    command = ("correct", "a.dng", "b.dng", "--sidecar", "xmp", "--skip-existing", *GRAY_WORLD)
    assert [record["sidecar"] for record in records(cli(*command, "--json"))] == ["b.xmp"]
    assert (cli(*command, "-o", "out").code, names("out")) == (0, ["a.tif", "b.tif"])
    assert Path("a.xmp").read_text() == "edits"


def test_mixed_light_says_what_it_found_and_takes_a_temperature(cli):
    command = ("correct", save("a.png"), "-o", "b.png", "--mixed", "--method")
    assert "differ from their mean by up to 10°" in cli(*command, "mine.py:halves").out
    assert "No second light" in cli(*command, "mine.py:flat").out
    assert "changes nothing" in cli(*command, "mine.py:halves", "--light", "1,1,1").err
    (record,) = records(cli(*command, "mine.py:halves", "--temperature", "3000K", "--json"))
    assert record["temperature"] == 3000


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
        ("a.png -o . --skip-existing", "holds the inputs"),
        ("a.png -o out --temperature warm", "as in --temperature"),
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
