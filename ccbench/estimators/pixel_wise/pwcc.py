"""`lsmi-unet`, `pwcc-v1` and `pwcc-v2`: the U-Net's light map, with or without a bilateral filter.

Entok et al. (2024) differ from Kim et al. (2021) in how the network is trained, and in the filter.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

import cv2
import numpy as np
import torch

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, State
from ccbench.estimators.camera import positive
from ccbench.estimators.chroma_density.cameras import Cameras
from ccbench.estimators.network import PIXELS_PER_PASS
from ccbench.estimators.pixel_wise.planes import in_proportion, squares
from ccbench.estimators.pixel_wise.unet import PAPER_SHAPE, Shape, UNet
from ccbench.estimators.states import bounded
from ccbench.estimators.tensors import chunks, weights_of, with_weights
from ccbench.imaging.image import Image

FILTERED = ("light", "image", "none")
_RADIUS, _SPATIAL_SIGMA = 4, 75
"""In pixels, at the paper's size."""
_RANGE_SIGMA = 75 / 1023
"""As a share of white: the paper's 75 is in 10-bit counts."""
_LARGEST_LOG = 8.0


@dataclass(frozen=True, eq=False)
class Pwcc:
    """`filtered` is what the bilateral filter smooths: the light map, or the balanced image."""

    network: UNet
    filtered: str

    @property
    def side(self) -> int:
        return 2 * self.network.shape.size

    def to(self, device: torch.device | str) -> None:
        self.network.to(device)

    @torch.inference_mode()
    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        device = self.network.last.weight.device
        count = PIXELS_PER_PASS[device.type] // self.network.shape.size**2
        return [each for chunk in chunks(images, count) for each in self._estimates(chunk, device)]

    def state(self) -> State:
        settings = {**asdict(self.network.shape), "filtered": self.filtered}
        return State(settings, weights_of(self.network))

    @classmethod
    def from_state(cls, state: State) -> Self:
        limits = {"width": (1, 128), "depth": (2, 9), "size": (16, 1024)}
        shape = Shape(**{key: int(bounded(state, key, *ends)) for key, ends in limits.items()})
        if shape.size % shape.step or state.settings["filtered"] not in FILTERED:
            raise ValueError("its settings make no sense")
        return cls(with_weights(UNet(shape), state), state.settings["filtered"])

    def _estimates(self, images: Sequence[Image], device: torch.device) -> list[Estimate]:
        size = self.network.shape.size
        whites = np.array([_white(image) for image in images], np.float32)
        planes = squares(images, size) / torch.from_numpy(whites)[..., None, None]
        red, blue = (
            self.network(planes.to(device)).cpu().clamp(-_LARGEST_LOG, _LARGEST_LOG).unbind(1)
        )
        lights = torch.stack([red, torch.zeros_like(red), blue], -1).exp().numpy()
        pixels = planes.permute(0, 2, 3, 1).numpy()
        return [
            Estimate(positive(in_proportion(self._filtered(light, seen) * white, image, size)))
            for light, seen, white, image in zip(lights, pixels, whites, images, strict=True)
        ]

    def _filtered(self, light: Array, pixels: Array) -> Array:
        if self.filtered != "image":
            return light if self.filtered == "none" else bilateral(light)
        balanced = pixels / light
        balanced = balanced / max(balanced.max(), 1e-30) + 1e-4
        return np.asarray(light * balanced / bilateral(balanced))


def bilateral(values: Array) -> Array:
    """The paper's filter on a square map with white near 1, channel by channel."""
    scale = len(values) / PAPER_SHAPE.size
    diameter = 2 * max(1, round(_RADIUS * scale)) + 1
    channels = cv2.split(np.ascontiguousarray(values, np.float32))
    return cv2.merge(
        [cv2.bilateralFilter(c, diameter, _RANGE_SIGMA, _SPATIAL_SIGMA * scale) for c in channels]
    )


def _white(image: Image) -> Array:
    return np.ones(3) if image.domain == "photo" else Cameras().white(image.matrix)[0]
