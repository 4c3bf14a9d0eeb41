"""From a `Photo` to a file, keeping all that the format can hold and naming what it cannot."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.files import replacing
from ccbench.imaging import exif
from ccbench.imaging.balance import developed
from ccbench.imaging.encoding import converted
from ccbench.imaging.formats.detect import codec
from ccbench.imaging.photo import Metadata, Photo
from ccbench.imaging.preview import on_white
from ccbench.imaging.profiles import named_profile, profile_space


@dataclass(frozen=True)
class Format:
    """What a format can hold. Its first suffix is the one that outputs get."""

    suffixes: tuple[str, ...]
    bits: int
    side: int = 2**31
    alpha: bool = True
    grey: bool = True


FORMATS = {
    "jpeg": Format((".jpg", ".jpeg", ".jpe", ".jfif"), bits=8, side=65500, alpha=False),
    "png": Format((".png",), bits=16, side=1_000_000),
    "tiff": Format((".tif", ".tiff"), bits=64),
    "webp": Format((".webp",), bits=8, side=16383, grey=False),
    "avif": Format((".avif",), bits=12, side=16384, grey=False),
    "heic": Format((".heic", ".heif", ".hif"), bits=12, side=16384),
}


def format_named(name: str) -> str | None:
    """The key of `FORMATS` for a name or a suffix in any case, such as "JPG" or ".tif"."""
    suffix = "." + name.lower().removeprefix(".")
    return next((key for key, format in FORMATS.items() if suffix in format.suffixes), None)


def default_formats(source: str) -> tuple[str, ...]:
    """The formats that a file may become by default, plainest first. Few programs open HEIC."""
    if source == "heic":
        return "jpeg", "png"
    return (source,) if source in FORMATS else ("tiff",)


def default_format(photo: Photo) -> str:
    """The plainest of its default formats that keeps its depth and alpha."""
    formats = default_formats(photo.metadata.format)
    return formats[0] if photo.metadata.bits == 8 and photo.alpha is None else formats[-1]


def write_photo(
    photo: Photo, path: Path, format: str, quality: int | None = None, location: bool = True
) -> tuple[str, ...]:
    """Writes a whole file or none, and returns the names of what is dropped.

    Without `location`, the file holds nothing that could say where the photo was taken.
    """
    height, width = photo.pixels.shape[:2]
    if max(height, width) > FORMATS[format].side:
        raise UserError(
            f"{path.name}: {format.upper()} holds at most {FORMATS[format].side} pixels a side, "
            f"and the photo is {width} x {height}. Choose TIFF."
        )
    if photo.encoding.domain == "raw" and FORMATS[format].bits < min(photo.metadata.bits, 16):
        shown = photo.metadata.dropping("linear values (now sRGB)", icc=b"", bits=8)
        photo = replace(developed(photo, np.ones(3)), metadata=shown)
    metadata = photo.metadata if location else exif.without_location(photo.metadata)
    if photo.is_raw:
        metadata = replace(metadata, icc=named_profile("srgb"))
    pixels, metadata = _fitted_depth(photo.pixels, metadata, format)
    pixels, metadata = _fitted_channels(pixels, metadata, FORMATS[format])
    metadata = _fitted_tags(metadata, format)
    with replacing(path) as partial, partial.open("wb") as file:
        codec(format).write(file, np.ascontiguousarray(pixels), metadata, quality)
    return metadata.extras


def _fitted_depth(pixels: Array, metadata: Metadata, format: str) -> tuple[Array, Metadata]:
    if format == "tiff":
        return pixels, metadata
    if pixels.dtype not in (np.uint8, np.uint16) and (pixels.dtype.kind != "f" or pixels.max() > 2):
        raise UserError(f"{format.upper()} cannot hold these {pixels.dtype} values. Choose TIFF.")
    bits = min(metadata.bits, FORMATS[format].bits)
    if bits < metadata.bits:
        metadata = metadata.dropping(f"{metadata.bits}-bit depth (now {bits})", bits=bits)
    return converted(pixels, np.dtype(np.uint8 if bits == 8 else np.uint16)), metadata


def _fitted_channels(pixels: Array, metadata: Metadata, format: Format) -> tuple[Array, Metadata]:
    if pixels.shape[2] % 2 == 0 and not format.alpha:
        pixels = on_white(pixels[..., :-1], pixels[..., -1])
        metadata = metadata.dropping("alpha (now white)")
    if pixels.shape[2] < 3 and not format.grey:
        pixels = np.dstack([pixels[..., 0], pixels[..., 0], pixels])
    if metadata.icc and profile_space(metadata.icc) != ("GRAY" if pixels.shape[2] < 3 else "RGB"):
        metadata = metadata.dropping("colour profile", icc=b"")
    return pixels, metadata


def _fitted_tags(metadata: Metadata, format: str) -> Metadata:
    if format == "tiff":  # its tags share their directory with those of the pixels
        metadata = exif.rewritten(metadata)
    if format == "jpeg" and len(metadata.xmp) > exif.MAX_BYTES:
        metadata = metadata.dropping("XMP", xmp=b"")
    if format == "jpeg" and len(metadata.exif) > exif.MAX_BYTES:
        metadata = metadata.dropping("EXIF", exif=b"")
    if format != "jpeg" and metadata.iptc:
        metadata = metadata.dropping("IPTC")
    if format != metadata.format and metadata.comments:
        metadata = metadata.dropping("comments", comments=())
    return replace(metadata, dpi=None) if metadata.dpi and min(metadata.dpi) < 1 else metadata
