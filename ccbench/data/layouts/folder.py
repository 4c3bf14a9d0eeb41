"""ccbench's own layout: images/, gt.csv and cameras.csv, or a truth file in place of gt.csv."""

import logging
from functools import partial
from pathlib import Path

from ccbench.color.arrays import Array
from ccbench.data.catalogue import publication_of
from ccbench.data.dataset import Dataset
from ccbench.data.files import child, images_in
from ccbench.data.sensor import read_linear
from ccbench.tables.cameras import read_cameras
from ccbench.tables.truth import Truth, read_truth
from ccbench.tables.wording import examples

logger = logging.getLogger(__name__)


def open_layout(path: Path) -> Dataset | None:
    if path.is_file():
        return _dataset(path.parent, path)
    truth_file = child(path, "gt.csv", "gt.tsv")
    if truth_file or child(path, "images"):
        dataset = _dataset(path, truth_file)
        return dataset if truth_file or dataset.found else None
    return None


def _dataset(folder: Path, truth_file: Path | None) -> Dataset:
    truth = read_truth(truth_file) if truth_file else None
    whole = truth_file is None or truth_file.stem.lower() == "gt"
    name = folder.resolve().name if whole or not truth_file else truth_file.stem
    return Dataset(
        name=name.removesuffix("_gt"),
        folder=folder,
        truth=truth,
        find=partial(_find, folder, truth, whole),
        read=read_linear,
        matrices=matrices_in(folder, truth),
        publication=publication_of(truth_file) if truth_file else None,
    )


def _find(folder: Path, truth: Truth | None, whole: bool) -> dict[str, Path]:
    """Another truth file than gt.csv picks its own images from those that lie beside it."""
    labelled = set() if truth is None else set(truth.ids)
    images = child(folder, "images")
    files = images_in(images, labelled) if images else images_in(folder, labelled, depth=0)
    if any(path.suffix.lower() in (".jpg", ".jpeg", ".webp") for path in files.values()):
        logger.warning(
            "%s: its JPEG or WebP files are read as linear, like all images of a data set. "
            "For finished photos, use `ccbench correct --json`.",
            folder,
        )
    if whole and images:
        return files
    return {id_: path for id_, path in files.items() if id_ in labelled}


def matrices_in(folder: Path, truth: Truth | None) -> dict[str, Array]:
    file = child(folder, "cameras.csv")
    if file is None:
        return {}
    matrices = read_cameras(file)
    if len(matrices) == 1:
        return matrices | {"": next(iter(matrices.values()))}
    if truth is None or "camera" not in truth.columns:
        logger.warning("%s is not used: no camera column says which image is whose.", file)
    elif unknown := sorted(set(truth.columns["camera"]) - matrices.keys()):
        logger.warning("%s has no matrix for %s: those images get none.", file, examples(unknown))
    return matrices
