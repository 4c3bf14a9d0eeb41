"""The pixel-wise studies, on a few made rooms and barely trained networks."""

import csv

import pytest

import ccbench
from ccbench.studies.run import run_studies
from tests.training.mixed.rooms import write_rooms


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    place = tmp_path_factory.mktemp("data") / "rooms"
    return write_rooms(place, count=8, split=lambda row: "train" if row < 4 else "test")


@pytest.fixture(scope="module")
def out(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("studies")
    list(run_studies("all", folder, out, steps=3, width=2, depth=2, size=16, runs=2))
    return out


def rows(path, key):
    with path.open(encoding="utf-8") as file:
        return {row[key]: row for row in csv.DictReader(file) if row.get("Source") != "paper"}


def test_table_2_averages_the_runs_and_says_that_it_is_not_from_lsmi(out, folder, tmp_path):
    table = rows(out / "pixel-wise/error.csv", "Method")
    runs = [ccbench.score(folder, f)["recovery"]["mean"] for f in out.glob("runs/**/pwcc-v2.npz")]
    assert len(set(runs)) == 2
    assert float(table["pwcc-v2"]["Mean"]) == round(sum(runs) / 2, 2)
    ccbench.predict(folder, tmp_path / "gray.csv", "gray-world")
    gray = ccbench.score(folder, tmp_path / "gray.csv")["recovery"]["mean"]
    assert float(table["gray-world"]["Mean"]) == round(gray, 2)
    assert "not from LSMI" in (out / "pixel-wise.md").read_text(encoding="utf-8")
    assert rows(out / "pixel-wise/gain.csv", "Method")["pwcc-v2"]["Paper %"] == "13.4"
    assert (out / "pixel-wise/images.png").stat().st_size > 10_000


def test_the_ablation_runs_from_the_u_net_to_v2(out):
    table = rows(out / "pixel-wise/error.csv", "Method")
    first, *_, last = rows(out / "techniques/error.csv", "Techniques").values()
    assert [first["Mean"], last["Mean"]] == [table[n]["Mean"] for n in ("lsmi-unet", "pwcc-v2")]
    assert len(list(out.glob("runs/*"))) == 5


def test_smoothing_moves_large_weights_and_not_small_ones(out):
    bins = rows(out / "label-smoothing/histogram.csv", "Weight").values()
    assert sum(float(row["Smoothed %"]) for row in bins) == pytest.approx(100, abs=0.2)
    moves = [abs(float(row["Smoothed %"]) - float(row["Raw %"])) for row in bins]
    assert max(moves[:3]) < max(moves[-3:])
