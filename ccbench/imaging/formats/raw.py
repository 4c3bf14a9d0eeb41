"""Camera RAW files through LibRaw: demosaiced, linear, and still in the sensor's own RGB."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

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
_LINEAR: dict[str, Any] = {"gamma": (1, 1), "no_auto_bright": True, "output_bps": 16}
# Gains that a camera applies before it stores its values, and that LibRaw's matrix leaves out.
_BUILT_IN_GAINS = {"NIKON D1": (2.21875, 1.0, 1.148438)}


def read(path: Path) -> Photo:
    with path.open("rb") as file, _opened(file) as raw:
        check_size(raw.sizes.width, raw.sizes.height)
        metadata = exif.with_tags(Metadata("raw", bits=16, lossless=True), _tags(file, raw), None)
        camera = str(exif.parse(metadata.exif).get(Base.Model)).strip()
        pixels, encoding = _mosaic(raw, camera) if raw.num_colors == 3 else _other_sensor(raw)
    return Photo(pixels, encoding, replace(metadata, icc=b"", orientation=1))


def _opened(file: BinaryIO) -> rawpy.RawPy:
    try:
        return rawpy.imread(file)
    except rawpy.LibRawFileUnsupportedError as error:
        raise UserError(
            "LibRaw does not know this kind of RAW file, or the file is damaged. "
            "Copy it again, or convert it to DNG."
        ) from error


def _mosaic(raw: rawpy.RawPy, camera: str) -> tuple[Array, Encoding]:
    """Demosaics under a rough balance, which gives fewer false colours than none does.

    The gains are at most 1, so nothing is lost, and `white` takes them out again.
    """
    matrix, as_shot = _matrix(raw, camera), _as_shot(raw)
    daylight = np.ones(3) if matrix is None else daylight_white(matrix)
    rough = daylight if as_shot is None else as_shot
    gains = rough.min() / rough
    pixels = raw.postprocess(
        user_wb=[*gains, gains[1]],
        highlight_mode=rawpy.HighlightMode.Ignore,
        output_color=rawpy.ColorSpace.raw,
        **_LINEAR,
    )
    return pixels, Encoding(
        "raw", white=_WHITE * gains, clips=True, matrix=matrix, as_shot=as_shot, uncorrected=rough
    )


def _other_sensor(raw: rawpy.RawPy) -> tuple[Array, Encoding]:
    """A monochrome or four-colour sensor, which LibRaw brings to linear sRGB under daylight."""
    pixels = np.atleast_3d(raw.postprocess(**_LINEAR))
    rgb = np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))
    return rgb, Encoding("raw", white=np.full(3, _WHITE), clips=True, matrix=XYZ_TO_SRGB)


def _matrix(raw: rawpy.RawPy, camera: str) -> Array | None:
    """XYZ to camera. For a DNG, LibRaw keeps only the matrix to sRGB and the daylight gains."""
    matrix = np.diag(_BUILT_IN_GAINS.get(camera, (1.0, 1.0, 1.0))) @ raw.rgb_xyz_matrix[:3]
    to_srgb = raw.color_matrix[:, :3].astype(np.float64)
    daylight = np.array(raw.daylight_whitebalance[:3])
    if not matrix.any() and np.linalg.det(to_srgb) > 0 and daylight.min() > 0:
        matrix = np.linalg.inv(to_srgb) @ XYZ_TO_SRGB / daylight[:, None]
    return matrix if daylight_white(matrix).min() > 0 else None


def _as_shot(raw: rawpy.RawPy) -> Array | None:
    """LibRaw gives zeros or ones for a balance that the file does not hold."""
    gains = np.array(raw.camera_whitebalance[:3])
    return unit(1 / gains) if gains.min() > 0 and np.ptp(gains) > 0 else None


def _tags(file: BinaryIO, raw: rawpy.RawPy) -> Exif:
    """Most RAW files are laid out as TIFFs. For the others, the preview and LibRaw tell."""
    file.seek(0)
    start = file.read(8)
    if start.startswith((b"II", b"MM")) and not start.endswith(b"HE"):  # a CRW has a HEAP
        return read_tags(file)
    try:
        tags = JpegImageFile(BytesIO(bytes(raw.extract_thumb().data))).getexif()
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
