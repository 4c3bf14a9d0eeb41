"""What the Cube data sets share: one type of sensor, and a SpyderCube in the lower right corner."""

import re
from functools import partial
from pathlib import Path

from ccbench.color.arrays import Array
from ccbench.data.catalogue import Publication
from ccbench.data.dataset import Dataset
from ccbench.data.files import published_images
from ccbench.data.matrices import matrices_of
from ccbench.data.sensor import Levels, mask_corner, read_counts
from ccbench.tables.truth import Truth

_NAME = r"(?P<id>\d\d_\d{4})"
_BLACK = 2048
# Saturation changes with the ISO setting. An image whose maximum is below this has not reached it.
_LOWEST_WHITE = 11_000
MATRICES = {"": matrices_of(["Canon550D"])["Canon550D"]}


def read_cube(path: Path, rows: float = 1000 / 1728, columns: float = 700 / 2592) -> Array:
    """An image, without the given share of its last rows and columns."""
    counts = read_counts(path)
    pixels = Levels(_BLACK, max(int(counts.max()) - 2, _LOWEST_WHITE)).linear(counts)
    mask_corner(pixels, rows, columns)
    return pixels


def cube_plus_plus(
    name: str, folder: Path, truth: Truth, publication: Publication | None
) -> Dataset | None:
    """Any part of Cube++. None where the ids show that the images are someone else's."""
    if not all(re.fullmatch(_NAME, id_) for id_ in truth.ids):
        return None
    find = partial(_labelled_images, folder, frozenset(truth.ids))
    return Dataset(name, folder, truth, find, read_cube, MATRICES, publication)


def _labelled_images(folder: Path, ids: frozenset[str]) -> dict[str, Path]:
    return {id_: path for id_, path in published_images(folder, _NAME, 2).items() if id_ in ids}
