"""What visitors can download: a template to fill in, the training labels, and the images."""

import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from ccbench.board import files
from ccbench.board.database import Board
from ccbench.board.editions import ground_of
from ccbench.board.images import add_member
from ccbench.board.records import Benchmark, find_benchmark
from ccbench.board.rules import spell_time
from ccbench.board.sight import downloads
from ccbench.errors import UserError
from ccbench.files import replacing
from ccbench.tables.arrays import encode_array
from ccbench.tables.cameras import read_cameras
from ccbench.tables.maps import write_maps
from ccbench.tables.predictions import write_template
from ccbench.tables.source import File
from ccbench.tables.truth import Truth, write_truth
from ccbench.tables.wording import quoted

if TYPE_CHECKING:
    from ccbench.imaging.image import Image


def download(board: Board, name: str, what: str, folder: Path, organiser: bool = False) -> Path:
    """Write "template", "labels" or "images" into a folder, whole or not at all.

    The organiser gets them before their release, when a mistake in them can still be mended.
    """
    with board.reading() as db:
        benchmark = find_benchmark(db, name)
        if organiser:
            released = replace(benchmark.rules, opens=None, images_from=None)
            benchmark = replace(benchmark, rules=released)
        _require_offered(benchmark, what)
        truth = ground_of(board, db, benchmark.edition).truth
        train = _training_rows(truth, benchmark)
        suffix = {"images": ".zip", "labels": ".npz" if truth.maps else ".csv"}.get(what, ".csv")
        path = folder / f"{benchmark.name}-{what}{suffix}"
        with replacing(path) as partial, partial.open("w+b") as file:
            if what == "images" and benchmark.images_id:
                files.copy_out(db, benchmark.images_id, file)
                _add_labels(train, file)
            elif what == "template":
                file.write(write_template(truth).encode())
            else:
                _labels(train, file)
    return path


def image(board: Board, name: str, image_id: str) -> "Image":
    """One of the images that can be downloaded."""
    import cv2

    from ccbench.imaging.image import Image

    with board.reading() as db:
        benchmark = find_benchmark(db, name)
    _require_offered(benchmark, "images")
    stored = benchmark.images_id or 0
    # Reading the index of many images takes far longer than reading one of them.
    archive = board.memo.get(
        ("images", stored), 0, lambda: zipfile.ZipFile(files.lasting_reader(board, stored))
    )
    try:
        png = np.frombuffer(archive.read(f"images/{image_id}.png"), np.uint8)
    except KeyError:
        raise UserError(f"{name} has no image {quoted(image_id)}. Check its id.") from None
    matrix = None
    with suppress(KeyError):
        (matrix,) = read_cameras(File("cameras.csv", archive.read("cameras.csv"))).values()
    counts = np.asarray(cv2.imdecode(png, cv2.IMREAD_UNCHANGED))[..., ::-1]
    return Image.of(counts / np.iinfo(np.uint16).max, "raw", matrix)


def _require_offered(benchmark: Benchmark, what: str) -> None:
    offered = downloads(benchmark)
    if not offered and benchmark.rules.release:
        time = spell_time(benchmark.rules.release)
        raise UserError(f"The downloads of {benchmark.name} are released at {time}.")
    if what not in offered:
        choices = ", ".join(offered)
        raise UserError(f"{benchmark.name} offers no {quoted(what)}. Choose from {choices}.")


def _training_rows(truth: Truth, benchmark: Benchmark) -> Truth:
    """Without the columns that only other rows fill."""
    retired = set(benchmark.edition.outline.retired)
    train = truth.take(truth.in_split("train") & [image not in retired for image in truth.ids])
    filled = {name: cells for name, cells in train.columns.items() if cells.any()}
    return replace(train, columns=filled)


def _labels(train: Truth, file: IO[bytes]) -> None:
    if train.maps:
        write_maps(file, ((image, train.maps(image), None) for image in train.ids))
    else:
        file.write(write_truth(train).encode())


def _add_labels(train: Truth, images: IO[bytes]) -> None:
    """They join the images only now, so that they follow every correction."""
    if not len(train):
        return
    with zipfile.ZipFile(images, "a") as archive:
        add_member(archive, "gt.csv", write_truth(train).encode())
        if train.maps:
            for image in train.ids:
                lights = encode_array(np.asarray(train.maps(image), np.float32))
                add_member(archive, f"maps/{image}.npy", lights, zipfile.ZIP_DEFLATED)
