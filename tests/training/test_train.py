import json
import os
import socket
import subprocess
import sys
import time

import numpy as np
import pytest

from ccbench import UserError, train
from ccbench.data.dataset import open_dataset
from ccbench.methods.load import load_method
from ccbench.methods.model_file import read_model
from ccbench.training import fitting, networks

QUICK = ("--size", 48, "--batch-size", 4)
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


def weights(path):
    arrays = read_model(path).state.arrays
    return np.concatenate([arrays[name].ravel() for name in sorted(arrays)])


def test_a_trained_model_runs_with_every_kind_and_reports_its_error(cli, scenes, tmp_path):
    model = tmp_path / "mine.safetensors"
    run = cli("train", "conv-mean", scenes, "-o", model, "--steps", 20, *QUICK)
    assert run.code == 0
    assert "on 9 held-out images" in run.out and "step 20 of 20" in run.err
    assert [file.name for file in tmp_path.iterdir()] == [model.name]
    stored = read_model(model)
    assert (stored.domain, stored.training[0].name) == ("raw", "scenes")
    assert str(tmp_path) not in stored.notes["command"]
    image = open_dataset(scenes).image("scenes0")
    for kind in ("aleatoric", "epistemic", "dual-shot"):
        (estimate,) = load_method(f"{model}+{kind}").estimate([image])
        assert estimate.uncertainty > 0 and estimate.radius90 > 0


def test_going_on_from_a_model_reports_the_error_before_and_after(
    cli, scenes, make_dataset, tmp_path
):
    start, other = tmp_path / "start", make_dataset("other", seed=4)
    cli("train", "conv-mean", scenes, "-o", start, "--steps", 1, "--holdout", 0, *QUICK)
    options = ("--from", start, "--steps", 60, "--learning-rate", 0.01, "--batch-size", 8, "--json")
    run = cli("train", "conv-mean-ss+single-shot", other, "-o", tmp_path / "next", *options)
    report = json.loads(run.out)
    assert report["held_out"]["mean"] < 0.6 * report["held_out_before"]["mean"]
    assert [each.name for each in read_model(tmp_path / "next").training] == ["scenes", "other"]


def test_calibration_rows_are_whole_scenes_that_were_not_fitted_on(
    make_dataset, tmp_path, monkeypatch
):
    folder = make_dataset(
        "grouped", group=lambda row: row // 3, split=lambda row: "train" if row < 30 else "test"
    )
    jobs, calibrated_on = [], []
    recipe, calibrate = networks.fit_network, fitting.fit_uncertainty
    monkeypatch.setattr(networks, "fit_network", lambda job: jobs.append(job) or recipe(job))
    monkeypatch.setattr(
        fitting,
        "fit_uncertainty",
        lambda *given: calibrated_on.append(given[2]) or calibrate(*given),
    )
    train("conv-mean+epistemic", folder, tmp_path / "model", steps=1, size=48)
    (job,), (evidence,) = jobs, calibrated_on
    assert not set(job.examples.groups) & set(job.held_out.groups)
    assert sorted([*job.examples.rows, *job.held_out.rows]) == list(range(30))
    np.testing.assert_array_equal(evidence.held_out[0].truth, job.held_out.lights)


def test_a_notice_about_the_data_is_given_once(cli, make_dataset, tmp_path):
    folder = make_dataset("data", count=9, matrices=True, camera=lambda row: "ABC"[row % 3])
    run = cli("train", "quasi-unsupervised+epistemic", folder, "-o", tmp_path / "model")
    assert (run.code, run.err.count("has no matrix")) == (0, 1)


@pytest.mark.parametrize(
    ("options", "weight"), [({}, 1), ({"paper": True}, 2.55), ({"correlation_weight": 0}, 0)]
)
def test_only_paper_brings_the_papers_correlation_weight(
    scenes, tmp_path, monkeypatch, options, weight
):
    used, loss = set(), networks.single_shot_loss
    monkeypatch.setattr(networks, "single_shot_loss", lambda *a: used.add(a[3]) or loss(*a))
    brief = {"steps": 1, "size": 48, "runs": 1, "holdout": 0}
    train("conv-mean-ss", scenes, tmp_path / "model", **brief, **options)
    assert [each.correlation for each in used] == [weight]


def test_a_cascade_trains_both_stages(scenes, tmp_path):
    train("cascade-budget", scenes, tmp_path / "model", steps=2, size=48, batch_size=4)
    (estimate,) = load_method(tmp_path / "model").estimate([open_dataset(scenes).image("scenes0")])
    assert estimate.uncertainty > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cheng", "--steps", 5], "no use for --steps"),
        (["cheng+mc-dropout"], "dropout layer"),
        (["fc5"], "Did you mean fc4"),
        (["fc4", "--steps", 5, "--epochs", 5], "conflict"),
        (["fc4", "--steps", 0], "--steps is 0"),
        (["fc4", "--size", 20], "at least 48"),
        (["fc4", "--learning-rate", "nan"], "--learning-rate is nan"),
        (["fc4+epistemic", "--holdout", 0], "--holdout above 0"),
        (["fc4", "--from", "absent.safetensors"], "no such model file"),
        (["quasi-unsupervised", "--from-scratch"], "ordinary photos"),
    ],
)
def test_mistakes_are_named(cli, scenes, tmp_path, arguments, cause):
    run = cli("train", arguments[0], scenes, "-o", tmp_path / "model", *arguments[1:])
    assert run.code == 2 and cause in run.err
    assert not list(tmp_path.iterdir())


def test_bad_data_is_refused_and_no_other_file_is_overwritten(make_dataset, tmp_path):
    folder, model = make_dataset("few", count=6), tmp_path / "model"
    labels = (folder / "gt.csv").read_bytes()
    with pytest.raises(UserError, match="exists and is no model"):
        train("lms-committee", folder, folder / "gt.csv")
    assert (folder / "gt.csv").read_bytes() == labels
    with pytest.raises(UserError, match="1 scene"):
        train("lms-committee", make_dataset("one", group=lambda row: "same"), model)
    (folder / "images" / "few3.png").write_bytes(b"not an image")
    with pytest.raises(UserError, match=r"few3\.png"):
        train("lms-committee", folder, model)
    (folder / "gt.csv").unlink()
    with pytest.raises(UserError, match="no labels"):
        train("lms-committee", folder, model)


def test_a_killed_command_resumes_to_the_same_model(cli, scenes, tmp_path):
    arguments = ["train", "conv-mean", scenes, "--steps", 150, "--holdout", 0, *QUICK, "-o"]
    script = (
        "from ccbench.training import loop; loop.CHECKPOINT_SECONDS = 0\n"
        "from ccbench.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, *map(str, arguments), str(tmp_path / "killed")]
    with subprocess.Popen(command, env=ONE_THREAD) as process:
        while process.poll() is None and not any(tmp_path.glob("*/*/*.safetensors")):
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "killed").exists()
    assert "resuming at step" in cli(*arguments, tmp_path / "killed", "--device", "cpu").err
    cli(*arguments, tmp_path / "whole", "--device", "cpu")
    np.testing.assert_array_equal(weights(tmp_path / "killed"), weights(tmp_path / "whole"))


def test_two_processes_under_torchrun_match_one(cli, scenes, tmp_path):
    arguments = ["train", "conv-mean+epistemic", scenes, "--steps", 12, *QUICK, "--device", "cpu"]
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [sys.executable, *launcher, f"--master-port={port}", "-m", "ccbench", *arguments]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    done = subprocess.run(
        [*map(str, command), "-o", str(tmp_path / "two")],
        env=ONE_THREAD | loopback,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Wrote") == 1
    cli(*arguments, "-o", tmp_path / "one")
    np.testing.assert_allclose(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=2e-3)
