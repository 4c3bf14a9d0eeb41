"""From images to square planes, and from square planes back to maps in an image's proportions."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from ccbench.color.arrays import Array
from ccbench.estimators.chroma_density.grid import colors
from ccbench.estimators.network import at_most_one
from ccbench.estimators.tensors import planes_of
from ccbench.imaging.image import Image

_SOFT_EDGE = 0.1
"""The change in log brightness below which a guide has no edge."""


def squares(images: Sequence[Image], size: int) -> Tensor:
    """N x 3 x size x size, averaged, each at a maximum of 1."""
    return at_most_one(planes_of(image.resized(size, size).pixels for image in images))


def halved(planes: Tensor) -> Tensor:
    """The mean of each 2 x 2 block. On a CPU this is several times as fast as pooling."""
    rows = planes[..., ::2, :] + planes[..., 1::2, :]
    return (rows[..., ::2] + rows[..., 1::2]) / 4


def blurred(planes: Tensor, reach: float) -> Tensor:
    """Square planes under a Gaussian window with this standard deviation."""
    steps = torch.arange(planes.shape[-1], device=planes.device)
    window = (-((steps[:, None] - steps) / reach).square() / 2).clamp(min=-30).softmax(1)
    return window @ planes @ window.T


def color_planes(points: Tensor) -> Tensor:
    """Warmth and tint on axis 1 to RGB on axis 1."""
    return colors(points.movedim(1, -1)).movedim(-1, 1)


def in_proportion(square: Array, image: Image, side: int) -> Array:
    """A square map of a whole image, in that image's proportions and no larger than `side`."""
    size = image.reduced(side).mask.shape[::-1]
    return np.asarray(cv2.resize(square, size, interpolation=cv2.INTER_LINEAR))


def along_edges(square: Array, image: Image) -> Array:
    """A square h x w x C map at an image's size, by a guided filter (He, Sun and Tang, 2010)."""
    values = in_proportion(square, image, max(image.mask.shape))
    level = image.pixels.sum(axis=2, keepdims=True)
    guide = np.log(level / max(float(level.mean()), 1e-37) + 0.05)

    def near(planes: Array) -> Array:
        return np.atleast_3d(cv2.blur(planes, (3, 3)))

    mean, typical = near(guide), near(values)
    slope = (near(guide * values) - mean * typical) / (near(guide**2) - mean**2 + _SOFT_EDGE**2)
    return np.asarray(near(slope) * guide + near(typical - slope * mean), np.float32)
