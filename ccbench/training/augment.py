"""Augmentation of whole batches, on their device. Random numbers come from a CPU generator."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Crops:
    """Random views of an image.

    Attributes:
        smallest: the least side of a crop, as a share of the image's; sides are log-uniform.
        degrees: the largest rotation, either way. A crop shrinks until it fits inside the image.
        aspect: the largest change of the crop's proportions, as a share.
    """

    smallest: float = 0.5
    degrees: float = 30.0
    aspect: float = 0.1


def uniform(generator: torch.Generator, low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape, generator=generator)


def random_views(generator: torch.Generator, count: int, crops: Crops) -> Tensor:
    """`count` affine maps (2 x 3) that crop, rotate and, half of the time, flip left to right."""
    side = uniform(generator, math.log(crops.smallest), 0, count).exp()
    aspect = uniform(generator, 1 - crops.aspect, 1 + crops.aspect, count).sqrt()
    turn = torch.deg2rad(uniform(generator, -crops.degrees, crops.degrees, count))
    flip = torch.where(torch.rand(count, generator=generator) < 0.5, -1.0, 1.0)
    rotation = torch.stack([turn.cos(), -turn.sin(), turn.sin(), turn.cos()], 1).view(-1, 2, 2)
    linear = rotation * torch.stack([flip * side * aspect, side / aspect], 1)[:, None]
    linear /= linear.abs().sum(2).amax(1).clamp(min=1)[:, None, None]
    shift = uniform(generator, -1, 1, count, 2) * (1 - linear.abs().sum(2))
    return torch.cat([linear, shift[..., None]], 2)


def resample(planes: Tensor, views: Tensor, side: int, mode: str = "bilinear") -> Tensor:
    """The `views` of N x C x H x W `planes`, at side x side.

    The mode "nearest" invents no colours and keeps masked pixels at zero.
    """
    steps = (2 * torch.arange(side, device=planes.device) + 1) / side - 1
    across, down, shift = views.to(planes.device)[:, None, None].unbind(-1)
    grid = across * steps[:, None] + (down * steps[:, None, None] + shift)
    return functional.grid_sample(planes, grid, mode, "border", align_corners=False)


def random_gains(generator: torch.Generator, count: int, spread: float) -> Tensor:
    """count x 3 channel gains whose logarithms have the standard deviation `spread`."""
    return (spread * torch.randn(count, 3, generator=generator)).exp()


def relighting_gains(
    generator: torch.Generator, own: Tensor, lights: Tensor, share: float
) -> Tensor:
    """Gains that move a share of the images from their `own` lights to others among `lights`."""
    others = lights[torch.randint(len(lights), (len(own),), generator=generator)]
    moved = torch.rand(len(own), 1, generator=generator) < share
    return torch.where(moved.to(own.device), others / own.clamp(min=1e-3), 1.0)
