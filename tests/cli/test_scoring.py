import json
import subprocess
import sys

import pytest


@pytest.fixture
def files(real_data):
    return real_data / "gehler-shi", real_data / "third-party-predictions/gehler-shi/fc4.csv"


def test_json(cli, files):
    report = json.loads(cli("score", *files, "--json").out)
    low, high = report["intervals"]["recovery"]["mean"]
    assert (report["n"], report["uncertainty"]) == (568, None)
    assert low < report["recovery"]["mean"] == pytest.approx(1.65, abs=0.005)
    assert report["recovery"]["mean"] < high


def test_table(cli, files):
    lines = [line.split() for line in cli("score", *files, "--no-intervals").out.splitlines()]
    assert ["Mean", "1.65"] in [line[:2] for line in lines]
    assert ["Canon1D", "86"] in [line[:2] for line in lines]


def test_a_file_for_another_split_exits_2_with_counts_and_examples(cli, real_data):
    folder = real_data / "as-published/cube-challenge"
    run = cli("score", folder / "truth/general.csv", folder / "other-split/general.csv")
    assert (run.code, run.out) == (2, "")
    assert "562 surplus ids ('0001'" in run.err
    assert "2,428 missing ids ('01_7749'" in run.err


@pytest.mark.parametrize("command", ["--help", "score", "board"])
def test_light_commands_import_neither_torch_nor_gradio(command, cli, files):
    arguments = {"--help": [], "score": files, "board": ["mine"]}[command]
    if command == "board":
        assert cli("benchmark", "add", "mine", files[0] / "gt.csv", "--open").code == 0
        assert cli("submit", "mine", files[1], "--team", "t", "--method", "m").code == 0
    line = [sys.executable, "-X", "importtime", "-m", "ccbench", command, *arguments]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "gradio"}
