"""The files of the examples: scenes taken by a camera that was left on the wrong balance."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import PIL.Image
import tifffile

from ccbench.color.arrays import Array
from ccbench.data.rendering.shots import Shot, shoot, shoot_mixed
from ccbench.data.rendering.spectra import CAMERA, camera_matrix, daylight, incandescent, response
from ccbench.files import replacing
from ccbench.imaging.develop import develop

_SEED = "examples"
_HEIGHT = 540
_THUMBNAIL = (300, 200)
_MIDDLE_GREY = 0.13
_DNG_DENOMINATOR = 10_000
_D65_CODE = 21


def write_example(path: Path, thumbnail: Path) -> None:
    with replacing(path) as partial:
        picture = _write(path.stem, partial)
    picture.thumbnail(_THUMBNAIL)
    with replacing(thumbnail) as partial:
        picture.save(partial, quality=85)


def _write(name: str, path: Path) -> PIL.Image.Image:
    staged = _staged(name)
    if staged is None:
        with PIL.Image.open(shutil.copyfile(_scikit_learn_image(name), path)) as photo:
            return photo.copy()
    shot, balance = staged[0], response(staged[1]).sum(axis=0)
    balanced = shot.counts * (1 / balance).astype(np.float32)
    balanced *= _MIDDLE_GREY / np.median(balanced[::8, ::8, 1])
    picture = PIL.Image.fromarray(develop(balanced, camera_matrix(), np.dtype(np.uint8)))
    if path.suffix == ".dng":
        write_dng(path, shot.counts, balance)
    else:
        picture.save(path, quality=94, subsampling=0)
    return picture


def _staged(name: str) -> tuple[Shot, Array] | None:
    """A scene, and the light that its camera was set for."""
    noon = daylight(0.4)
    match name:
        case "lamplight":
            return shoot(_SEED, "12", _HEIGHT, incandescent(3400)), noon
        case "shade":
            return shoot(_SEED, "35", _HEIGHT, daylight(0.9)), incandescent(5500)
        case "still-life":
            return shoot(_SEED, "2", _HEIGHT, incandescent(3000)), noon
        case "paint-or-light":
            return shoot(_SEED, "29", _HEIGHT, daylight(0.1)), noon
        case "window-and-lamp":
            lights = daylight(0.7), incandescent(2900)
            return shoot_mixed(_SEED, "18", _HEIGHT, lights), incandescent(4800)
    return None


def _scikit_learn_image(name: str) -> Path:
    """Found without importing the package, which takes longer than all the rendering."""
    package = find_spec("sklearn")
    assert package and package.origin
    return Path(package.origin).parent / "datasets" / "images" / f"{name}.jpg"


def write_dng(path: Path, counts: Array, balance: Array) -> None:
    """A linear DNG: three samples a pixel, with the camera's matrix and its as-shot balance."""

    def fractions(values: Array) -> list[int]:
        numerators = np.rint(values.ravel() * _DNG_DENOMINATOR).astype(int).tolist()
        return [part for numerator in numerators for part in (numerator, _DNG_DENOMINATOR)]

    tags = [
        ("Make", "s", 0, "ccbench"),
        ("Model", "s", 0, "rendered"),
        ("DNGVersion", "B", 4, (1, 4, 0, 0)),
        ("UniqueCameraModel", "s", 0, f"rendered {CAMERA}"),
        ("ColorMatrix1", "2i", 9, fractions(camera_matrix())),
        ("CalibrationIlluminant1", "H", 1, _D65_CODE),
        ("AsShotNeutral", "2I", 3, fractions(balance)),
    ]
    extra = [(name, kind, count, value, True) for name, kind, count, value in tags]
    tifffile.imwrite(
        path,
        counts,
        photometric="linear_raw",
        planarconfig="contig",
        metadata=None,
        extratags=extra,
    )
