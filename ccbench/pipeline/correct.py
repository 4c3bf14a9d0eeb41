"""Correct one photo."""

import logging
import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ccbench.color.arrays import Array
from ccbench.imaging.sample import Box
from ccbench.methods.load import MethodSource
from ccbench.pipeline.controls import Controls
from ccbench.pipeline.correction import Corrector
from ccbench.pipeline.estimate import ImageSource, open_photo
from ccbench.pipeline.outputs import Saving, refuse_overwriting

logger = logging.getLogger(__name__)


def correct(
    image: ImageSource,
    method: MethodSource | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    quality: int | None = None,
    linear: bool | None = None,
    mixed: bool = False,
    device: str = "auto",
    light: ArrayLike | None = None,
    grey: Box | None = None,
    temperature: float | None = None,
    tint: float | None = None,
    strength: float = 1.0,
) -> Array:
    """Take the colour of the light out of a photo.

    Args:
        image, method, linear, mixed, device: as for `estimate`.
        output: a file to write as well, in the format of its suffix, with the input's profile
            and camera tags.
        quality: from 1 to 100, for an output that loses detail.
        light: RGB to use in place of an estimate, such as the estimate of another photo.
        grey: a grey patch to measure the light from: left, top, width and height in pixels.
        temperature, tint: replace those of the light.
        strength: 0 leaves the camera's balance, and 1 is the whole correction.

    Returns:
        For an array, a new one of the same shape and dtype. For a file, its upright pixels in
        their own depth and colour space; a RAW file is developed to 16-bit sRGB.
    """
    controls = Controls(light, grey, temperature=temperature, tint=tint, strength=strength)
    saving = Saving(quality=quality)
    files = [Path(image).expanduser()] if isinstance(image, str | os.PathLike) else []
    if output is not None:
        output = Path(output).expanduser()
        saving.named_format(output)
        refuse_overwriting(output, files)

    photo = open_photo(image, linear)
    correction = Corrector(method, mixed, device, controls).correction(photo)
    corrected = correction.apply(photo, in_place=bool(files))
    if output is not None and (dropped := saving.write(corrected, Path(output))):
        logger.warning("%s: not kept: %s.", output, ", ".join(dropped))
    pixels = corrected.pixels
    if files:
        return pixels[..., 0] if pixels.shape[2] == 1 else pixels
    given = np.asarray(image)
    return pixels.reshape(given.shape).astype(given.dtype, copy=False)
