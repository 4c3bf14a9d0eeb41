"""Cube+: 1.PNG to 1707.PNG, labelled by the lines of cube+_gt.txt."""

import logging
from functools import partial
from pathlib import Path

from ccbench.data.catalogue import CATALOGUE
from ccbench.data.cube import MATRICES, read_cube
from ccbench.data.dataset import Dataset
from ccbench.data.files import child, published_images
from ccbench.data.labels import read_rows, truth_of

logger = logging.getLogger(__name__)

_TRUTH = "cube+_gt.txt"
_IMAGES = 1707
_WIDTH, _HEIGHT = 2601, 1732
_CUBE_LEFT, _CUBE_TOP = 2050, 1050


def open_layout(path: Path) -> Dataset | None:
    file = path if path.name.lower() == _TRUTH else child(path, _TRUTH)
    if file is None or child(path, "gt.csv"):
        return None
    lights = read_rows(file, 3)
    if len(lights) != _IMAGES:
        logger.warning(
            "%s: %d labels, where Cube+ has %d. Line N labels N.PNG: a lost line shifts the rest.",
            *(file, len(lights), _IMAGES),
        )
    return Dataset(
        name="cube-plus",
        folder=file.parent,
        truth=truth_of(file, [str(line) for line in range(1, len(lights) + 1)], lights),
        find=partial(published_images, file.parent, r"0*(?P<id>\d+)", 2),
        read=partial(read_cube, rows=1 - _CUBE_TOP / _HEIGHT, columns=1 - _CUBE_LEFT / _WIDTH),
        matrices=MATRICES,
        publication=CATALOGUE["cube-plus"],
    )
