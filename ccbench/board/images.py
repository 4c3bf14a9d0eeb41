"""The archive of images that visitors download.

Each image is decoded, masked and encoded anew, so that no metadata and no chart comes with it.
"""

import zipfile
from pathlib import PurePosixPath
from typing import IO

import numpy as np

from ccbench.data.dataset import Dataset
from ccbench.data.progress import for_each
from ccbench.data.writing import png_of
from ccbench.errors import UserError
from ccbench.tables.cameras import write_cameras
from ccbench.tables.wording import quoted


def pack_images(dataset: Dataset, target: IO[bytes]) -> None:
    """A data set folder without labels, zipped. Its order and its dates tell nothing."""

    def encoded(image: str) -> tuple[str, bytes]:
        if PurePosixPath(image).is_absolute() or ".." in PurePosixPath(image).parts:
            raise UserError(f"{dataset.folder}: {quoted(image)} cannot name a file. Rename it.")
        return f"images/{image}.png", png_of(dataset.read(dataset.files[image]))

    with zipfile.ZipFile(target, "w") as archive:
        for name, content in for_each(encoded, sorted(dataset.files), "Packing the images"):
            add_member(archive, name, content)
        matrices = [matrix for matrix in map(dataset.matrix, dataset.ids) if matrix is not None]
        if len(matrices) == len(dataset) and np.all(matrices == matrices[0]):
            add_member(archive, "cameras.csv", write_cameras({"camera": matrices[0]}).encode())


def add_member(
    archive: zipfile.ZipFile, name: str, content: bytes, compression: int = zipfile.ZIP_STORED
) -> None:
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o644 << 16
    archive.writestr(member, content, compression, compresslevel=1)
