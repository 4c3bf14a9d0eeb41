"""Each network on a GPU beside the CPU: images a second, and how far their answers differ.

It needs no data: the images are rendered.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Comparison, seconds
from ccbench.color.angles import angle
from ccbench.data.rendering.shots import shoot
from ccbench.data.rendering.spectra import camera_matrix
from ccbench.estimators.base import Estimate
from ccbench.estimators.batches import batches
from ccbench.imaging.image import Image
from ccbench.methods.device import check_device
from ccbench.methods.load import load_method
from ccbench.methods.method import Method
from ccbench.methods.registry import ESTIMATORS

IMAGES, HEIGHT = 256, 128


def run(work: Path, data: Path) -> Iterator[Comparison]:
    check_device("cuda")
    shots = (shoot("gpu", str(number), HEIGHT) for number in range(IMAGES))
    images = [Image.of(shot.counts, matrix=camera_matrix()) for shot in shots]
    for name in (name for name, entry in ESTIMATORS.items() if entry.network):
        jobs = [partial(estimates, load_method(name, device), images) for device in ("cuda", "cpu")]
        pairs = zip(*(job() for job in jobs), strict=True)
        gap = max(float(np.max(angle(gpu.light, cpu.light))) for gpu, cpu in pairs)
        yield Comparison(f"`{name}`, farthest from the CPU", gap, "degrees", target="under 0.05")
        gpu, cpu = (len(images) / seconds(job, repeats=3) for job in jobs)
        yield Comparison(f"`{name}` on the GPU", gpu, "images a second", "on the CPU", cpu)


def estimates(method: Method, images: list[Image]) -> list[Estimate]:
    """In the batches that `predict` makes. Each answer is copied back, so the GPU has finished."""
    return [estimate for batch in batches(images) for estimate in method.estimate(batch)]
