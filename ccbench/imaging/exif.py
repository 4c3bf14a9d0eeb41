"""EXIF and XMP: turning a photo upright, and carrying the camera's tags to the output."""

import re
import struct
import warnings
from dataclasses import replace

import cv2
from PIL.ExifTags import IFD, Base
from PIL.Image import Exif

from ccbench.color.arrays import Array
from ccbench.imaging.photo import Metadata
from ccbench.imaging.profiles import named_profile

HEADER = b"Exif\0\0"
MAX_BYTES = 65_500  # what one JPEG segment holds

# The other tags of the first directory say how the source file laid out its pixels.
_DESCRIPTIVE = (
    Base.ImageDescription,
    Base.Make,
    Base.Model,
    Base.XResolution,
    Base.YResolution,
    Base.ResolutionUnit,
    Base.Software,
    Base.DateTime,
    Base.Artist,
    Base.Copyright,
    Base.Rating,
    Base.XPTitle,
    Base.XPComment,
    Base.XPAuthor,
    Base.XPKeywords,
    Base.XPSubject,
)
_WIDTH, _HEIGHT = Base.ExifImageWidth, Base.ExifImageHeight
_SHORT = 3
_TRANSPOSED = (5, 6, 7, 8)
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
_UNREADABLE = (
    SyntaxError,
    ValueError,
    ArithmeticError,
    AttributeError,
    TypeError,
    KeyError,
    OSError,
    struct.error,
)

# Pillow warns of every odd tag that it passes over, and cameras write many.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


def upright(pixels: Array, orientation: int) -> Array:
    """H x W x C pixels turned as an EXIF orientation says."""
    channels = pixels.shape[2]
    if orientation in _TRANSPOSED:
        pixels = cv2.transpose(pixels)
    if orientation in _FLIPS:
        pixels = cv2.flip(pixels, _FLIPS[orientation], pixels if pixels.flags.writeable else None)
    return pixels.reshape(*pixels.shape[:2], channels)


def with_tags(metadata: Metadata, exif: Exif | bytes | None, xmp: bytes | None) -> Metadata:
    """Adds what a file's EXIF and XMP say. Damaged tags cost the tags, not the photo."""
    metadata = _with_xmp(metadata, xmp or b"")
    if exif is None or exif == b"":
        return metadata
    try:
        tags = exif if isinstance(exif, Exif) else parse(exif)
        metadata = replace(metadata, orientation=tags.get(Base.Orientation, 1))
        if not metadata.icc and _says_adobe_rgb(tags):
            metadata = replace(metadata, icc=named_profile("adobergb"))
        if isinstance(exif, bytes) and len(exif) <= MAX_BYTES:
            return replace(metadata, exif=_updated(exif.removeprefix(HEADER), metadata.orientation))
        return rewritten(metadata, tags)
    except _UNREADABLE:
        return metadata.dropping("damaged EXIF")


def without_location(metadata: Metadata) -> Metadata:
    """Without the GPS tags, and without the other parts that can hold the position too."""
    present = {
        "GPS position": IFD.GPSInfo in parse(metadata.exif),
        "XMP": bool(metadata.xmp),
        "IPTC": bool(metadata.iptc),
        "comments": bool(metadata.comments),
    }
    extras = metadata.extras + tuple(name for name, there in present.items() if there)
    return rewritten(replace(metadata, xmp=b"", iptc=b"", comments=(), extras=extras), gps=False)


def rewritten(metadata: Metadata, tags: Exif | None = None, *, gps: bool = True) -> Metadata:
    """With only the standard tags, written anew. Maker notes hold offsets, so they cannot move."""
    source = parse(metadata.exif) if tags is None else tags
    try:
        if Base.MakerNote in source.get_ifd(IFD.Exif):
            metadata = metadata.dropping("maker notes")
        return replace(metadata, exif=_standard_tags(source, gps))
    except _UNREADABLE:
        return metadata.dropping("damaged EXIF", exif=b"")


def parse(data: bytes) -> Exif:
    tags = Exif()
    tags.load(data)
    return tags


def _standard_tags(source: Exif, gps: bool) -> bytes:
    kept = Exif()
    kept.endian = "<"
    kept.update({tag: source[tag] for tag in _DESCRIPTIVE if tag in source})
    if shot := _shot_tags(source):
        kept[IFD.Exif] = shot
    if gps and (position := source.get_ifd(IFD.GPSInfo)):
        kept[IFD.GPSInfo] = position
    if Base.Orientation in source:
        kept[Base.Orientation] = 1
    return kept.tobytes().removeprefix(HEADER) if kept else b""


def _shot_tags(source: Exif) -> dict[int, object]:
    shot = dict(source.get_ifd(IFD.Exif))
    if IFD.Interop in shot:
        shot[IFD.Interop] = source.get_ifd(IFD.Interop)
    shot.pop(Base.MakerNote, None)
    if source.get(Base.Orientation) in _TRANSPOSED and _WIDTH in shot and _HEIGHT in shot:
        shot[_WIDTH], shot[_HEIGHT] = shot[_HEIGHT], shot[_WIDTH]
    return shot


def _updated(exif: bytes, orientation: int) -> bytes:
    """The block for an upright copy, without its old thumbnail. Nothing in it moves."""
    data, order = bytearray(exif), "<" if exif.startswith(b"II") else ">"

    def directory(pointer: int) -> tuple[dict[int, int], int]:
        """Where the 10 bytes of each tag's type, count and value lie, and where the tags end."""
        (start,) = struct.unpack_from(order + "I", data, pointer)
        (count,) = struct.unpack_from(order + "H", data, start)
        entries = range(start + 2, start + 2 + 12 * count, 12)
        places = {struct.unpack_from(order + "H", data, at)[0]: at + 2 for at in entries}
        return places, entries.stop

    first, link_to_thumbnail = directory(4)
    struct.pack_into("I", data, link_to_thumbnail, 0)
    if Base.Orientation in first:
        struct.pack_into(order + "HIHH", data, first[Base.Orientation], _SHORT, 1, 1, 0)
    shot = directory(first[IFD.Exif] + 6)[0] if IFD.Exif in first else {}
    if orientation in _TRANSPOSED and _WIDTH in shot and _HEIGHT in shot:
        width, height = (slice(shot[tag], shot[tag] + 10) for tag in (_WIDTH, _HEIGHT))
        data[width], data[height] = data[height], data[width]
    return bytes(data)


def _says_adobe_rgb(tags: Exif) -> bool:
    """Cameras embed no profile: they mark Adobe RGB with the interoperability index R03."""
    return IFD.Interop in tags.get_ifd(IFD.Exif) and tags.get_ifd(IFD.Interop).get(1) == "R03"


def _with_xmp(metadata: Metadata, xmp: bytes) -> Metadata:
    """Keeps ratings and keywords, but not a packet that points to parts that are dropped."""
    if re.search(rb"hdrgm:|Container:Directory|MicroVideo|HasExtendedXMP", xmp):
        return metadata.dropping("XMP")
    return replace(metadata, xmp=re.sub(rb"""(tiff:Orientation(?:=["']|>))\d""", rb"\g<1>1", xmp))
