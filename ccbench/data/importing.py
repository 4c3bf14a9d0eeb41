"""A data set folder from a user's RAW files, each labelled by a grey card that is then masked."""

import logging
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image
from PIL.ExifTags import Base

from ccbench.color.angles import angle
from ccbench.color.arrays import Array
from ccbench.data.files import by_id, descendants
from ccbench.data.labels import truth_of
from ccbench.data.patches import Patches
from ccbench.data.progress import for_each
from ccbench.data.writing import file_for, png_of, write_tables
from ccbench.errors import UserError
from ccbench.files import new_folder
from ccbench.imaging import exif
from ccbench.imaging.decode import read_photo
from ccbench.imaging.encode import format_named
from ccbench.imaging.formats.detect import RAW_SUFFIXES
from ccbench.imaging.image import Image
from ccbench.imaging.photo import Photo
from ccbench.imaging.preview import image_preview
from ccbench.imaging.sample import Box, linear_copy, patch_light
from ccbench.tables.ids import own_ids
from ccbench.tables.wording import counted, examples

logger = logging.getLogger(__name__)

_UNEVEN_DEGREES = 3.0
_DEPTH = 4


@dataclass(frozen=True, eq=False)
class _Label:
    light: Array
    camera: str
    matrix: Array | None


def raw_files(inputs: Sequence[Path]) -> dict[str, Path]:
    """The named files, and the RAW files of the named folders, by id."""
    paths: list[Path] = []
    for path in inputs:
        paths += [path] if path.is_file() else _raw_in(path)
    paths = list(dict.fromkeys(path.resolve() for path in paths))
    top = Path(os.path.commonpath([path.parent for path in paths]))
    ids = own_ids([path.relative_to(top).as_posix() for path in paths])
    return by_id(zip(ids, paths, strict=True))


def _raw_in(folder: Path) -> list[Path]:
    """A finished photo is worth a word, unless the camera saved it beside its RAW file."""
    found = list(descendants(folder, _DEPTH))
    raw = [file for file in found if file.suffix.lower() in RAW_SUFFIXES]
    stems = {file.stem for file in raw}
    finished = [file.name for file in found if format_named(file.suffix) and file.stem not in stems]
    photos = f"{counted(len(finished), 'finished photo')} ({examples(finished)})"
    why = "The camera has balanced them already, so they cannot be labelled. Shoot in RAW."
    if not raw:
        more = f", only {photos}. {why}" if finished else ". Check the path."
        raise UserError(f"{folder}: there is no RAW file there{more}")
    if finished:
        logger.warning("%s: left out %s. %s", folder, photos, why)
    return raw


def import_raw(
    files: Mapping[str, Path], patches: Patches, output: Path, side: int, margin: float
) -> list[str]:
    """Write the folder, and give the reasons why any files were left out of it.

    `margin` is how much is masked beyond each side of a rectangle, as a share of its size.
    """
    with new_folder(output) as folder:

        def attempt(job: tuple[str, Box]) -> _Label | str:
            try:
                return _import(files[job[0]], *job, folder, side, margin)
            except UserError as error:
                return str(error)

        jobs = list(zip(files, patches.boxes, strict=True))
        results = list(for_each(attempt, jobs, "Importing"))
        failures = [result for result in results if isinstance(result, str)]
        if len(failures) == len(results):
            raise UserError("\n".join(failures))
        _write_labels(folder, list(files), results, patches)
    return failures


def _import(path: Path, id_: str, box: Box, folder: Path, side: int, margin: float) -> _Label:
    photo = read_photo(path)
    if not photo.is_raw:
        raise UserError(f"{path.name}: it is a finished picture. Give the camera's RAW file.")
    try:
        light = patch_light(photo, box)
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from error
    _check_evenness(path, photo, box)
    image = linear_copy(photo, side)
    scale = np.divide(image.mask.shape[::-1], photo.pixels.shape[1::-1])
    hidden = _area(box, scale, margin)
    _write_preview(file_for(folder / "previews", id_, ".jpg"), image, light, hidden)
    image.pixels[hidden] = 0
    file_for(folder / "images", id_, ".png").write_bytes(png_of(image.pixels))
    return _Label(light / light.sum(), _camera(photo), image.matrix)


def _check_evenness(path: Path, photo: Photo, box: Box) -> None:
    left, top, width, height = box
    patch = photo.encoding.linear(photo.rgb[top : top + height, left : left + width])
    halves = [np.array_split(patch, 2, axis) for axis in (0, 1) if patch.shape[axis] > 1]
    gap = max((angle(*(half.mean(axis=(0, 1)) for half in pair)) for pair in halves), default=0)
    if gap > _UNEVEN_DEGREES:
        logger.warning(
            "%s: the halves of the rectangle differ by %.0f degrees, so it may miss the card.",
            *(path.name, gap),
        )


def _area(box: Box, scale: Array, margin: float) -> tuple[slice, slice]:
    """The rows and columns of the reduced image that the rectangle and its margin touch."""
    corner, size = np.array(box[:2]) * scale, np.array(box[2:]) * scale
    left, top = (max(math.floor(edge), 0) for edge in corner - margin * size)
    right, bottom = (math.ceil(edge) for edge in corner + (1 + margin) * size)
    return slice(top, bottom), slice(left, right)


def _write_preview(path: Path, image: Image, light: Array, hidden: tuple[slice, slice]) -> None:
    """Balanced by its label and with the masked area outlined, so that a mistake shows."""
    preview = image_preview(image, light).copy()
    area = preview[hidden]
    area[[0, -1]] = area[:, [0, -1]] = (255, 0, 255)
    PIL.Image.fromarray(preview).save(path, quality=90, subsampling=0)


def _camera(photo: Photo) -> str:
    tags = exif.parse(photo.metadata.exif)
    make, model = (str(tags.get(tag, "")).strip("\0 ") for tag in (Base.Make, Base.Model))
    brand = make.partition(" ")[0]
    return (model if brand.lower() in model.lower() else f"{brand} {model}".strip()) or "unnamed"


def _write_labels(
    folder: Path, ids: Sequence[str], results: Sequence[_Label | str], patches: Patches
) -> None:
    labels = {row: label for row, label in enumerate(results) if isinstance(label, _Label)}
    columns = {"camera": [label.camera for label in labels.values()]}
    columns |= {name: cells[list(labels)].tolist() for name, cells in patches.columns.items()}
    lights = np.array([label.light for label in labels.values()])
    cameras = zip(columns["camera"], labels.values(), strict=True)
    matrices = {camera: label.matrix for camera, label in cameras if label.matrix is not None}
    write_tables(
        folder, truth_of(folder, [ids[row] for row in labels], lights, **columns), matrices
    )
