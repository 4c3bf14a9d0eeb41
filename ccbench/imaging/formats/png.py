"""PNG, at 1 to 16 bits. Pillow reads the header; it would cut 16-bit colour to 8 bits."""

import logging
import re
import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import imagecodecs
from PIL.PngImagePlugin import PngImageFile, putchunk

from ccbench.color.arrays import Array
from ccbench.imaging import exif
from ccbench.imaging.limits import check_size
from ccbench.imaging.photo import Metadata
from ccbench.imaging.profiles import SRGB_PRIMARIES, grey_profile, make_profile, with_codes

_SIGNATURE_BYTES, _HEADER_BYTES = 8, 33
_GREY_TYPES = (0, 4)
_TEXTS = (b"tEXt", b"zTXt", b"iTXt")
_TAGS_AS_TEXT = re.compile(rb"XML:com.adobe.xmp|Raw profile type|exif:")
_INCH = 0.0254

# libpng remarks on every interlaced file.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


def read(path: Path) -> tuple[Array, Metadata]:
    data = path.read_bytes()
    header = PngImageFile(BytesIO(data))
    check_size(*header.size)
    listed = list(_chunks(memoryview(data)))
    chunks, texts = dict(listed), [(kind, bytes(body)) for kind, body in listed if kind in _TEXTS]
    pixels = imagecodecs.png_decode(data)
    metadata = Metadata(
        "png",
        bits=8 * pixels.itemsize,
        icc=_profile(header, chunks),
        comments=tuple((kind, body) for kind, body in texts if not _TAGS_AS_TEXT.match(body)),
        dpi=header.info.get("dpi"),
        lossless=True,
        extras=("animation",) if b"acTL" in chunks else (),
    )
    if b"cICP" in chunks:
        metadata = with_codes(metadata, chunks[b"cICP"][0], chunks[b"cICP"][1])
    return pixels, exif.with_tags(metadata, _exif(header, chunks), header.info.get("xmp"))


def write(file: BinaryIO, pixels: Array, metadata: Metadata, quality: int | None) -> None:
    # Run-length coding of differences packs a photo about as well as the default, far faster.
    fast = {"strategy": imagecodecs.PNG.STRATEGY.RLE, "filter": imagecodecs.PNG.FILTER.SUB}
    data = memoryview(imagecodecs.png_encode(pixels, 1, **fast))
    file.write(data[:_HEADER_BYTES])
    if metadata.icc:
        putchunk(file, b"iCCP", b"ICC profile\0\0" + zlib.compress(metadata.icc))
    if metadata.exif:
        putchunk(file, b"eXIf", metadata.exif)
    if metadata.xmp:
        putchunk(file, b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + metadata.xmp)
    if metadata.dpi:
        per_metre = (min(round(each / _INCH), 2**31 - 1) for each in metadata.dpi)
        putchunk(file, b"pHYs", struct.pack(">IIB", *per_metre, 1))
    for kind, body in metadata.comments:
        putchunk(file, kind, body)
    file.write(data[_HEADER_BYTES:])


def _chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Every chunk, since Pillow sees those after the pixels only once it has decoded them."""
    start = _SIGNATURE_BYTES
    while start + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        if kind == b"IEND":
            return
        yield kind, data[start + 8 : start + 8 + length]
        start += length + 12
    raise EOFError("it ends before the picture does")


def _exif(header: PngImageFile, chunks: dict[bytes, memoryview]) -> bytes:
    """From its own chunk, or from the text that ImageMagick and darktable write."""
    if b"eXIf" in chunks:
        return bytes(chunks[b"eXIf"])
    text = header.info.get("Raw profile type exif", "")
    return bytes.fromhex("".join(text.split("\n")[3:]))


def _profile(header: PngImageFile, chunks: dict[bytes, memoryview]) -> bytes:
    """From the chunks that name the colours. A gamma near 2.2 alone is how sRGB gets written."""
    if (profile := header.info.get("icc_profile")) or b"sRGB" in chunks:
        return profile or b""
    gamma = 1 / (header.info.get("gamma") or 1 / 2.2)
    primaries = header.info.get("chromaticity", SRGB_PRIMARIES)
    differences = [abs(a - b) for a, b in zip(primaries, SRGB_PRIMARIES, strict=True)]
    if abs(gamma - 2.2) < 0.05 and max(differences) < 0.002:
        return b""
    grey = chunks[b"IHDR"][9] in _GREY_TYPES
    return grey_profile(gamma) if grey else make_profile(primaries, gamma)
