"""Gehler-Shi: Shi and Funt's PNG files, with the recommended (REC) truth or with Shi's."""

import logging
import re
from functools import partial
from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.data.catalogue import CATALOGUE
from ccbench.data.dataset import Dataset
from ccbench.data.files import child, children, published_images
from ccbench.data.labels import as_rows, read_matlab, read_rows, truth_of
from ccbench.data.matrices import matrices_of
from ccbench.data.sensor import Levels, mask_polygon, read_counts
from ccbench.errors import UserError
from ccbench.tables.ids import image_id
from ccbench.tables.truth import Truth, read_truth

logger = logging.getLogger(__name__)

_NAME = r"(\d+_)?(?P<id>8D5U\d{4}|IMG_\d{4})"
_LEVELS = {"Canon1D": Levels(0, 3692), "Canon5D": Levels(129, 3692)}
# The recommended truth comes first. Each name is given with the variable that holds the lights.
_TRUTHS = {
    "gt_hemritrec.txt": "",
    "rec_groundtruth.mat": "REC_groundtruth",
    "real_illum_568..mat": "real_rgb",
    "real_illum_568.mat": "real_rgb",
}
# The archives of images unpack into cs/chroma/data/canon_dataset/568_dataset/png.
_DEPTH = 7


def open_layout(path: Path) -> Dataset | None:
    folder, file = (path.parent, path) if path.is_file() else (path, _find(path, *_TRUTHS))
    if file is None or file.name.lower() not in _TRUTHS or child(path, "gt.csv"):
        return None
    truth = _read_truth(folder, file)
    return Dataset(
        name="gehler-shi",
        folder=folder,
        truth=truth.with_column("camera", np.array([_camera(id_) for id_ in truth.ids])),
        find=partial(published_images, folder, _NAME, _DEPTH),
        read=partial(_read, _find(folder, "coordinates") or folder / "coordinates"),
        matrices=matrices_of(_LEVELS),
        publication=CATALOGUE["gehler-shi"],
    )


def _find(folder: Path, *names: str) -> Path | None:
    """In the folder, or in one into which an archive of labels unpacks."""
    inner = [path for path in children(folder) if path.name.lower().startswith("ground")]
    found = (child(place, name) for name in names for place in (folder, *inner))
    return next((path for path in found if path), None)


def _camera(id_: str) -> str:
    return "Canon1D" if "8D5U" in id_ else "Canon5D"


def _read_truth(folder: Path, file: Path) -> Truth:
    key = _TRUTHS[file.name.lower()]
    if not key:
        return read_truth(file)
    if key == "real_rgb":
        logger.info("%s is Shi's truth. For the recommended one, add GT_HemritRec.txt.", file)
    lights = as_rows(file, read_matlab(file, key)[0], 3)
    if folds := _find(folder, "folds.mat"):
        ids, fold = _read_folds(folds)
        return truth_of(file, ids, lights, fold=fold)
    return truth_of(file, sorted(published_images(folder, _NAME, _DEPTH)), lights)


def _read_folds(file: Path) -> tuple[list[str], list[str]]:
    """The names of the images in the order of the labels, and the official fold of each."""
    images, tests = read_matlab(file, "Xfiles", "te_split")
    try:
        fold = {int(row): str(number) for number, rows in enumerate(tests, 1) for row in rows}
        ids = [image_id(image["name"]) for image in images]
        return ids, [fold[row] for row in range(1, len(ids) + 1)]
    except (TypeError, ValueError, LookupError):
        raise UserError(f"{file}: these are not Gehler's folds. Download them again.") from None


def _read(outlines: Path, path: Path) -> Array:
    id_ = re.sub(r"^\d+_", "", path.stem)
    outline = outlines / f"{id_}_macbeth.txt"
    if not outline.is_file():
        raise UserError(
            f"{outline} is missing, so the chart in {path.name} cannot be masked. "
            "Put Gehler's coordinates folder beside the truth."
        )
    rows = read_rows(outline, 2)
    if len(rows) < 5 or rows[0].min() <= 0:
        raise UserError(f"{outline}: a size and four corners were expected. Download it again.")
    pixels = _LEVELS[_camera(id_)].linear(read_counts(path))
    mask_polygon(pixels, rows[1:5] / rows[0] * pixels.shape[1::-1])
    return pixels
