"""AVIF, at 8 to 12 bits. Pillow's codec stops at 8, so it gives only the orientation."""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import cv2
import imagecodecs
import numpy as np
from PIL.AvifImagePlugin import AvifImageFile
from PIL.ExifTags import Base

from ccbench.color.arrays import Array
from ccbench.imaging.formats.heic import read_header
from ccbench.imaging.formats.samples import full_range
from ccbench.imaging.photo import Metadata


def read(path: Path) -> tuple[Array, Metadata]:
    _, metadata = read_header(path, "avif")
    with AvifImageFile(path) as header:
        orientation = header.getexif().get(Base.Orientation, 1)
        if header.is_animated:
            metadata = metadata.dropping("animation")
    pixels = full_range(imagecodecs.avif_decode(path.read_bytes(), 0), metadata.bits)
    return pixels, replace(metadata, orientation=orientation)


def write(file: BinaryIO, pixels: Array, metadata: Metadata, quality: int | None) -> None:
    parts = {
        cv2.IMAGE_METADATA_ICCP: metadata.icc,
        cv2.IMAGE_METADATA_EXIF: metadata.exif,
        cv2.IMAGE_METADATA_XMP: metadata.xmp,
    }
    parts = {kind: part for kind, part in parts.items() if part}
    values = pixels >> (8 * pixels.itemsize - metadata.bits)
    bgr = cv2.cvtColor(values, cv2.COLOR_RGBA2BGRA if pixels.shape[2] == 4 else cv2.COLOR_RGB2BGR)
    done, data = cv2.imencodeWithMetadata(
        ".avif",
        bgr,
        list(parts),
        [np.frombuffer(part, np.uint8) for part in parts.values()],
        [cv2.IMWRITE_AVIF_QUALITY, quality or 90, cv2.IMWRITE_AVIF_DEPTH, metadata.bits],
    )
    if not done:
        raise RuntimeError("OpenCV could not encode the picture as AVIF")
    file.write(data.data)
