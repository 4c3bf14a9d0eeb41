"""Camera RAW files through LibRaw: demosaiced, linear, and still in the sensor's own RGB."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import rawpy
from PIL.ExifTags import IFD, Base
from PIL.Image import Exif
from PIL.JpegImagePlugin import JpegImageFile

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.color.spaces import XYZ_TO_SRGB, daylight_white
from ccbench.errors import UserError
from ccbench.imaging import exif
from ccbench.imaging.encoding import Encoding
from ccbench.imaging.formats.tiff import read_tags
from ccbench.imaging.limits import check_size
from ccbench.imaging.photo import Metadata, Photo

# Demosaicing smears a clipped highlight a little below the level at which the sensor clips.
_WHITE = 0.99 * 65535
_LINEAR = {"gamma": (1, 1), "no_auto_bright": True, "output_bps": 16}


def read(path: Path) -> Photo:
    with path.open("rb") as file:
        try:
            with rawpy.imread(file) as raw:
                check_size(raw.sizes.width, raw.sizes.height)
                pixels, encoding = _mosaic(raw) if raw.num_colors == 3 else _other_sensor(raw)
                file.seek(0)
                is_tiff = file.read(2) in (b"II", b"MM")
                file.seek(0)
                tags = read_tags(file) if is_tiff else _preview_tags(raw)
        except rawpy.LibRawFileUnsupportedError as error:
            raise UserError(
                "LibRaw does not know this kind of RAW file, or the file is damaged. "
                "Copy it again, or convert it to DNG."
            ) from error
        metadata = exif.with_tags(Metadata("raw", bits=16, lossless=True), tags, None)
    return Photo(pixels, encoding, replace(metadata, icc=b"", orientation=1))


def _mosaic(raw: rawpy.RawPy) -> tuple[Array, Encoding]:
    """Demosaics under a rough balance, which gives fewer false colours than none does.

    The gains are at most 1, so nothing is lost, and `white` takes them out again.
    """
    encoding = Encoding("raw", clips=True, matrix=_matrix(raw), as_shot=_as_shot(raw))
    gains = encoding.uncorrected.min() / encoding.uncorrected
    pixels = raw.postprocess(
        user_wb=[*gains, gains[1]],
        highlight_mode=rawpy.HighlightMode.Ignore,
        output_color=rawpy.ColorSpace.raw,
        **_LINEAR,
    )
    return pixels, replace(encoding, white=_WHITE * gains)


def _other_sensor(raw: rawpy.RawPy) -> tuple[Array, Encoding]:
    """A monochrome or four-colour sensor, which LibRaw brings to linear sRGB under daylight."""
    pixels = np.atleast_3d(raw.postprocess(**_LINEAR))
    rgb = np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))
    return rgb, Encoding("raw", white=np.full(3, _WHITE), clips=True, matrix=XYZ_TO_SRGB)


def _matrix(raw: rawpy.RawPy) -> Array | None:
    """XYZ to camera. For a DNG, LibRaw keeps only the matrix to sRGB and the daylight gains."""
    matrix = raw.rgb_xyz_matrix[:3].astype(np.float64)
    to_srgb = raw.color_matrix[:, :3].astype(np.float64)
    daylight = np.array(raw.daylight_whitebalance[:3])
    if not matrix.any() and np.linalg.det(to_srgb) > 0 and daylight.min() > 0:
        matrix = np.linalg.inv(to_srgb) @ XYZ_TO_SRGB / daylight[:, None]
    return matrix if daylight_white(matrix).min() > 0 else None


def _as_shot(raw: rawpy.RawPy) -> Array | None:
    """LibRaw gives zeros or ones for a balance that the file does not hold."""
    gains = np.array(raw.camera_whitebalance[:3])
    return unit(1 / gains) if gains.min() > 0 and np.ptp(gains) > 0 else None


def _preview_tags(raw: rawpy.RawPy) -> Exif:
    """For a file that is no TIFF inside: the tags of its preview, and what LibRaw read."""
    try:
        tags = JpegImageFile(BytesIO(raw.extract_thumb().data)).getexif()
    except (rawpy.LibRawError, SyntaxError):
        tags = Exif()
    shot = {
        Base.ISOSpeedRatings: round(raw.other.iso_speed),
        Base.ExposureTime: raw.other.shutter_speed,
        Base.FNumber: raw.other.aperture,
        Base.FocalLength: raw.other.focal_length,
        Base.LensModel: raw.lens.model,
    }
    tags.get_ifd(IFD.Exif).update({tag: value for tag, value in shot.items() if value})
    return tags
