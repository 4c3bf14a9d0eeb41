"""From a file or an array to a `Photo`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL.Image import DecompressionBombError

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.imaging.develop import exposure_for
from ccbench.imaging.encoding import CURVE_STEPS, SRGB, Encoding
from ccbench.imaging.exif import upright
from ccbench.imaging.formats.detect import codec, format_of
from ccbench.imaging.hdr import standard_range
from ccbench.imaging.limits import TOO_LARGE
from ccbench.imaging.photo import Metadata, Photo
from ccbench.imaging.profiles import profile_encoding

logger = logging.getLogger(__name__)


def read_photo(path: Path, linear: bool = False) -> Photo:
    """A photo file, upright. `linear` declares its values to be a sensor's, whatever it says."""
    with _reading(path):
        format = format_of(path)
        if format == "raw":
            return _exposed(codec("raw").read(path))
        pixels, metadata = _stored(path, format)
        pixels = upright(pixels, metadata.orientation)
        if metadata.hdr is not None:
            pixels = standard_range(pixels, metadata.hdr)
            metadata = metadata.dropping("HDR (now standard range)")
        photo = Photo(pixels, SRGB, replace(metadata, orientation=1, hdr=None))
        if not linear and looks_like_counts(photo):
            logger.warning("%s is very dark. If it holds sensor counts, add --linear.", path.name)
        return _as_sensor(photo) if linear else _as_finished(photo)


def read_pixels(path: Path) -> Array:
    """The stored values of an image as H x W x 3 RGB, in the file's own dtype and orientation."""
    with _reading(path):
        format = format_of(path)
        if format == "raw":
            raise UserError("it is a RAW file. Make a data set of it with `ccbench data import`.")
        pixels, _ = _stored(path, format)
        return np.ascontiguousarray(Photo(pixels, SRGB).rgb)


def photo_of(array: Array, linear: bool | None = None) -> Photo:
    """An RGB, RGBA or grey array. Unless `linear` says, uint8 is sRGB and all else is linear."""
    if array.ndim < 2 or array.size == 0 or array.shape[2:] not in ((), (1,), (3,), (4,)):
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


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Names the file in every refusal. Each decoder has its own errors for a damaged file."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from error
    except DecompressionBombError as error:
        raise UserError(f"{path.name}: it is {TOO_LARGE}") from error
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise UserError(f"{path}: {error.strerror}. Give a photo that can be read.") from error
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        raise UserError(
            f"{path.name}: the file is damaged or cut short. Copy or export it again."
        ) from error


def _stored(path: Path, format: str) -> tuple[Array, Metadata]:
    pixels, metadata = codec(format).read(path)
    return pixels.reshape(*pixels.shape[:2], -1), metadata


def looks_like_counts(photo: Photo) -> bool:
    """Whether a picture that is taken to be sRGB is as dark as a sensor's counts in 16 bits are."""
    untagged = photo.pixels.dtype == np.uint16 and photo.encoding is SRGB and not photo.metadata.icc
    return bool(untagged and 0 < photo.sampled(256).rgb.max() < 2**14)


def _as_finished(photo: Photo) -> Photo:
    pixels, encoding = photo.pixels, SRGB
    if pixels.dtype not in (np.uint8, np.uint16) and pixels.dtype.kind != "f":
        raise UserError(
            f"its {pixels.dtype} values have no known white. Declare them linear, or convert "
            "them to 8 or 16 bits."
        )
    if photo.metadata.icc:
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
    """Linear values at any scale, whose white is their own top value and not their type's."""
    maxima = _row_maxima(photo)
    top = float(maxima.max()) if maxima.max() > 0 else 1.0
    encoding = Encoding("raw", white=np.full(3, top), clips=_clips(photo, maxima, 0.995 * top))
    return _exposed(replace(photo, encoding=encoding))


def _clips(photo: Photo, maxima: Array, level: float) -> bool:
    """Whether some pixels, but not all, reach the level in every channel."""
    rows = (photo.rgb[row] >= level for row in np.flatnonzero(maxima >= level))
    some = any((row[:, 0] & row[:, 1] & row[:, 2]).any() for row in rows)
    return some and bool(photo.sampled(128).rgb.min() < level)


def _row_maxima(photo: Photo) -> Array:
    maxima = np.asarray(photo.rgb.max(axis=(1, 2)))
    if photo.pixels.dtype.kind == "f" and not np.isfinite([maxima.max(), photo.rgb.min()]).all():
        raise UserError("it holds NaN or infinite values. Set them to 0, which masks them.")
    return maxima


def _exposed(photo: Photo) -> Photo:
    exposure = exposure_for(photo.encoding.linear(photo.sampled(128).rgb), photo.encoding.clips)
    return replace(photo, encoding=replace(photo.encoding, exposure=exposure))
