"""Any data set as a data set folder: linear, masked, and reduced if wanted."""

import logging
from pathlib import Path

import cv2
import numpy as np

from ccbench.data.catalogue import note_source
from ccbench.data.dataset import Dataset
from ccbench.data.progress import for_each
from ccbench.data.writing import file_for, png_of, write_tables
from ccbench.errors import UserError
from ccbench.files import new_folder

logger = logging.getLogger(__name__)


def prepare(dataset: Dataset, output: Path, side: int | None = None, partial: bool = False) -> int:
    """Write the folder, whole or not at all, and give the number of its images.

    With `partial`, labelled images that are missing are left out and not refused.
    """
    present = dataset.subset(id_ for id_ in dataset.ids if id_ in dataset.found)
    if not len(present):
        raise UserError(
            f"{dataset.folder}: none of its images is there. Put them beside the truth."
        )
    labelled, rest = present if partial else dataset, dataset.unlabelled()
    jobs = [(part, id_) for part in (labelled, rest) for id_ in part.files]
    if len(labelled) < len(dataset):
        logger.warning("Only %d of the %d labelled images are there.", len(labelled), len(dataset))
    with new_folder(output) as folder:
        list(for_each(lambda job: _write(*job, folder, side), jobs, "Preparing"))
        write_tables(folder, labelled.truth, dataset.matrices)
        if dataset.publication:
            note_source(folder / "gt.csv", dataset.publication)
    return len(jobs)


def _write(dataset: Dataset, id_: str, folder: Path, side: int | None) -> None:
    image = dataset.image(id_, side)
    file_for(folder / "images", id_, ".png").write_bytes(png_of(image.pixels))
    if dataset.truth is not None and dataset.truth.maps:
        # Black marks what is not scored, and must not be blended into the lights around it.
        lights = dataset.truth.maps(id_).astype(np.float32)
        sized = cv2.resize(lights, image.mask.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        np.save(file_for(folder / "maps", id_, ".npy"), sized)
