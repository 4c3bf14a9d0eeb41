"""Raw training batches: real scenes under other lights, as other cameras would record them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ccbench.estimators.batches import batches
from ccbench.estimators.chroma_density.cameras import USUAL_WHITE, Cameras
from ccbench.estimators.chroma_density.estimator import thumbnails
from ccbench.estimators.chroma_density.grid import AXES, colors
from ccbench.estimators.chroma_density.network import SIZE
from ccbench.estimators.network import at_most_one
from ccbench.estimators.tensors import times
from ccbench.training.augment import Crops, random_views, relighting_gains, resample, uniform
from ccbench.training.examples import Examples

_CROPS = Crops(smallest=0.55, degrees=10, aspect=0.15)
_ON_THEIR_SIDE = 0.15
_SMOOTHER, _NOISIER = 0.35, 0.25
"""Shares of a batch. Published thumbnails are picked pixels, and a reduced file is far cleaner."""
_SENSORS = torch.tensor([[0.05, 0.1], [0.02, 0.09]])
"""The spread of a made-up sensor's matrix on warmth and tint, once its white is divided out.

It is three quarters of that among the 52 measured cameras of rawtoaces-data.
"""


@dataclass(frozen=True)
class Variety:
    """How far a batch strays from the training images.

    Attributes:
        white: the spread, in warmth and tint, of the error in a camera's stated white.
        mixing: how far a made-up camera's colours stray, where 1 is as real ones do.
        contrast: the spread of the logarithm of a power on the balanced scene.
        relit: the share of scenes that move to another training light.
        coloured: the share under a coloured lamp, which no data set holds.
        no_matrix: the share whose camera's white is withheld.
    """

    white: tuple[float, float] = (0.04, 0.02)
    mixing: float = 1.0
    contrast: float = 0.07
    relit: float = 0.2
    coloured: float = 0.02
    no_matrix: float = 0.25


ANY_CAMERA = Variety()
OWN_CAMERA = Variety(white=(0.02, 0.006), mixing=0.2, contrast=0.04, relit=0.1, no_matrix=0.06)


@dataclass(frozen=True, eq=False)
class Scenes:
    """Thumbnails, in float16, and their lights, each divided by its camera's white."""

    planes: Tensor
    lights: Tensor

    @classmethod
    def of(cls, examples: Examples, cameras: Cameras, device: torch.device) -> Self:
        parts = (thumbnails(images) for images in batches(examples.images(4 * SIZE)))
        planes = torch.cat([at_most_one(part).half() for part in parts]).to(device)
        whites = np.array([cameras.white(matrix)[0] for matrix in examples.matrices])
        gains = torch.tensor(whites.min(axis=1, keepdims=True) / whites, device=device).float()
        lights = gains * gains.new_tensor(examples.lights).clamp(min=1e-3)
        return cls((planes * gains[..., None, None]).half(), lights / lights[:, 1:2])

    def __len__(self) -> int:
        return len(self.planes)

    def batch(self, generator: torch.Generator, count: int, variety: Variety) -> tuple[Tensor, ...]:
        """Planes, whether their white is known, and lights."""
        rows = torch.randint(len(self), (count,), generator=generator)
        views = random_views(generator, count, _CROPS)
        turned = torch.rand(count, 1, 1, generator=generator) < _ON_THEIR_SIDE
        views = torch.where(turned, views.flip(1), views)
        planes = _regrained(generator, resample(self.planes[rows].float(), views, SIZE, "nearest"))
        lights = self.lights[rows]
        powers = (
            (variety.contrast * torch.randn(count, generator=generator)).exp().to(lights.device)
        )
        balanced = at_most_one(planes / lights[..., None, None]).clamp(min=1e-9)
        balanced = (balanced.log() * powers[:, None, None, None]).exp() * planes.sign()
        lights = lights * relighting_gains(generator, lights, self.lights, variety.relit)
        coloured = torch.rand(count, 1, generator=generator) < variety.coloured
        lamps = torch.randn(count, 2, generator=generator) * torch.tensor([0.5, 0.25])
        lights = lights * colors(coloured * lamps).to(lights.device)
        known = torch.rand(count, generator=generator) >= variety.no_matrix
        planes, lights = as_other_cameras(
            generator, balanced * lights[..., None, None], lights, known, variety
        )
        return planes, known.to(lights), lights


def _regrained(generator: torch.Generator, planes: Tensor) -> Tensor:
    """Some smoother and some noisier, so that the grain says nothing of the light."""
    smoother, noisier = (int(share * len(planes)) for share in (_SMOOTHER, _NOISIER))
    soft, same, noisy = planes.split([smoother, len(planes) - smoother - noisier, noisier])
    mask = soft.amax(1, keepdim=True).sign()
    soft = torch.cat([soft, mask], 1).contiguous(memory_format=torch.channels_last)
    blur = uniform(generator, 0.15, 0.75, smoother, 1, 1, 1).to(planes.device)
    soft = soft.lerp(functional.avg_pool2d(soft, 3, 1, 1), blur)
    grain = torch.randn(noisy.shape, generator=generator)
    grain = (grain * uniform(generator, 0, 0.07, noisier, 1, 1, 1)).to(planes.device)
    noisy = noisy + grain * (noisy * noisy.mean((1, 2, 3), keepdim=True)).sqrt()
    return torch.cat([soft[:, :3] / (soft[:, 3:] + 1e-6) * mask, same, noisy.clamp(min=0)])


def as_other_cameras(
    generator: torch.Generator, planes: Tensor, lights: Tensor, known: Tensor, variety: Variety
) -> tuple[Tensor, Tensor]:
    """Planes and lights through a made-up camera each, whose white is withheld unless `known`."""
    count = len(planes)
    strays = variety.mixing * _SENSORS * torch.randn(count, 2, 2, generator=generator)
    mixing = torch.eye(3) + AXES.T @ strays @ AXES
    errors = torch.randn(count, 2, generator=generator) * torch.tensor(variety.white)
    gains = colors(errors) * torch.where(known[:, None], 1.0, _withheld_whites(generator, count))
    matrices = (gains[..., None] * mixing).to(planes.device)
    lights = (matrices @ lights[..., None])[..., 0].clamp(min=1e-3)
    return times(planes, matrices), lights


def _withheld_whites(generator: torch.Generator, count: int) -> Tensor:
    """Over the usual white. A fifth lie towards equal channels, as data that was scaled does."""
    sensors = colors(torch.randn(count, 2, generator=generator) * torch.tensor([0.12, 0.07]))
    scaled = torch.rand(count, 1, generator=generator) < 0.2
    towards = scaled * uniform(generator, 0, 1.3, count, 1)
    return sensors * torch.tensor(1 / USUAL_WHITE).float() ** towards
