"""Labelled images as tensors on the device, and augmented batches of them."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from ccbench.color.angles import unit
from ccbench.estimators.batches import batches
from ccbench.estimators.network import Framing
from ccbench.training.augment import Crops, random_gains, random_views, relighting_gains, resample
from ccbench.training.examples import Examples


@dataclass(frozen=True)
class Augmentation:
    """How a batch is varied.

    Attributes:
        interpolation: "nearest" keeps the colours of a thumbnail, which "bilinear" would blend.
        relit: the share of images that are moved to the light of another training image.
        jitter: the spread of random channel gains, which image and label both get.
    """

    crops: Crops
    interpolation: str = "nearest"
    relit: float = 0.0
    jitter: float = 0.0


@dataclass(frozen=True, eq=False)
class Samples:
    """N x 3 x size x size planes, in float16 to halve their memory, and N x 3 lights."""

    planes: Tensor
    lights: Tensor

    @classmethod
    def of(cls, examples: Examples, framing: Framing, device: torch.device) -> Self:
        """The examples as a network with this framing sees them."""
        size, filled = framing.size, 0
        planes = torch.empty(len(examples), 3, size, size, dtype=torch.float16, device=device)
        for images in batches(examples.images(2 * size)):
            planes[filled : filled + len(images)] = framing.planes(images)
            filled += len(images)
        lights = unit(examples.lights / framing.white)
        return cls(planes, torch.tensor(lights, dtype=torch.float32, device=device))

    def __len__(self) -> int:
        return len(self.planes)

    def batch(
        self, generator: torch.Generator, count: int, augmentation: Augmentation
    ) -> tuple[Tensor, Tensor]:
        """Planes and lights of `count` images, drawn with replacement."""
        rows = torch.randint(len(self), (count,), generator=generator)
        views = random_views(generator, count, augmentation.crops)
        planes, lights = self.planes[rows].float(), self.lights[rows]
        planes = resample(planes, views, planes.shape[-1], augmentation.interpolation)
        gains = random_gains(generator, count, augmentation.jitter).to(lights.device)
        gains *= relighting_gains(generator, lights, self.lights, augmentation.relit)
        return planes * gains[..., None, None], lights * gains
