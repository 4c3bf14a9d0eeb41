"""Time and memory of every method, the cost of uncertainty, and how `predict` scales."""

import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.harness import Comparison, seconds
from ccbench.data.dataset import open_dataset
from ccbench.estimators.base import Estimate
from ccbench.imaging.image import Image
from ccbench.methods.assembly import uncertainty_of
from ccbench.methods.load import load_method
from ccbench.methods.model_file import read_model
from ccbench.methods.registry import ESTIMATORS, is_installed, shipped_file
from ccbench.pipeline.predict import predict
from ccbench.uncertainty.base import WithUncertainty
from ccbench.uncertainty.mc_dropout import MonteCarloDropout

SIDE = 512


def run(work: Path, data: Path) -> Iterator[Comparison]:
    dataset = open_dataset(data / "gehler-shi")
    thumbnail = dataset.image(dataset.ids[0])
    image = Image.of(cv2.resize(thumbnail.pixels, (SIDE, SIDE)), matrix=thumbnail.matrix)
    yield from against_fc4(image)
    yield from streaming(work, dataset.files[dataset.ids[0]])
    yield from two_cores(work, thumbnail)
    for estimator in filter(is_installed, ESTIMATORS):
        for name in (estimator, *(f"{estimator}+{kind}" for kind in ESTIMATORS[estimator].kinds)):
            duration, megabytes = in_new_process(time_and_memory, name, image)
            yield Comparison(f"`{name}` on a 512 x 512 image", 1000 * duration, "ms")
            yield Comparison(f"`{name}`, memory to load and run it", megabytes, "MB")


@dataclass(frozen=True)
class Answered:
    """An estimator that has done its work already, so that only what wraps it is timed."""

    estimates: list[Estimate]
    side: int = SIDE

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        return self.estimates


def against_fc4(image: Image) -> Iterator[Comparison]:
    """The shipped FC4 works at 64 x 64, so this is an untrained one of the paper's size."""
    from ccbench.estimators.fc4 import FC4, FC4Network

    network = FC4Network(SIDE)
    network.initialise()
    fc4 = FC4(network, np.ones(3))
    plain = seconds(lambda: fc4.estimate([image]), repeats=10)

    def compared(work: str, ours: float, target: str) -> Comparison:
        return Comparison(work, ours, "s", "one plain pass of FC4 at 512 x 512", plain, target)

    dropout = seconds(lambda: MonteCarloDropout(100).estimate(fc4, [image]), repeats=10)
    yield compared("FC4 with 100 MC-dropout passes", dropout, "at most 2.5")
    epistemic = uncertainty_of(read_model(shipped_file("gray-world")), "epistemic")
    added = WithUncertainty(Answered(fc4.estimate([image])), epistemic)
    extra = seconds(lambda: added.estimate([image]))
    yield compared("what calibrated epistemic uncertainty adds to FC4", extra, "at most 0.05")
    method = load_method("chroma-density", "cpu")
    ours = seconds(lambda: method.estimate([image]), repeats=10)
    yield compared("`chroma-density` with its uncertainty, at 512 x 512", ours, "at most 0.1")


def streaming(work: Path, file: Path) -> Iterator[Comparison]:
    few, many = (in_new_process(predict_memory, copies(work, file, n)) for n in (500, 5000))
    work_done = "`predict` on 5,000 images, peak memory"
    yield Comparison(work_done, many, "MB", "on 500 images", few, "the same")


def two_cores(work: Path, thumbnail: Image) -> Iterator[Comparison]:
    pixels = cv2.resize(thumbnail.pixels, (2592, 1728))
    noisy = pixels * np.random.default_rng(0).uniform(0.95, 1, pixels.shape)
    file = work / "full-size.png"
    cv2.imwrite(str(file), (noisy * 16383).astype(np.uint16))
    one, two = (in_new_process(predict_time, copies(work, file, 16), cores) for cores in (1, 2))
    work_done = "`predict` on 16 images of 4.5 megapixels, on two cores"
    yield Comparison(work_done, two, "s", "on one core", one, "at most 0.59")


def copies(work: Path, file: Path, count: int) -> Path:
    images = work / f"copies-{count}" / "images"
    if not images.exists():
        images.mkdir(parents=True)
        first = images / "0.png"
        first.write_bytes(file.read_bytes())
        for number in range(1, count):
            (images / f"{number}.png").hardlink_to(first)
    return images.parent


def in_new_process(job: Callable[..., Any], *args: object) -> Any:
    """In a copy of a process that has imported PyTorch and ccbench, and run nothing."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch", __name__])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(job, *args).result()


def time_and_memory(name: str, image: Image) -> tuple[float, float]:
    before = peak_memory()
    method = load_method(name, "cpu")
    return seconds(lambda: method.estimate([image])), peak_memory() - before


def predict_memory(folder: Path) -> float:
    predict(folder, folder.with_suffix(".csv"), "gray-world+epistemic")
    return peak_memory()


def predict_time(folder: Path, cores: int) -> float:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    method = load_method("gray-world+epistemic")
    start = time.perf_counter()
    predict(folder, folder.with_suffix(".csv"), method)
    return time.perf_counter() - start


def peak_memory() -> float:
    """This process's highest resident memory so far, in MB."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
