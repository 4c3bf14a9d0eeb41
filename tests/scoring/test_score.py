import json

import numpy as np
import pandas as pd
import pytest

import ccbench
from ccbench.board.benchmarks import SUBMISSIONS

CHALLENGE = {
    "worst_mean_repr_ang_error": ("reproduction", "worst25"),
    "mean_repr_ang_error": ("reproduction", "mean"),
    "two_illuminant_error": ("two_lights", "mean"),
}


def test_every_independently_computed_value(real_data):
    cases = json.loads((real_data / "expected-scores.json").read_text())
    challenge_figures = set()
    for path, expected in cases.items():
        found = ccbench.score(real_data / expected.pop("truth"), real_data / path)
        for name, value in expected.pop("challenge_script", {}).items():
            group, summary = CHALLENGE[name]
            assert found[group][summary] == pytest.approx(value, abs=1e-6), path
            challenge_figures.add(name)
        for key, value in expected.items():
            assert found[key] == pytest.approx(value, abs=1e-6), (path, key)
    assert challenge_figures == set(CHALLENGE)


def test_paths_folders_and_data_frames_agree(real_data):
    folder = real_data / "gehler-shi"
    path = real_data / "third-party-predictions/gehler-shi/lms-committee+tied-uncertainty.csv"
    expected = ccbench.score(folder / "gt.csv", path, intervals=True)
    shuffled = pd.read_csv(path).sample(frac=1, random_state=0)
    assert ccbench.score(str(folder), str(path), intervals=True) == expected
    assert ccbench.score(pd.read_csv(folder / "gt.csv"), shuffled, intervals=True) == expected


def test_cameras_get_a_geometric_mean_and_negative_channels_a_notice(real_data, caplog):
    found = ccbench.score(
        real_data / "nus-8/gt.csv", real_data / "third-party-predictions/nus-8/apap-pca.csv"
    )
    medians = [camera["recovery"]["median"] for camera in found["slices"]["camera"].values()]
    mean = found["camera_geometric_mean"]["recovery"]["median"]
    assert (len(medians), mean) == (8, pytest.approx(np.prod(medians) ** (1 / 8)))
    assert "a channel is negative" in caplog.text


def test_two_lights_are_paired_the_better_way():
    truth = pd.DataFrame(
        [["a", 2, 1, 1, 1, 1, 2]], columns=["image", "r1", "g1", "b1", "r2", "g2", "b2"]
    )
    swapped = truth.set_axis(["image", "r2", "g2", "b2", "r1", "g1", "b1"], axis=1)
    found = ccbench.score(truth, swapped)
    assert (found["two_lights"]["mean"], found["recovery"]["mean"]) == (0, 0)


def test_each_figure_lies_within_its_interval(real_data):
    """This entry's usability is 1, which no 97.5th percentile of its resamples reaches."""
    entry = SUBMISSIONS / "gehler-shi/corrected-moments+dual-shot.csv"
    found = ccbench.score(real_data / "gehler-shi", entry, intervals=True)
    for group, intervals in found["intervals"].items():
        assert all(low <= found[group][name] <= high for name, (low, high) in intervals.items())
