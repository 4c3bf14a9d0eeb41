"""NUS-8: for each camera, PNG/ and <camera>_gt.mat, which holds the levels and the charts too."""

import logging
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.catalogue import CATALOGUE
from ccbench.data.dataset import Dataset
from ccbench.data.files import child, children, descendants, published_images
from ccbench.data.labels import as_rows, joined, read_matlab, truth_of
from ccbench.data.matrices import matrices_of
from ccbench.data.sensor import Levels, read_counts
from ccbench.errors import UserError
from ccbench.tables.ids import image_id
from ccbench.tables.truth import Truth

logger = logging.getLogger(__name__)

_EIGHT = (
    *("Canon1DsMkIII", "Canon600D", "FujifilmXM1", "NikonD5200"),
    *("OlympusEPL6", "PanasonicGX1", "SamsungNX2000", "SonyA57"),
)
_CAMERAS = {f"{camera.lower()}_gt.mat": camera for camera in (*_EIGHT, "NikonD40")}
_FOLDERS = ("ground", *(camera.lower() for camera in _CAMERAS.values()))

_Treatments = Mapping[str, tuple[Levels, Array]]


def open_layout(path: Path) -> Dataset | None:
    files = {} if child(path, "gt.csv") else _truth_files(path)
    if not files:
        return None
    folder = path if path.is_dir() else path.parent
    if len(files) > 1 and "NikonD40" in files:
        del files["NikonD40"]
        logger.info("%s: the Nikon D40 is not one of the eight. Open its folder to use it.", path)
    whole = len(files) == len(_EIGHT)
    if not whole:
        logger.warning("%s: a part of NUS-8, with only %s.", path, ", ".join(files))
    parts = [_read_camera(camera, file) for camera, file in files.items()]
    treatments = {id_: treatment for _, part in parts for id_, treatment in part.items()}
    return Dataset(
        name="nus-8" if whole else "nus-8-part",
        folder=folder,
        truth=joined(str(folder), [truth for truth, _ in parts]),
        find=partial(published_images, folder, rf"(?P<id>({'|'.join(files)})_\d+)", 3),
        read=partial(_read, treatments),
        matrices=matrices_of(files),
        publication=CATALOGUE["nus-8"],
    )


def _truth_files(path: Path) -> dict[str, Path]:
    paths = children(path) or [path]
    inner = [folder for folder in paths if folder.name.lower().startswith(_FOLDERS)]
    paths += [file for folder in inner for file in descendants(folder, 1)]
    return {_CAMERAS[file.name.lower()]: file for file in paths if file.name.lower() in _CAMERAS}


def _read_camera(camera: str, file: Path) -> tuple[Truth, _Treatments]:
    keys = ("all_image_names", "groundtruth_illuminants", "CC_coords")
    names, lights, charts, *counts = read_matlab(file, *keys, "darkness_level", "saturation_level")
    ids = [image_id(str(name).strip()) for name in np.ravel(names)]
    truth = truth_of(file, ids, as_rows(file, lights, 3), camera=[camera] * len(ids))
    levels = Levels(*as_rows(file, counts, 2)[0].tolist())
    charts = as_rows(file, charts, 4)
    if len(charts) != len(ids):
        raise UserError(f"{file}: not every image has a chart's place. Download the file again.")
    return truth, {id_: (levels, chart) for id_, chart in zip(ids, charts, strict=True)}


def _read(treatments: _Treatments, path: Path) -> Array:
    levels, chart = treatments[path.stem]
    pixels = levels.linear(read_counts(path))
    top, bottom, left, right = (max(round(edge), 1) for edge in chart.tolist())
    pixels[top - 1 : bottom, left - 1 : right] = 0  # MATLAB counts from 1, and includes the end.
    return pixels
