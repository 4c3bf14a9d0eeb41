"""One array of real numbers from the bytes of a .npy, PNG or TIFF file. Nothing is unpickled."""

import io
import math
import struct
import warnings

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables import limits

ARRAY_SUFFIXES = (".npy", ".png", ".tif", ".tiff")
_PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def decode_array(place: str, data: bytes, most_pixels: int = limits.MAX_MAP_PIXELS) -> Array:
    """In its stored dtype. An image of more than `most_pixels` is refused on its header."""
    try:
        with warnings.catch_warnings(action="ignore"):
            array = _decode(place, data, most_pixels)
    except UserError:
        raise
    except Exception:  # Each decoder has its own kinds of error for a damaged file.
        raise UserError(
            f"{place}: this is no .npy, PNG or TIFF file, or a damaged one. Save it again."
        ) from None
    _check_dtype(place, array.dtype)
    return array


def encode_array(array: Array) -> bytes:
    stream = io.BytesIO()
    np.save(stream, array, allow_pickle=False)
    return stream.getvalue()


def _decode(place: str, data: bytes, most_pixels: int) -> Array:
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return _npy(place, data)
    if data.startswith(_PNG):
        import imagecodecs

        limits.check(place, math.prod(struct.unpack_from(">II", data, 16)), most_pixels, "pixels")
        return np.asarray(imagecodecs.png_decode(data))

    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        for shape in (page.shape, page.chunks):
            limits.check(place, math.prod(shape) // 4, most_pixels, "pixels")
        # The image codecs inside a TIFF state sizes of their own, which nothing here could check.
        if page.compression not in (1, 5, 8, 32773, 32946):
            raise UserError(f"{place}: its compression is not read. Save it with LZW or deflate.")
        pixels = page.asarray(maxworkers=1)
        return np.moveaxis(pixels, 0, -1) if page.axes == "SYX" else pixels


def _npy(place: str, data: bytes) -> Array:
    """A view of the bytes, so that a false header cannot make it allocate."""
    stream, form = io.BytesIO(data), np.lib.format
    first = form.read_magic(stream) == (1, 0)
    read_header = form.read_array_header_1_0 if first else form.read_array_header_2_0
    shape, fortran, dtype = read_header(stream)
    _check_dtype(place, dtype)
    values = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
    return values.reshape(shape, order="F" if fortran else "C")


def _check_dtype(place: str, dtype: np.dtype[np.generic]) -> None:
    if dtype.kind not in "buif" or dtype.itemsize > 8:
        held = (
            "pickled objects, which are never read" if dtype.hasobject else f"{dtype.name} values"
        )
        raise UserError(f"{place}: it holds {held}. Save a plain array of floats.")
