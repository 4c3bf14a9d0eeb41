"""The Cube++ challenge: a truth file for each track, with the PNG files beside or below it."""

from pathlib import Path

from ccbench.data.catalogue import CATALOGUE
from ccbench.data.cube import cube_plus_plus
from ccbench.data.dataset import Dataset
from ccbench.data.files import child, children
from ccbench.errors import UserError
from ccbench.tables.truth import read_truth

# Each track's name, and the size of its training set. A file of another size may be secret.
_TRACKS = {
    "general.csv": ("cube-general", 2428),
    "indoor.csv": ("cube-indoor", 329),
    "two_illuminant.csv": ("cube-two-lights", 604),
}


def open_layout(path: Path) -> Dataset | None:
    files = [file for file in children(path) or [path] if file.name.lower() in _TRACKS]
    if not files or child(files[0].parent, "images") or child(path, "gt.csv"):
        return None
    if len(files) > 1:
        raise UserError(
            f"{path}: it holds several tracks of the Cube++ challenge. Name one, as in {files[0]}."
        )
    (file,) = files
    (name, size), truth = _TRACKS[file.name.lower()], read_truth(file)
    return cube_plus_plus(name, file.parent, truth, CATALOGUE[name] if len(truth) == size else None)
