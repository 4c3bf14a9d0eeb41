"""`predict` and `study` on a real Dask scheduler with two worker processes, all on loopback."""

import logging
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

import ccbench
from ccbench.board.card import card_beside
from ccbench.errors import UserError
from ccbench.pipeline import cluster
from ccbench.tables.predictions import read_predictions
from tests.methods.scenes import scenes, write_folder

IMAGES, LIGHTS = scenes(100)
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}

MEETING = """
import os, signal, time
from pathlib import Path
HERE = Path(__file__).parent
(HERE / f"loaded-{os.getpid()}-{time.time_ns()}").touch()
calls = 0

def plain(pixels):
    return pixels.mean(axis=(0, 1)), pixels.std()

def meeting(pixels):
    (HERE / f"worked-{os.getpid()}").touch()
    deadline = time.monotonic() + 120
    while len(list(HERE.glob("worked-*"))) < 2 and time.monotonic() < deadline:
        time.sleep(0.05)
    return plain(pixels)

def dying(pixels):
    global calls
    calls += 1
    if calls == 40 and not (HERE / "killed").exists():
        (HERE / "killed").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return plain(pixels)
"""


@pytest.fixture(scope="module")
def address():
    options = {"worker_dashboard_address": "127.0.0.1:0", "memory_limit": 0, **LOOPBACK}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running.scheduler_address


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Named by a relative path, from another folder than the workers' own."""
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MEETING)
    return write_folder(Path("set"), IMAGES, LIGHTS, fold=np.arange(100) % 2)


def assert_same(one, other):
    assert list(one.ids) == list(other.ids)
    assert one.lights == pytest.approx(other.lights, abs=1e-4)
    assert one.uncertainty == pytest.approx(other.uncertainty, abs=0.01)


def test_both_workers_take_part_and_load_the_method_once(address):
    spread = ccbench.predict("set", method="mine.py:meeting", scheduler=address)
    assert len(list(Path().glob("worked-*"))) == 2
    assert len(list(Path().glob("loaded-*"))) == 3
    assert_same(spread, ccbench.predict("set", method="mine.py:plain"))


def test_a_killed_worker_loses_nothing(address):
    spread = ccbench.predict("set", method="mine.py:dying", scheduler=address)
    assert Path("killed").exists()
    assert_same(spread, ccbench.predict("set", method="mine.py:plain"))


@pytest.mark.parametrize("method", ["chroma-density", "gray-world+epistemic"])
def test_the_file_and_its_card_are_those_of_one_process(cli, address, method):
    here, there = Path("here/lights.csv"), Path("there/lights.csv")
    assert cli("predict", "set", "-o", here, "--method", method).code == 0
    assert cli("predict", "set", "-o", there, "--method", method, "--scheduler", address).code == 0
    assert_same(read_predictions(there), read_predictions(here))
    assert card_beside(there) == card_beside(here)


def test_light_maps_from_a_function_come_back_whole(address):
    for name, scheduler in (("here.npz", None), ("there.npz", address)):
        ccbench.predict("set", name, lambda pixels: pixels + 0.1, mixed=True, scheduler=scheduler)
    with np.load("here.npz") as here, np.load("there.npz") as there:
        assert len(here.files) == 100
        assert all(np.array_equal(here[id_], there[id_]) for id_ in here.files)


def test_an_edited_neighbour_is_read_anew(address):
    Path("uses.py").write_text("def light(pixels):\n    import beside\n    return beside.LIGHT\n")
    for light in ((0, 1, 0), (0.6, 0, 0.8)):
        Path("beside.py").write_text(f"LIGHT = {light}")
        spread = ccbench.predict("set", method="uses.py:light", scheduler=address)
        assert spread.lights == pytest.approx(np.tile(light, (100, 1)))


def test_a_studys_folds_train_on_the_workers_to_the_same_predictions(cli, address):
    write_folder(Path("few"), IMAGES[:20], LIGHTS[:20], fold=np.arange(20) % 2)
    study = ("study", "cascade-accuracy", "few", "--steps", 2, "--size", 48, "--device", "cpu")
    here, there = cli(*study, "-o", "here"), cli(*study, "-o", "there", "--scheduler", address)
    assert (here.code, there.code) == (0, 0)
    assert (here.err.count("training on"), there.err.count("training on")) == (4, 0)
    files = sorted(Path("here/runs").glob("*/*.csv"))
    assert len(files) > 4
    for file in files:
        ours, theirs = map(read_predictions, (file, Path("there", *file.parts[1:])))
        assert_same(theirs, ours)
    assert "What the second stage changes" in there.out


def test_a_bad_image_is_named_and_the_earlier_file_is_kept(cli, address):
    Path("set/images/077.png").write_bytes(b"no picture")
    Path("a.csv").write_text("earlier")
    run = cli("predict", "set", "-o", "a.csv", "--method", "gray-world", "--scheduler", address)
    assert (run.code, "077.png" in run.err, Path("a.csv").read_text()) == (2, True, "earlier")


def test_a_workers_warning_comes_back_once(address, caplog):
    def warning(pixels):
        logging.getLogger("ccbench.mine").warning("Mind the gap.")
        return 1, 1, 1

    ccbench.predict("set", method=warning, scheduler=address)
    assert caplog.text.count("Mind the gap.") == 1


def test_a_worker_that_lacks_something_says_what(address, monkeypatch):
    with cluster.connected(address) as running:
        with pytest.raises(UserError, match=r"no folder .*unshared"):
            list(running.map(abs, [1], [Path("unshared")]))
        with monkeypatch.context() as patch, pytest.raises(UserError, match=r"Install 9\.9"):
            patch.setattr(cluster, "__version__", "9.9")
            list(running.map(abs, [1], []))
    Path("local_only.py").write_text("def light(pixels):\n    return 1, 1, 1\n")
    monkeypatch.syspath_prepend(Path.cwd())
    from local_only import light

    with pytest.raises(UserError, match=r"Name it as file\.py:name"):
        ccbench.predict("set", method=light, scheduler=address)


def test_an_empty_cluster_is_waited_for_until_its_scheduler_stops(monkeypatch, caplog):
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as empty,
        cluster.connected(empty.scheduler_address) as running,
    ):
        monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.05)
        stop_when_told = [lambda record: empty.close() or True]
        monkeypatch.setattr(cluster.log, "filters", stop_when_told)
        with pytest.raises(UserError, match="stopped or dropped the work"):
            list(running.map(abs, [1], []))
    assert "has no workers" in caplog.text


@pytest.mark.parametrize("command", [("predict", "set"), ("study", "estimators", "set")])
def test_a_scheduler_that_cannot_be_used_is_a_clear_error(cli, command, monkeypatch):
    def refusal(address):
        run = cli(*command, "-o", "out.csv", "--scheduler", address)
        assert (run.code, Path("out.csv").exists()) == (2, False)
        return run.err

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert f"No Dask scheduler answers at {address}" in refusal(address)
        assert "No Dask scheduler answers" in refusal(f"http://{address}")
        assert "Give HOST:PORT" in refusal("")
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert ".[dask]" in refusal(address)
