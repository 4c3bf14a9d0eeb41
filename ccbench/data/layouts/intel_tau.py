"""INTEL-TAU: <camera>/<kind of scene>/*.tiff, each labelled by the .wp file beside it."""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.catalogue import CATALOGUE
from ccbench.data.dataset import Dataset
from ccbench.data.files import children, images_in
from ccbench.data.labels import read_rows, truth_of
from ccbench.data.matrices import matrices_of
from ccbench.data.sensor import Levels, read_counts
from ccbench.tables.ids import own_ids

logger = logging.getLogger(__name__)

_IMAGES = 7022
_SCENES = ("field_1_cameras", "field_3_cameras", "lab_printouts", "lab_realscene")
_LEVELS = Levels(0, 65535)


def open_layout(path: Path) -> Dataset | None:
    folder = path.resolve()
    files = [file for scene in _scenes(folder) for file in children(scene) if file.suffix == ".wp"]
    if not files:
        return None
    if len(files) != _IMAGES:
        logger.warning("%s: %d labels, where all of INTEL-TAU has %d.", path, len(files), _IMAGES)
    ids = own_ids([file.relative_to(folder).with_suffix("").as_posix() for file in files])
    cameras = [file.parent.parent.name.replace("_", "").removesuffix("BLCCSC") for file in files]
    lights = np.concatenate([read_rows(file, 3) for file in files])
    scenes = [file.parent.name for file in files]
    return Dataset(
        name="intel-tau" if len(files) == _IMAGES else "intel-tau-part",
        folder=path,
        truth=truth_of(path, ids, lights, camera=cameras, scene=scenes),
        find=partial(_find, folder, frozenset(ids)),
        read=_read,
        matrices=matrices_of(cameras),
        publication=CATALOGUE["intel-tau"],
    )


def _scenes(folder: Path) -> list[Path]:
    """The folders of images, from the top of the data set, of one camera, or of one of them."""
    inner = children(folder)
    places = [folder, *inner, *(place for camera in inner for place in children(camera))]
    return [place for place in places if place.name in _SCENES]


def _find(folder: Path, ids: frozenset[str]) -> dict[str, Path]:
    return images_in(folder, ids, suffixes=(".tif", ".tiff"))


def _read(path: Path) -> Array:
    return _LEVELS.linear(read_counts(path))
