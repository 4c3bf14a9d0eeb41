"""Scoring, beside what pandas needs merely to read the same files."""

import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import ccbench
from benchmarks.harness import Comparison, peak_megabytes, seconds
from ccbench.data.dataset import open_dataset
from ccbench.scoring.bootstrap import replicates
from ccbench.scoring.errors import Errors
from ccbench.scoring.measures import MEASURES
from ccbench.scoring.ranking import standings
from ccbench.scoring.tracks import errors_of
from ccbench.tables.truth import read_truth

COMMAND = (sys.executable, "-m", "ccbench")


def run(work: Path, data: Path) -> Iterator[Comparison]:
    files = write_files(work, 100_000)
    yield Comparison(
        "score 100,000 shuffled rows with uncertainty, checked, without intervals",
        seconds(lambda: ccbench.score(*files)),
        reference="pandas.read_csv of both files",
        theirs=seconds(lambda: [pd.read_csv(file) for file in files]),
        target="at most 6",
    )
    million = write_files(work, 1_000_000)
    yield Comparison(
        "the same on a million rows",
        seconds(lambda: ccbench.score(*million), repeats=1),
        reference="pandas.read_csv of both files",
        theirs=seconds(lambda: [pd.read_csv(file) for file in million], repeats=1),
    )
    yield Comparison(
        "`ccbench score --no-intervals` on a million rows, peak memory",
        peak_megabytes([*COMMAND, "score", *million, "--no-intervals"]),
        unit="MB",
        target="1,000 MB",
    )
    real = data / "gehler-shi/gt.csv", data / "third-party-predictions/gehler-shi/fc4.csv"
    yield Comparison(
        "`ccbench score` on Gehler-Shi from cold, with intervals",
        seconds(lambda: quietly(*COMMAND, "score", *real)),
        reference="importing pandas",
        theirs=seconds(lambda: quietly(sys.executable, "-c", "import pandas")),
    )
    yield from resampling(work)
    yield pixel_wise(work, data / "mimo/lab")
    home = {"CCBENCH_HOME": str(work / "home"), "CCBENCH_DATABASE_URL": ""}
    quietly(*COMMAND, "benchmark", "add", "mine", real[0], "--open", **home)
    quietly(*COMMAND, "submit", "mine", real[1], "--team", "t", "--method", "m", **home)
    yield Comparison(
        "imports of torch or gradio by `--help`, `score` and `board`",
        sum(
            heavy_imports(line, home) for line in (["--help"], ["score", *real], ["board", "mine"])
        ),
        unit="modules",
        target="0",
    )


def resampling(work: Path) -> Iterator[Comparison]:
    truth, predictions = write_files(work, 10_000)
    errors = errors_of(read_truth(truth), predictions)
    yield Comparison(
        "1,000 replicates of all 21 measures on 10,000 images",
        seconds(lambda: replicates(errors, np.arange(len(errors))), repeats=3),
        reference="NumPy and SciPy on each resample",
        theirs=10 * seconds(lambda: plain_bootstrap(errors, 100), repeats=2),
    )
    random = np.random.default_rng(0)
    means = random.uniform(1, 5, 1000)
    resampled = list((means[:, None] + random.normal(0, 0.02, (1000, 1000))).astype(np.float32))
    yield Comparison(
        "ranks, rank ranges and ties of 1,000 entries",
        seconds(lambda: standings(MEASURES["recovery.mean"], means.tolist(), resampled)),
        reference="scipy.stats.rankdata and quantiles",
        theirs=seconds(lambda: np.quantile(stats.rankdata(resampled, axis=0), (0.025, 0.975), 1)),
    )


def pixel_wise(work: Path, folder: Path) -> Comparison:
    truth, file = open_dataset(folder).truth, work / "maps.npz"
    maps = {image: truth.maps(image) for image in truth.ids[:20]}
    truth = replace(truth.take(np.arange(20)), maps=maps.get)
    np.savez(file, **{image: lights[::-1] + np.float32(9) for image, lights in maps.items()})

    def plainly() -> None:
        for image, guess in np.load(file).items():
            valid = maps[image].any(axis=-1)
            true, guess = maps[image][valid].astype(float), guess[valid].astype(float)
            for a, b in ((true, guess), (true / guess, np.ones(3))):
                np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)).mean()

    return Comparison(
        "score 20 of MIMO's light maps, checked",
        seconds(lambda: ccbench.score(truth, file), repeats=3),
        reference="both errors in plain NumPy, unchecked",
        theirs=seconds(plainly, repeats=3),
    )


def plain_bootstrap(errors: Errors, count: int) -> None:
    """The same work done plainly, but for the averaging of ties."""
    random, steps = np.random.default_rng(0), np.arange(1, len(errors) + 1)
    for _ in range(count):
        sample = errors.take(random.integers(len(errors), size=len(errors)))
        for values in map(np.sort, sample.kinds.values()):
            np.quantile(values, (0.25, 0.5, 0.75, 0.95, 0.99))
            [part.mean() for part in np.array_split(values, 4)]
        u, e = sample.uncertainty, sample.recovery
        stats.pearsonr(u, e), stats.spearmanr(u, e), np.abs(u - e).mean()
        ordered = e[np.argsort(u)]
        [(np.cumsum(values) / steps).mean() for values in (ordered, np.sort(e))]
        bins = np.array([np.quantile(b, (0.05, 0.5, 0.95)) for b in np.array_split(ordered, 10)])
        [stats.spearmanr(trend, range(10)) for trend in (bins[:, 1], bins[:, 2] - bins[:, 0])]


def write_files(work: Path, rows: int) -> tuple[Path, Path]:
    random = np.random.default_rng(rows)
    lights = random.uniform(0.2, 0.6, (rows, 3))
    spread = random.uniform(0.005, 0.05, (rows, 1))
    guesses = np.hstack([lights * np.exp(spread * random.normal(size=(rows, 3))), 60 * spread])
    truth, predictions = work / f"truth-{rows}.csv", work / f"predictions-{rows}.csv"
    for path, header, values, order in (
        (truth, "image,r,g,b", lights, np.arange(rows)),
        (predictions, "image,r,g,b,uncertainty", guesses, random.permutation(rows)),
    ):
        line = "IMG_%07d" + ",%.8f" * values.shape[1]
        np.savetxt(path, np.column_stack([order, values[order]]), line, header=header, comments="")
    return truth, predictions


def quietly(*command: object, **variables: str) -> str:
    """Run a command, and return its standard error."""
    line, environment = list(map(str, command)), os.environ | variables
    return subprocess.run(line, env=environment, check=True, capture_output=True, text=True).stderr


def heavy_imports(arguments: list[object], home: dict[str, str]) -> int:
    log = quietly(sys.executable, "-X", "importtime", "-m", "ccbench", *arguments, **home)
    return sum(line.split("|")[-1].strip() in ("torch", "gradio") for line in log.splitlines())
