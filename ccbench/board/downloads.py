"""What visitors can download: a template to fill in, the training labels, and the images."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

import numpy as np

from ccbench.board import files
from ccbench.board.database import Board
from ccbench.board.editions import ground_of
from ccbench.board.images import add_member
from ccbench.board.records import Benchmark, find_benchmark
from ccbench.board.rules import spell_time
from ccbench.board.sight import downloads
from ccbench.errors import UserError
from ccbench.tables.predictions import write_template
from ccbench.tables.truth import Truth, write_truth
from ccbench.tables.wording import quoted


def download(board: Board, name: str, what: str, folder: Path) -> Path:
    """Write "template", "labels" or "images" into a folder, whole or not at all."""
    with board.reading() as db:
        benchmark = find_benchmark(db, name)
        _require_offered(benchmark, what)
        truth = ground_of(board, db, benchmark.edition).truth
        train = _training_rows(truth, benchmark)
        suffix = ".zip" if what == "images" else ".npz" if truth.maps else ".csv"
        path = folder / f"{benchmark.name}-{what}{suffix}"
        folder.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=folder, prefix=".", delete=False) as file:
            try:
                if what == "images" and benchmark.images_id:
                    files.copy_out(db, benchmark.images_id, file)
                    _add_labels(train, file)
                elif what == "template":
                    _template(truth, file)
                else:
                    _labels(train, file)
                file.flush()
                return Path(file.name).replace(path)
            finally:
                Path(file.name).unlink(missing_ok=True)


def _require_offered(benchmark: Benchmark, what: str) -> None:
    offered = downloads(benchmark)
    if not offered and benchmark.rules.release:
        time = spell_time(benchmark.rules.release)
        raise UserError(f"The downloads of {benchmark.name} are released at {time}.")
    if what not in offered:
        choices = ", ".join(offered)
        raise UserError(f"{benchmark.name} offers no {quoted(what)}. Choose from {choices}.")


def _template(truth: Truth, file: IO[bytes]) -> None:
    """A pixel-wise one has maps of one pixel, which stand for one light."""
    if truth.maps:
        neutral = np.ones((1, 1, 3), dtype=np.float32)
        _write_maps(Truth("", np.sort(truth.scored().ids), neutral, maps=lambda _: neutral), file)
    else:
        file.write(write_template(truth).encode())


def _training_rows(truth: Truth, benchmark: Benchmark) -> Truth:
    """Without the columns that only other rows fill."""
    retired = set(benchmark.edition.outline.retired)
    train = truth.take(truth.in_split("train") & [image not in retired for image in truth.ids])
    filled = {name: cells for name, cells in train.columns.items() if cells.any()}
    return replace(train, columns=filled)


def _labels(train: Truth, file: IO[bytes]) -> None:
    if train.maps:
        _write_maps(train, file)
    else:
        file.write(write_truth(train).encode())


def _add_labels(train: Truth, images: IO[bytes]) -> None:
    """They join the images only now, so that they follow every correction."""
    if len(train) and not train.maps:
        with zipfile.ZipFile(images, "a") as archive:
            add_member(archive, "gt.csv", write_truth(train).encode())


def _write_maps(truth: Truth, file: IO[bytes]) -> None:
    assert truth.maps
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for image in truth.ids:
            packed = io.BytesIO()
            np.save(packed, truth.maps(image))
            add_member(archive, f"{image}.npy", packed.getvalue())
