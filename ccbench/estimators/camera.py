"""Lets a model that learnt one camera's colours serve other cameras, and finished photos.

A model records a reference camera, as an XYZ-to-camera matrix. An image is converted to that
camera's RGB on the way in, and its light is converted back on the way out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.color.spaces import SRGB_TO_XYZ, daylight_white
from ccbench.estimators.base import Estimate, Estimator, State
from ccbench.estimators.states import shaped
from ccbench.imaging.image import Image

_WEAKEST_CHANNEL = 0.02


def reference_camera(matrices: Sequence[Array | None]) -> Array | None:
    """The average of the training images' cameras, or None unless each of them is known."""
    known = [matrix / daylight_white(matrix)[1] for matrix in matrices if matrix is not None]
    return np.mean(known, axis=0) if known and len(known) == len(matrices) else None


def stored_camera(state: State) -> Array | None:
    """The reference camera that a state holds as "camera", if it holds one."""
    if "camera" not in state.arrays:
        return None
    camera = shaped(state, "camera", 3, 3)
    white = daylight_white(camera)
    if white.min() < 1e-3 or white.max() > 1e3 or np.linalg.cond(camera) > 1e6:
        raise ValueError("its camera matrix is not that of a camera")
    return camera


def conversion(image: Image, camera: Array | None) -> Array:
    """The 3 x 3 matrix from an image's RGB to the camera's; the identity if either is unknown."""
    if camera is not None and image.domain == "photo":
        return np.asarray(camera @ SRGB_TO_XYZ)
    return sensor_conversion(image.matrix, camera)


def sensor_conversion(matrix: Array | None, camera: Array | None) -> Array:
    """Between two sensors, the gains that make their daylight whites agree."""
    if matrix is None or camera is None:
        return np.eye(3)
    gains = daylight_white(camera) / daylight_white(matrix)
    return np.diag(gains / gains[1])


def converted(image: Image, camera: Array | None) -> Image:
    """The image as the camera would have recorded it."""
    if camera is None:
        return image
    pixels = np.maximum(cv2.transform(image.pixels, conversion(image, camera)), 0)
    return Image(pixels, image.mask, "raw", camera)


def positive(lights: Array) -> Array:
    """Lights at unit length with no channel so weak that dividing by it would blow up."""
    largest = lights.max(axis=-1, keepdims=True)
    return unit(np.where(largest > 0, np.maximum(lights, _WEAKEST_CHANNEL * largest), 1.0))


@dataclass(frozen=True, eq=False)
class ThroughCamera:
    """An estimator that sees every image in the RGB of the camera that it learnt."""

    estimator: Estimator
    camera: Array

    @property
    def side(self) -> int:
        return self.estimator.side

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        estimates = self.estimator.estimate([converted(image, self.camera) for image in images])
        inverses = [np.linalg.inv(conversion(image, self.camera)) for image in images]
        return [
            replace(estimate, light=positive(estimate.light @ inverse.T))
            for estimate, inverse in zip(estimates, inverses, strict=True)
        ]
