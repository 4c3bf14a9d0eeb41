"""WebP, lossy and lossless. Pillow reads only the header: it would hold four copies."""

from pathlib import Path
from typing import BinaryIO

import imagecodecs
import PIL.Image
from PIL.WebPImagePlugin import WebPImageFile

from ccbench.color.arrays import Array
from ccbench.imaging import exif
from ccbench.imaging.limits import MAX_PIXELS, check_size, pillow_limit
from ccbench.imaging.photo import Metadata


def read(path: Path) -> tuple[Array, Metadata]:
    with pillow_limit(MAX_PIXELS):
        image = WebPImageFile(path)
    with image:
        check_size(*image.size)
        metadata = Metadata(
            "webp",
            icc=image.info.get("icc_profile", b""),
            lossless=_is_lossless(path),
            extras=("animation",) if image.is_animated else (),
        )
        metadata = exif.with_tags(metadata, image.info.get("exif"), image.info.get("xmp"))
    return imagecodecs.webp_decode(path.read_bytes(), 0, hasalpha=image.mode == "RGBA"), metadata


def write(file: BinaryIO, pixels: Array, metadata: Metadata, quality: int | None) -> None:
    """Lossless if the source was, unless a quality is asked for."""
    lossless = metadata.lossless and quality is None
    PIL.Image.fromarray(pixels).save(
        file,
        "WEBP",
        lossless=lossless,
        quality=25 if lossless else quality or 92,  # without loss, this is the effort
        method=2,
        exact=True,
        icc_profile=metadata.icc,
        exif=metadata.exif,
        xmp=metadata.xmp,
    )


def _is_lossless(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(12)
        while (chunk := file.read(8)) and not chunk.startswith((b"VP8 ", b"VP8L")):
            length = int.from_bytes(chunk[4:], "little")
            file.seek(length + length % 2, 1)
    return chunk.startswith(b"VP8L")
