"""WebP, lossy and lossless. Pillow only reads the header: it would hold four copies."""

from pathlib import Path
from typing import BinaryIO

import imagecodecs
from PIL.WebPImagePlugin import WebPImageFile

from ccbench.color.arrays import Array
from ccbench.imaging import exif
from ccbench.imaging.limits import MAX_PIXELS, check_size, pillow_limit
from ccbench.imaging.photo import Metadata

# The flags of the extended header, from the WebP container specification.
_ALPHA = 0x10
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}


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
    level = 25 if lossless else quality or 92  # without loss, this is the effort
    plain = imagecodecs.webp_encode(pixels, level, lossless=lossless, method=2)
    tags = {
        b"ICCP": metadata.icc,
        b"EXIF": metadata.exif.removeprefix(b"Exif\0\0"),
        b"XMP ": metadata.xmp,
    }
    file.writelines(_tagged(memoryview(plain), pixels, tags) if any(tags.values()) else [plain])


def _tagged(plain: memoryview, pixels: Array, tags: dict[bytes, bytes]) -> list[bytes | memoryview]:
    """The parts of an extended file around a plain one's picture: imagecodecs writes no tags."""
    height, width, channels = pixels.shape
    flags = sum(_FLAGS[name] for name, content in tags.items() if content)
    if channels == 4 and pixels[..., 3].min() < 255:
        flags |= _ALPHA
    size = (width - 1).to_bytes(3, "little") + (height - 1).to_bytes(3, "little")
    header = _chunk(b"VP8X", flags.to_bytes(4, "little") + size)
    picture = plain[12 + len(header) :] if plain[12:16] == b"VP8X" else plain[12:]
    profile, *others = (_chunk(name, content) if content else b"" for name, content in tags.items())
    parts: list[bytes | memoryview] = [b"WEBP", header, profile, picture, *others]
    return [b"RIFF", sum(map(len, parts)).to_bytes(4, "little"), *parts]


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + len(content).to_bytes(4, "little") + content + bytes(len(content) % 2)


def _is_lossless(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(12)
        while (chunk := file.read(8)) and not chunk.startswith((b"VP8 ", b"VP8L")):
            length = int.from_bytes(chunk[4:], "little")
            file.seek(length + length % 2, 1)
    return chunk.startswith(b"VP8L")
