"""HEIC, at 8 to 12 bits. libheif turns the picture upright itself."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pillow_heif

from ccbench.color.arrays import Array
from ccbench.imaging import exif
from ccbench.imaging.formats.samples import full_range, straight_alpha
from ccbench.imaging.limits import check_size
from ccbench.imaging.photo import Metadata
from ccbench.imaging.profiles import with_codes


def read(path: Path) -> tuple[Array, Metadata]:
    container, metadata = read_header(path, "heic")
    pixels = full_range(np.array(container), metadata.bits)
    if container.premultiplied_alpha:
        pixels = straight_alpha(pixels)
    return pixels, metadata


def read_header(path: Path, format: str) -> tuple[pillow_heif.HeifFile, Metadata]:
    """Parses the container, which AVIF shares, and decodes nothing."""
    container = pillow_heif.open_heif(path, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    check_size(*container.size)
    info = container.info
    metadata = Metadata(
        format,
        bits=info["bit_depth"],
        icc=info.get("icc_profile", b""),
        subsampled=info.get("chroma") == 420,
        extras=tuple(_extras(container, path)),
    )
    if not metadata.icc and (codes := info.get("nclx_profile")):
        metadata = with_codes(metadata, codes["color_primaries"], codes["transfer_characteristics"])
    metadata = exif.with_tags(metadata, info.get("exif"), info.get("xmp"))
    return container, replace(metadata, orientation=1)


def write(file: BinaryIO, pixels: Array, metadata: Metadata, quality: int | None) -> None:
    height, width, channels = pixels.shape
    mode = ("L", "LA", "RGB", "RGBA")[channels - 1] + (";16" if metadata.bits > 8 else "")
    pillow_heif.encode(
        mode,
        (width, height),
        pixels.tobytes(),
        file,
        quality=quality or 65,
        bit_depth=metadata.bits,
        chroma=420 if metadata.subsampled else 444,
        icc_profile=metadata.icc or None,
        exif=exif.HEADER + metadata.exif if metadata.exif else None,
        xmp=metadata.xmp or None,
        enc_params={"preset": "veryfast"},
    )


def _extras(container: pillow_heif.HeifFile, path: Path) -> Iterator[str]:
    layers = container.info.get("aux", {})
    with path.open("rb") as file:
        brands = file.read(64)
    if b"tmap" in brands or any("gainmap" in kind for kind in layers):
        yield "HDR gain map"
    if container.info.get("depth_images"):
        yield "depth"
    if any("gainmap" not in kind for kind in layers):
        yield "mattes"
    if len(container) > 1:
        yield "further images"
