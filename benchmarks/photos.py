"""Correcting photos: arrays beside OpenCV, files beside their bare decoding and encoding.

OpenCV's learned balance is in `opencv-contrib-python-headless`, which cannot share an environment
with the plain build. It is installed into a scratch one, unless $OPENCV_CONTRIB_PYTHON names an
interpreter that has it.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import rawpy
import tifffile

import ccbench
from benchmarks.harness import Comparison, peak_megabytes, seconds
from ccbench.color.arrays import Array
from ccbench.color.transfer import srgb_to_linear
from ccbench.imaging.decode import read_pixels
from ccbench.pipeline.controls import Controls
from ccbench.pipeline.proof import open_proof

COMMAND = [sys.executable, "-m", "ccbench", "correct"]
PEER = """
import sys, timeit, cv2, numpy as np
image = np.load(sys.argv[1])
balancer = cv2.xphoto.createLearningBasedWB()
if image.dtype == np.uint16:
    balancer.setRangeMaxVal(65535)
    balancer.setHistBinNum(256)
print(min(timeit.repeat(lambda: balancer.balanceWhite(image), number=1, repeat=5)))
"""
BARE = "import sys, torch, cv2; cv2.imwrite(sys.argv[2], cv2.imread(sys.argv[1]))"
BATCH = """
import os, sys, time
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[3])])
from pathlib import Path
import ccbench
from ccbench.pipeline.batch import Batch
from ccbench.pipeline.inputs import find_photos
photos = find_photos([Path(sys.argv[1])])
ccbench.estimate(photos[0])
start = time.perf_counter()
assert all(outcome.record for outcome in Batch().into_folder(photos, Path(sys.argv[2])))
print(time.perf_counter() - start)
"""


def run(work: Path, data: Path) -> Iterator[Comparison]:
    scene = read_pixels(data / "formats" / "exif-orientation" / "Landscape_1.jpg")
    photo = _enlarged(scene, 4000, 3000)
    jpeg = _saved(photo, work / "photo.jpg")
    yield from _arrays(photo, work)
    yield from _files(jpeg, data / "formats" / "raw" / "colorchart.dng", work)
    yield from _batches(_saved(_enlarged(scene, 3000, 2000), work / "small.jpg"), work)
    yield from _largest(_saved(_enlarged(scene, 12000, 8334), work / "large.jpg"), work)
    yield from _mixed(jpeg, work)


def _arrays(photo: Array, work: Path) -> Iterator[Comparison]:
    python = _peer_python(work)
    linear = np.rint(srgb_to_linear(np.arange(256) / 255) * 65535).astype(np.uint16)[photo]
    for image in (photo, linear):
        np.save(work / "image.npy", image[..., ::-1])
        yield Comparison(
            f"correct a 12-megapixel {8 * image.itemsize}-bit array",
            seconds(lambda image=image: ccbench.correct(image)),
            reference="OpenCV's LearningBasedWB",
            theirs=_printed([python, "-c", PEER, work / "image.npy"]),
            target="twice as fast",
        )


def _files(jpeg: Path, raw: Path, work: Path) -> Iterator[Comparison]:
    output, tiff = work / "out.jpg", work / "out.tif"
    ours = seconds(lambda: ccbench.correct(jpeg, output=output))
    bare = {
        "OpenCV": lambda: cv2.imwrite(output, cv2.imread(jpeg)),
        "imagecodecs": lambda: _saved(imagecodecs.jpeg8_decode(jpeg.read_bytes()), output),
    }
    for library, job in bare.items():
        reference = f"decoding and encoding with {library}"
        yield Comparison("JPEG to JPEG, 12 megapixels", ours, "s", reference, seconds(job), "1.3 x")

    def bare_raw() -> None:
        with rawpy.imread(str(raw)) as file:
            tifffile.imwrite(tiff, file.postprocess(output_bps=16, use_camera_wb=True))

    ours = seconds(lambda: ccbench.correct(raw, output=tiff), 3)
    reference = "rawpy and tifffile"
    yield Comparison(
        "RAW to TIFF, 2 megapixels", ours, "s", reference, seconds(bare_raw, 3), "1.3 x"
    )
    yield Comparison(
        "one 12-megapixel JPEG from a cold command line",
        seconds(lambda: _finish([*COMMAND, jpeg, "-o", output]), 2),
        reference="importing torch, decoding and encoding",
        theirs=seconds(lambda: _finish([sys.executable, "-c", BARE, jpeg, output]), 2),
        target="1.3 x",
    )
    proof = open_proof(jpeg)
    slider = seconds(lambda: proof.after(Controls(temperature=4000)))
    yield Comparison("a new preview after a slider moves", slider)


def _mixed(jpeg: Path, work: Path) -> Iterator[Comparison]:
    output = work / "out.jpg"
    yield Comparison(
        "mixed light, JPEG to JPEG, 12 megapixels",
        seconds(lambda: ccbench.correct(jpeg, output=output, mixed=True), 3),
        reference="one light",
        theirs=seconds(lambda: ccbench.correct(jpeg, output=output), 3),
        target="3 x",
    )
    peak = peak_megabytes([*COMMAND, jpeg, "-o", output, "--mixed"])
    yield Comparison("mixed light, 12 megapixels, peak memory", peak, "MB", target="1000 MB")


def _batches(jpeg: Path, work: Path) -> Iterator[Comparison]:
    def command(count: int, cores: int) -> list[object]:
        folder = work / f"batch-{count}"
        shutil.rmtree(work / "corrected", ignore_errors=True)
        if not folder.exists():
            folder.mkdir()
            for number in range(count):
                (folder / f"{number}.jpg").hardlink_to(jpeg)
        return [sys.executable, "-c", BATCH, folder, work / "corrected", cores]

    two, one = _printed(command(100, 2)), _printed(command(100, 1))
    work_done = "100 JPEGs of 6 megapixels on two cores"
    yield Comparison(work_done, two, "s", "one core", one, "1.7 times as fast")
    many, few = peak_megabytes(command(100, 2)), peak_megabytes(command(10, 2))
    yield Comparison(f"{work_done}, peak memory", many, "MB", "10 JPEGs", few, "flat")


def _largest(jpeg: Path, work: Path) -> Iterator[Comparison]:
    output = work / "out.jpg"
    yield Comparison(
        "JPEG to JPEG, 100 megapixels",
        seconds(lambda: ccbench.correct(jpeg, output=output), 2),
        reference="decoding and encoding with imagecodecs",
        theirs=seconds(lambda: _saved(imagecodecs.jpeg8_decode(jpeg.read_bytes()), output), 2),
        target="1.3 x",
    )
    tiny = _saved(np.full((8, 8, 3), 128, np.uint8), work / "tiny.jpg")
    large, imports = (peak_megabytes([*COMMAND, path, "-o", output]) for path in (jpeg, tiny))
    yield Comparison(
        "a 100-megapixel JPEG, peak memory beyond the imports",
        large - imports,
        "MB",
        "its decoded size",
        12000 * 8334 * 3 / 2**20,
        "3 x",
    )


def _peer_python(work: Path) -> Path:
    if named := os.environ.get("OPENCV_CONTRIB_PYTHON"):
        return Path(named)
    python = work / "peer" / "bin" / "python"
    _finish([sys.executable, "-m", "venv", work / "peer"])
    _finish([python, "-m", "pip", "install", "--no-compile", "opencv-contrib-python-headless"])
    return python


def _enlarged(scene: Array, width: int, height: int) -> Array:
    """With grain, so that it takes as long to decode as a camera's own picture."""
    picture = cv2.resize(scene, (width, height))
    grain = np.random.default_rng(0).integers(0, 8, (height, width // 4, 1), np.uint8)
    return cv2.add(picture, np.tile(grain, (1, 4, 3)), picture)


def _saved(picture: Array, path: Path) -> Path:
    path.write_bytes(imagecodecs.jpeg8_encode(picture, 95))
    return path


def _finish(command: list[object]) -> str:
    parts = [str(part) for part in command]
    return subprocess.run(parts, check=True, capture_output=True, text=True).stdout


def _printed(command: list[object]) -> float:
    return float(_finish(command))
