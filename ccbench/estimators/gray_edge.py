"""The gray-edge family: a Minkowski norm of the image, or of its derivatives.

van de Weijer, Gevers and Gijsenij, "Edge-based color constancy" (2007), with the settings of
Zini, Buzzelli, Bianco and Schettini, "COCOA" (2022).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate
from ccbench.estimators.derivatives import SIDE, response
from ccbench.imaging.image import Image

FLAT = 1e-5
"""A derivative below this, on an image scaled to a maximum of 1, is rounding error."""

_WEAKEST_CHANNEL = 1e-3


@dataclass(frozen=True)
class GrayEdge:
    """Assumes that the `norm` of the derivatives of this `order`, at this `sigma`, is grey."""

    order: int
    norm: float
    sigma: float
    side: ClassVar[int] = SIDE

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        return [Estimate(self.light(image)) for image in images]

    def light(self, image: Image) -> Array:
        """A flat image has no edges, so its colour is the light; a black one gets grey."""
        responses = response(image, self.order, self.sigma)
        peak = float(responses.max(initial=0))
        if peak < FLAT:
            return GRAY_WORLD.light(image) if self.sigma else unit(np.ones(3))
        if math.isinf(self.norm):
            light = np.array([channel.max() for channel in responses.T])
        else:
            powers = responses if self.norm == 1 else cv2.pow(responses / peak, self.norm)
            light = np.array(cv2.mean(powers[None])[:3]) ** (1 / self.norm)
        return unit(np.maximum(light, _WEAKEST_CHANNEL * light.max()))


GRAY_WORLD = GrayEdge(order=0, norm=1, sigma=0)
WHITE_POINT = GrayEdge(order=0, norm=math.inf, sigma=0)
SHADES_OF_GRAY = GrayEdge(order=0, norm=4, sigma=0)
GENERAL_GRAY_WORLD = GrayEdge(order=0, norm=9, sigma=9)
GRAY_EDGE_1 = GrayEdge(order=1, norm=1, sigma=6)
GRAY_EDGE_2 = GrayEdge(order=2, norm=1, sigma=1)
