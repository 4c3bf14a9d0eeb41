"""JPEG. Pillow reads the header; libjpeg-turbo works on the array itself, which spares a copy."""

import struct
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import imagecodecs
from PIL.JpegImagePlugin import JpegImageFile, get_sampling

from ccbench.color.arrays import Array
from ccbench.imaging import exif
from ccbench.imaging.limits import check_size, pillow_limit
from ccbench.imaging.photo import Metadata
from ccbench.imaging.profiles import cmyk_to_srgb

_APP1, _APP2, _APP13, _END = b"\xff\xe1", b"\xff\xe2", b"\xff\xed", b"\xff\xd9"
_COMMENT = b"\xff\xfe"
_JFIF_DENSITY = slice(13, 18)
_IPTC = 0x0404  # its number among Photoshop's resources
_GAIN_MAP_MARKS = (b"hdrgm:", b"HDRGainMap", b"urn:iso:std:iso:ts:21496")


def read(path: Path) -> tuple[Array, Metadata]:
    data = path.read_bytes()
    stream = BytesIO(data)
    with pillow_limit(None):
        header = JpegImageFile(stream)
    check_size(*header.size)
    if data.rfind(_END, stream.tell()) < 0:  # libjpeg would fill the rest with grey
        raise EOFError("it ends before the picture does")
    metadata = Metadata(
        "jpeg",
        icc=header.info.get("icc_profile") or b"",
        iptc=header.info.get("photoshop", {}).get(_IPTC, b""),
        comments=tuple((_COMMENT, text) for name, text in header.applist if name == "COM"),
        dpi=header.info["dpi"] if header.info.get("jfif_unit") in (1, 2) else None,
        subsampled=get_sampling(header) > 0,
        extras=tuple(_extras(header, data)),
    )
    metadata = exif.with_tags(metadata, header.info.get("exif"), header.info.get("xmp"))
    if header.mode != "CMYK":
        return imagecodecs.jpeg8_decode(data), metadata
    inks = ~imagecodecs.jpeg8_decode(data, outcolorspace="CMYK")  # stored inverted, as Adobe does
    return cmyk_to_srgb(inks, metadata.icc), metadata.dropping("CMYK (now sRGB)", icc=b"")


def write(file: BinaryIO, pixels: Array, metadata: Metadata, quality: int | None) -> None:
    subsampling = "420" if metadata.subsampled else "444"
    data = memoryview(imagecodecs.jpeg8_encode(pixels, quality or 95, subsampling=subsampling))
    after_jfif = 4 + int.from_bytes(data[4:6])
    start = bytearray(data[:after_jfif])
    if metadata.dpi:
        start[_JFIF_DENSITY] = struct.pack(">BHH", 1, *(min(round(n), 65535) for n in metadata.dpi))
    file.write(start)
    for marker, body in _segments(metadata):
        file.write(marker + struct.pack(">H", len(body) + 2) + body)
    file.write(data[after_jfif:])


def _extras(header: JpegImageFile, data: bytes) -> Iterator[str]:
    if "mp" in header.info:
        gain_map = any(mark in data for mark in _GAIN_MAP_MARKS)
        yield "HDR gain map" if gain_map else "further images"
    xmp = header.info.get("xmp", b"")
    if b"MotionPhoto" in xmp or b"MicroVideo" in xmp:
        yield "motion video"
    if b"GDepth:" in xmp or b"depthmap" in xmp:
        yield "depth"


def _segments(metadata: Metadata) -> Iterator[tuple[bytes, bytes]]:
    if metadata.exif:
        yield _APP1, exif.HEADER + metadata.exif
    if metadata.xmp:
        yield _APP1, b"http://ns.adobe.com/xap/1.0/\0" + metadata.xmp
    if size := len(metadata.iptc):
        resource = struct.pack(">4sHHI", b"8BIM", _IPTC, 0, size) + metadata.iptc
        yield _APP13, b"Photoshop 3.0\0" + resource + bytes(size % 2)
    starts = range(0, len(metadata.icc), exif.MAX_BYTES)
    for number, start in enumerate(starts, 1):
        part = metadata.icc[start : start + exif.MAX_BYTES]
        yield _APP2, b"ICC_PROFILE\0" + bytes([number, len(starts)]) + part
    yield from metadata.comments
