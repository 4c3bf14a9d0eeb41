"""A board at ten times the usual size, beside the usual size: nothing may grow faster than it."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Comparison, peak_megabytes, seconds
from benchmarks.reliability.challenge import NAME, challenge
from benchmarks.reliability.filling import fill
from benchmarks.scoring import quietly
from ccbench.data.writing import png_of
from ccbench.tables.predictions import write_predictions

GROWTH = "at most 10"


def run(work: Path, data: Path) -> Iterator[Comparison]:
    yield from entries(work)
    few, many = (added(work, images) for images in (1_000, 10_000))
    yield Comparison("`benchmark add`, 10,000 small images", many, "s", "1,000", few, GROWTH)
    few, many = (maps_megabytes(work, maps) for maps in (30, 300))
    yield Comparison("`score`, 300 light maps, peak memory", many, "MB", "30", few, "flat")


def entries(work: Path) -> Iterator[Comparison]:
    """Each command from cold, on a held-out board of 2,000 images."""
    figures = []
    with challenge(2_000, quota=1) as cup:
        backup = command(cup.home, "backup", work / "backup.zip")
        for more in (100, 900):
            fill(cup, more)
            submit = command(cup.home, "submit", NAME, cup.file(), "--team=t", "--method=m")
            figures.append(
                [timed(line) for line in (command(cup.home, "board", NAME), submit, backup)]
                + [peak_megabytes(backup)]
            )
    rows = (("`board`", "s"), ("`submit`", "s"), ("`backup`", "s"), ("`backup`, peak memory", "MB"))
    for (what, unit), few, many in zip(rows, *figures, strict=True):
        target = GROWTH if unit == "s" else "flat"
        yield Comparison(f"{what}, 1,000 entries", many, unit, "100", few, target)


def added(work: Path, images: int) -> float:
    folder, random = work / f"set-{images}", np.random.default_rng(0)
    (folder / "images").mkdir(parents=True)
    ids, png = [f"IMG_{row}" for row in range(images)], png_of(random.random((8, 8, 3)))
    for image in ids:
        (folder / f"images/{image}.png").write_bytes(png)
    (folder / "gt.csv").write_text(write_predictions(ids, random.uniform(0.3, 1, (images, 3))))
    return timed(command(work / f"home-{images}", "benchmark", "add", NAME, folder))


def maps_megabytes(work: Path, count: int) -> float:
    folder, first = work / f"maps-{count}/maps", work / "map.npy"
    folder.mkdir(parents=True)
    lights = np.random.default_rng(0).uniform(0.3, 1, (256, 256, 3)).astype(np.float32)
    np.save(first, lights)
    for row in range(count):
        os.link(first, folder / f"{row}.npy")
    np.savez(work / "maps.npz", **{str(row): lights[::2, ::2] for row in range(count)})
    return peak_megabytes(command(work, "score", folder.parent, work / "maps.npz"))


def command(home: Path, *words: object) -> list[object]:
    variables = (f"CCBENCH_HOME={home}", "CCBENCH_DATABASE_URL=")
    return ["env", *variables, sys.executable, "-m", "ccbench", *words]


def timed(line: list[object]) -> float:
    return seconds(lambda: quietly(*line), repeats=1)
