"""The light of one photo."""

import os
from dataclasses import replace
from io import IOBase
from pathlib import Path
from threading import RLock
from typing import TypeAlias

import numpy as np
import PIL.Image

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.imaging.decode import photo_of, read_photo
from ccbench.imaging.photo import Photo
from ccbench.imaging.sample import linear_copy
from ccbench.methods.defaults import default_method
from ccbench.methods.load import MethodSource, load_method
from ccbench.methods.method import Method

ImageSource: TypeAlias = str | os.PathLike[str] | Array

# Photos are decoded and written side by side, but they share one GPU, and a user's method need not
# be safe in threads.
_ONE_AT_A_TIME = RLock()


def estimate(
    image: ImageSource,
    method: MethodSource | None = None,
    *,
    linear: bool | None = None,
    mixed: bool = False,
    device: str = "auto",
) -> Estimate:
    """Estimate the light of a photo, with its uncertainty.

    Args:
        image: a photo file, or an RGB array.
        method: a method's name, a model file, `file.py:name` or a callable. The default is the
            best one for the kind of image.
        linear: whether the values are a sensor's. By default a uint8 array is sRGB, any other
            array is linear, and a file follows its profile.
        mixed: give a map of lights, where the method can.
        device: "auto", "cpu", "cuda" or "cuda:N".

    Returns:
        An estimate whose `light` is in the sensor's RGB for RAW and linear images, and is the
        cast in linear sRGB for finished ones.
    """
    photo = open_photo(image, linear)
    return estimate_photo(photo, method_for(method, mixed, device))


def open_photo(image: ImageSource, linear: bool | None = None) -> Photo:
    if isinstance(image, str | os.PathLike):
        return read_photo(Path(image).expanduser(), bool(linear))
    if isinstance(image, PIL.Image.Image) and image.mode not in ("RGB", "RGBA", "L"):
        raise UserError("This Pillow image is not RGB. Give its file, or convert it to RGB.")
    if isinstance(image, bytes | IOBase):
        raise UserError("The image is a file's content. Give the file's path, or an RGB array.")
    return photo_of(np.asarray(image), linear)


def method_for(method: MethodSource | None, mixed: bool, device: str) -> Method:
    """The method that was named, or else the default."""
    with _ONE_AT_A_TIME:  # or two threads could each put the model on the GPU
        return load_method(default_method(mixed) if method is None else method, device)


def estimate_photo(photo: Photo, method: Method) -> Estimate:
    """Runs a method on a small linear copy. A grey photo has no cast, whatever the method says."""
    image = linear_copy(photo, method.side)
    with _ONE_AT_A_TIME:
        (found,) = method.estimate([image])
    if photo.is_grey:
        return replace(found, light=unit(np.ones(3)), maps={}, density=None, candidates=())
    return found
