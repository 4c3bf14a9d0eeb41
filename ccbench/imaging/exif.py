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
MAX_BYTES = 65_000  # what one JPEG segment holds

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
_TRANSPOSED = (5, 6, 7, 8)
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
_UNREADABLE = (SyntaxError, ValueError, TypeError, KeyError, OSError, struct.error)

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
    try:
        tags = parse(exif or b"") if not isinstance(exif, Exif) else exif
        metadata = replace(metadata, orientation=tags.get(Base.Orientation, 1))
        if not metadata.icc and _says_adobe_rgb(tags):
            metadata = replace(metadata, icc=named_profile("adobergb"))
        kept = camera_tags(tags, maker_notes=metadata.format != "raw")
        if len(kept) > MAX_BYTES:
            kept = camera_tags(tags, maker_notes=False)
            metadata = metadata.dropping("maker notes")
        return replace(metadata, exif=kept)
    except _UNREADABLE:
        return metadata.dropping("damaged EXIF")


def without_location(metadata: Metadata) -> Metadata:
    """Without the GPS tags, and without the other parts that can hold the position too."""
    tags = parse(metadata.exif)
    present = {
        "GPS position": IFD.GPSInfo in tags,
        "maker notes": Base.MakerNote in tags.get_ifd(IFD.Exif),
        "XMP": bool(metadata.xmp),
        "IPTC": bool(metadata.iptc),
    }
    extras = metadata.extras + tuple(name for name, there in present.items() if there)
    kept = camera_tags(tags, maker_notes=False, gps=False)
    return replace(metadata, exif=kept, xmp=b"", iptc=b"", extras=extras)


def parse(data: bytes) -> Exif:
    tags = Exif()
    tags.load(data)
    return tags


def camera_tags(source: Exif, *, maker_notes: bool, gps: bool = True) -> bytes:
    """The tags that stay true of an upright, corrected copy. The old thumbnail is not one."""
    kept = Exif()
    kept.endian = source.endian or ">"  # maker notes are written in the byte order of their file
    kept.update({tag: source[tag] for tag in _DESCRIPTIVE if tag in source})
    if shot := _shot_tags(source, maker_notes):
        kept[IFD.Exif] = shot
    if gps and (position := source.get_ifd(IFD.GPSInfo)):
        kept[IFD.GPSInfo] = position
    if Base.Orientation in source:
        kept[Base.Orientation] = 1
    return kept.tobytes().removeprefix(HEADER) if kept else b""


def _shot_tags(source: Exif, maker_notes: bool) -> dict[int, object]:
    shot = dict(source.get_ifd(IFD.Exif))
    if IFD.Interop in shot:
        shot[IFD.Interop] = source.get_ifd(IFD.Interop)
    if not maker_notes:
        shot.pop(Base.MakerNote, None)
    width, height = Base.ExifImageWidth, Base.ExifImageHeight
    if source.get(Base.Orientation) in _TRANSPOSED and width in shot and height in shot:
        shot[width], shot[height] = shot[height], shot[width]
    return shot


def _says_adobe_rgb(tags: Exif) -> bool:
    """Cameras embed no profile: they mark Adobe RGB with the interoperability index R03."""
    return IFD.Interop in tags.get_ifd(IFD.Exif) and tags.get_ifd(IFD.Interop).get(1) == "R03"


def _with_xmp(metadata: Metadata, xmp: bytes) -> Metadata:
    """Keeps ratings and keywords, but not a packet that points to parts that are dropped."""
    if re.search(rb"hdrgm:|Container:Directory|MicroVideo|HasExtendedXMP", xmp):
        return metadata.dropping("XMP")
    return replace(metadata, xmp=re.sub(rb"""(tiff:Orientation(?:=["']|>))\d""", rb"\g<1>1", xmp))
