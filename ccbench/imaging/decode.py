"""From a file or an array to a `Photo`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.imaging.develop import exposure_for
from ccbench.imaging.encoding import CURVE_STEPS, SRGB, Encoding
from ccbench.imaging.photo import Metadata, Photo

RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc"),
    *(".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl"),
    *(".sr2", ".srf", ".srw", ".x3f"),
)
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1")


def read_photo(path: Path, linear: bool = False) -> Photo:
    """A photo file, upright. `linear` declares its values to be a sensor's, whatever it says."""
    with _reading(path):
        format = _format_of(path)
        if format == "raw":
            return _exposed(codec("raw").read(path))
        pixels, metadata = _stored(path, format)
        if metadata.orientation != 1:
            from ccbench.imaging.exif import upright

            pixels = upright(pixels, metadata.orientation)
        photo = Photo(pixels, SRGB, replace(metadata, orientation=1))
        return _as_sensor(photo) if linear else _as_finished(photo)


def read_pixels(path: Path) -> Array:
    """The stored values of an image as H x W x 3 RGB, in the file's own dtype and orientation."""
    with _reading(path):
        format = _format_of(path)
        if format == "raw":
            raise UserError("it is a RAW file. Make a data set of it with `ccbench data import`.")
        pixels, _ = _stored(path, format)
        return np.ascontiguousarray(Photo(pixels, SRGB).rgb)


def photo_of(array: Array, linear: bool | None = None) -> Photo:
    """An RGB, RGBA or grey array. Unless `linear` says, uint8 is sRGB and all else is linear."""
    if array.ndim not in (2, 3) or array.size == 0 or np.atleast_3d(array).shape[2] > 4:
        raise UserError(
            f"The image has the shape {array.shape}. Give height x width x 3, with RGB last."
        )
    if array.dtype.kind not in "uif":
        raise UserError(f"The image has the dtype {array.dtype}. Give integers or floats.")
    pixels = array.reshape(*array.shape[:2], -1).astype(array.dtype.newbyteorder("="), copy=False)
    photo = Photo(pixels, SRGB, Metadata(bits=8 * array.itemsize, lossless=True))
    if linear is None:
        linear = array.dtype != np.uint8
    try:
        return _as_sensor(photo) if linear else _as_finished(photo)
    except UserError as error:
        raise UserError(f"The image: {error}") from error


def codec(format: str) -> ModuleType:
    """A format's module, imported on first use so that nobody pays for the others."""
    return import_module(f"ccbench.imaging.formats.{format}")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Names the file in every refusal. Each decoder has its own errors for a damaged file."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from error
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise UserError(f"{path}: {error.strerror}. Give a photo that can be read.") from error
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        raise UserError(
            f"{path.name}: the file is damaged or cut short. Copy or export it again."
        ) from error


def _format_of(path: Path) -> str:
    """By the first bytes, since names lie. Only RAW files, most of them TIFFs, go by name."""
    with path.open("rb") as file:
        start = file.read(32)
    brands = [start[at : at + 4] for at in range(8, 32, 4)] if start[4:8] == b"ftyp" else []
    if not start:
        raise UserError("the file is empty. Copy or export it again.")
    if start.startswith(b"\xff\xd8\xff"):
        return "jpeg"
    if start.startswith(b"\x89PNG"):
        return "png"
    if start.startswith(b"RIFF") and start[8:12] == b"WEBP":
        return "webp"
    if b"avif" in brands or b"avis" in brands:
        return "avif"
    if any(brand in brands for brand in _HEIC_BRANDS):
        return "heic"
    if re.match(rb"P[2356Ff]\s+[\d#]", start):
        return "netpbm"
    if path.suffix.lower() in RAW_SUFFIXES:
        return "raw"
    if start.startswith(_TIFF_SIGNATURES):
        return "raw" if codec("tiff").holds_raw(path) else "tiff"
    raise UserError(
        "this is no JPEG, PNG, TIFF, WebP, HEIC, AVIF or camera RAW file. Export it as one of them."
    )


def _stored(path: Path, format: str) -> tuple[Array, Metadata]:
    pixels, metadata = codec(format).read(path)
    return pixels.reshape(*pixels.shape[:2], -1), metadata


def _as_finished(photo: Photo) -> Photo:
    pixels, encoding = photo.pixels, SRGB
    if pixels.dtype not in (np.uint8, np.uint16) and pixels.dtype.kind != "f":
        raise UserError(
            f"its {pixels.dtype} values have no known white. Declare them linear, or convert "
            "them to 8 or 16 bits."
        )
    if photo.metadata.icc:
        from ccbench.imaging.profiles import profile_encoding

        encoding = profile_encoding(photo.metadata.icc)
    if pixels.dtype.kind == "f":
        highest = _row_maxima(photo).max()
        if highest > 1 and np.allclose(encoding.decode(CURVE_STEPS), CURVE_STEPS, atol=1e-3):
            encoding = replace(encoding, curve=None)  # what is brighter than white is kept
        elif highest > 2:
            raise UserError(
                f"its values reach {highest:g}, where white is 1. Declare them linear, or scale "
                "them to run from 0 to 1."
            )
    return replace(photo, encoding=encoding)


def _as_sensor(photo: Photo) -> Photo:
    """Linear values at any scale. They clip if some pixel has the top value in all channels."""
    maxima = _row_maxima(photo)
    top = float(maxima.max()) if maxima.max() > 0 else 1.0
    rows = (photo.rgb[row] >= 0.995 * top for row in np.flatnonzero(maxima >= 0.995 * top))
    clips = any((row[:, 0] & row[:, 1] & row[:, 2]).any() for row in rows)
    return _exposed(replace(photo, encoding=Encoding("raw", white=np.full(3, top), clips=clips)))


def _row_maxima(photo: Photo) -> Array:
    maxima = np.asarray(photo.rgb.max(axis=(1, 2)))
    if photo.pixels.dtype.kind == "f" and not np.isfinite([maxima.max(), photo.rgb.min()]).all():
        raise UserError("it holds NaN or infinite values. Set them to 0, which masks them.")
    return maxima


def _exposed(photo: Photo) -> Photo:
    exposure = exposure_for(photo.encoding.linear(photo.sampled(128).rgb))
    return replace(photo, encoding=replace(photo.encoding, exposure=exposure))
