"""TIFF. It is written uncompressed through Pillow's tag writer, as tifffile cannot write EXIF."""

import logging
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np
import tifffile
from PIL.ExifTags import Base
from PIL.Image import Exif
from tifffile import EXTRASAMPLE, PHOTOMETRIC, RESUNIT, SAMPLEFORMAT

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.imaging import exif
from ccbench.imaging.encoding import full_scale
from ccbench.imaging.formats.samples import full_range, straight_alpha
from ccbench.imaging.limits import check_size
from ccbench.imaging.photo import Metadata
from ccbench.imaging.profiles import cmyk_to_srgb

_MAX_SAMPLES = 8
_RESOLUTION = (Base.XResolution, Base.YResolution, Base.ResolutionUnit)
_JPEG = tifffile.COMPRESSION.JPEG  # its decoder turns YCbCr into RGB

# tifffile remarks on each odd tag; what stops it is raised, and reported.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def holds_raw(path: Path) -> bool:
    """Whether this is a camera's RAW file under another name: its first page is a thumbnail."""
    try:
        with tifffile.TiffFile(path) as file:
            page = file.pages.first
            return Base.DNGVersion in page.tags or bool(page.is_reduced and page.subifds)
    except (tifffile.TiffFileError, IndexError, struct.error):
        return False  # reading it as a TIFF then says that it is damaged


def read(path: Path) -> tuple[Array, Metadata]:
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        samples = _samples(page, file.filehandle.size)
        parts = {"further pages": file.pages.is_multipage, "IPTC": Base.IPTCNAA in page.tags}
        metadata = Metadata(
            "tiff",
            bits=8 * samples.itemsize,
            icc=page.iccprofile or b"",
            dpi=_dpi(page),
            lossless=True,
            extras=tuple(name for name, there in parts.items() if there),
        )
        pixels, metadata = _colors(samples, page, metadata)
        xmp = page.tags.valueof(Base.XMLPacket)
    with path.open("rb") as stream:
        xmp = xmp.encode() if isinstance(xmp, str) else xmp
        return pixels, exif.with_tags(metadata, read_tags(stream), xmp)


def read_tags(stream: BinaryIO) -> Exif:
    """The EXIF of a file that is laid out as a TIFF. It is read lazily from the open stream."""
    tags = Exif()
    stream.seek(0)
    start = stream.read(16)
    tags.bigtiff = start[2:4] in (b"+\0", b"\0+")
    tags.endian = "<" if start.startswith(b"II") else ">"
    offset = start[8:16] if tags.bigtiff else start[4:8]
    tags.load_from_fp(stream, int.from_bytes(offset, "little" if tags.endian == "<" else "big"))
    return tags


def write(file: BinaryIO, pixels: Array, metadata: Metadata, quality: int | None) -> None:
    height, width, channels = pixels.shape
    tags = exif.parse(metadata.exif)
    tags.endian = "<"
    kind = {"u": SAMPLEFORMAT.UINT, "i": SAMPLEFORMAT.INT, "f": SAMPLEFORMAT.IEEEFP}
    rows = max(1, 2**20 // pixels[0].nbytes)
    strips = [pixels[top : top + rows] for top in range(0, height, rows)]
    layout = {
        Base.ImageWidth: width,
        Base.ImageLength: height,
        Base.BitsPerSample: (8 * pixels.itemsize,) * channels,
        Base.SampleFormat: (int(kind[pixels.dtype.kind]),) * channels,
        Base.SamplesPerPixel: channels,
        Base.Compression: 1,
        Base.PhotometricInterpretation: PHOTOMETRIC.RGB if channels > 2 else PHOTOMETRIC.MINISBLACK,
        Base.RowsPerStrip: rows,
        # Pillow counts these from the end of the tags.
        Base.StripOffsets: tuple(index * strips[0].nbytes for index in range(len(strips))),
        Base.StripByteCounts: tuple(strip.nbytes for strip in strips),
        Base.ExtraSamples: (EXTRASAMPLE.UNASSALPHA,) if channels % 2 == 0 else (),
        Base.InterColorProfile: metadata.icc,
        Base.XMLPacket: metadata.xmp,
    }
    if metadata.dpi and Base.XResolution not in tags:
        layout |= dict(zip(_RESOLUTION, (*metadata.dpi, int(RESUNIT.INCH)), strict=True))
    tags.update({tag: value for tag, value in layout.items() if value})
    file.write(tags.tobytes().removeprefix(exif.HEADER))
    for strip in strips:
        file.write(np.ascontiguousarray(strip, pixels.dtype.newbyteorder("<")).data)


def _dpi(page: tifffile.TiffPage) -> tuple[float, float] | None:
    stated = Base.XResolution in page.tags and page.resolutionunit != RESUNIT.NONE
    return page.get_resolution(RESUNIT.INCH) if stated else None


def _samples(page: tifffile.TiffPage, file_size: int) -> Array:
    """H x W x samples, whether they are stored together or in planes."""
    check_size(page.imagewidth, page.imagelength * page.imagedepth)
    if page.samplesperpixel > _MAX_SAMPLES:
        raise UserError(f"it has {page.samplesperpixel} channels. Save it as RGB, and use that.")
    if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))) > file_size:
        raise EOFError("it ends before the picture does")
    planes = page.asarray(squeeze=False)[:, 0]
    samples = np.moveaxis(planes, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
    return np.ascontiguousarray(samples, np.uint8 if samples.dtype == bool else None)


def _colors(samples: Array, page: tifffile.TiffPage, metadata: Metadata) -> tuple[Array, Metadata]:
    """Grey or RGB, with straight alpha if there is any."""
    kind = page.photometric
    if kind == PHOTOMETRIC.PALETTE and page.colormap is not None:
        return (page.colormap.T >> 8).astype(np.uint8)[samples[..., 0]], metadata
    samples = full_range(samples, page.bitspersample)
    colors = 4 if kind == PHOTOMETRIC.SEPARATED else 3 if samples.shape[2] > 2 else 1
    # A scanner's infrared, or an editor's saved selection, is marked as being no alpha.
    kept = colors + (page.extrasamples[:1] != (EXTRASAMPLE.UNSPECIFIED,))
    if samples.shape[2] > kept:
        metadata = metadata.dropping("further channels")
        samples = np.ascontiguousarray(samples[..., :kept])
    if kind == PHOTOMETRIC.SEPARATED:
        pixels = np.dstack([cmyk_to_srgb(samples[..., :4], metadata.icc), samples[..., 4:]])
        return pixels, metadata.dropping("CMYK (now sRGB)", icc=b"")
    if kind == PHOTOMETRIC.MINISWHITE:
        samples[..., 0] = full_scale(samples.dtype) - samples[..., 0]
    elif kind not in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB) and page.compression != _JPEG:
        raise UserError(f"its colours are {PHOTOMETRIC(kind).name}. Save it as RGB, and use that.")
    if page.extrasamples[:1] == (EXTRASAMPLE.ASSOCALPHA,):
        samples = straight_alpha(samples)
    return samples, metadata
