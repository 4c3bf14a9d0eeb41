"""The pixel-wise track from a folder to a rank, on open and held-out boards."""

import json
import shutil

import cv2
import numpy as np
import pytest

import ccbench
from ccbench.color.angles import angle
from ccbench.tables.maps import write_maps

COUNT = 64


@pytest.fixture
def scenes(tmp_path):
    folder, random = tmp_path / "scenes", np.random.default_rng(0)
    share = np.linspace(0, 1, 12)[None, :, None] * np.ones((8, 1, 1))
    maps = {}
    for name in ("images", "maps"):
        (folder / name).mkdir(parents=True)
    for image in map(str, range(COUNT)):
        left, right = random.uniform(0.3, 1, (2, 3))
        maps[image] = share * left + (1 - share) * right
        np.save(folder / f"maps/{image}.npy", maps[image])
        cv2.imwrite(folder / f"images/{image}.png", np.uint16(maps[image][..., ::-1] * 50_000))
    with (tmp_path / "halved.npz").open("wb") as out:
        write_maps(out, ((i, cv2.resize(m, (6, 4)), m[..., 0]) for i, m in maps.items()))
    return folder


@pytest.mark.parametrize("kind", [["--open"], []], ids=["open", "held out"])
def test_maps_and_global_methods_are_ranked_together(cli, scenes, kind):
    files = {name: scenes.parent / name for name in ("halved.npz", "gray.csv", "gray.npz")}
    for name, options in (("gray.csv", []), ("gray.npz", ["--mixed"])):
        assert (
            cli("predict", scenes, "-o", files[name], "--method", "gray-world", *options).code == 0
        )
    assert cli("benchmark", "add", "mixed", scenes, *kind).code == 0
    for name, file in files.items():
        assert cli("submit", "mixed", file, "--team", "t", "--method", name).code == 0

    board = {e["method"]: e for e in json.loads(cli("board", "mixed", "--format", "json").out)}
    means = {name: entry["recovery"]["mean"] for name, entry in board.items()}

    assert board["halved.npz"]["rank"] == 1
    assert board["halved.npz"]["n"] == (COUNT if kind else COUNT / 2)
    assert board["halved.npz"]["uncertainty"]["aurc"] > 0
    assert (
        10 * means["halved.npz"] < means["gray.csv"] == pytest.approx(means["gray.npz"], abs=1e-4)
    )
    if kind:
        offline = json.loads(cli("score", scenes, files["halved.npz"], "--json").out)
        assert offline["recovery"] == board["halved.npz"]["recovery"]
    else:
        assert cli("benchmark", "close", "mixed").code == 0
        assert json.loads(cli("board", "mixed", "--format", "json").out)[0]["rank"] == 1


def test_a_refused_archive_stores_nothing(cli, scenes):
    maps = dict(np.load(scenes.parent / "halved.npz")) | {"7": np.full((8, 12, 3), np.nan)}
    np.savez(scenes.parent / "bad.npz", **maps)
    cli("benchmark", "add", "mixed", scenes)
    run = cli("submit", "mixed", scenes.parent / "bad.npz", "--team", "t", "--method", "m")
    assert (run.code, "'7.npy': the value at row 0" in run.err) == (2, True)
    assert json.loads(cli("board", "mixed", "--format", "json").out) == []


def test_a_team_learns_from_the_maps_in_the_download_and_gets_no_others(cli, scenes, tmp_path):
    rows = (f"{image},{'train' if image < 4 else 'test'}" for image in range(COUNT))
    (scenes / "gt.csv").write_text("\n".join(["image,split", *rows]))
    cli("benchmark", "add", "mixed", scenes)
    archive = cli("benchmark", "download", "mixed", "images", "-o", tmp_path).out.strip()
    assert (
        "Unpack it" in cli("predict", archive, "-o", tmp_path / "p.csv", "--method=gray-world").err
    )
    shutil.unpack_archive(archive, team := tmp_path / "team")
    assert sorted(path.stem for path in (team / "maps").iterdir()) == list("0123")
    given = []

    class MeanMap:
        def fit(self, images, lights, maps):
            given.append(maps)
            self.map = np.mean(maps, axis=0)

        def __call__(self, pixels):
            return self.map

    ccbench.predict(team, tmp_path / "ours.npz", MeanMap, mixed=True, fit=True)
    assert angle(given[0][3], np.load(scenes / "maps/3.npy")).max() < 1e-3
    checked = cli("submit", "mixed", tmp_path / "ours.npz", "--check")
    assert ("60 images" in checked.out, checked.err) == (True, "")
    ccbench.evaluate(MeanMap, scenes, tmp_path / "results")
    assert np.allclose(given[1], given[0])
