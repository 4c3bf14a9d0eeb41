"""Random numbers and random fields, one for each scene of a batch."""

import torch
from torch import Tensor
from torch.nn import functional

from ccbench.estimators.network import weighted_mean
from ccbench.estimators.pixel_wise.planes import blurred
from ccbench.estimators.tensors import usable
from ccbench.training.augment import uniform


def draw(generator: torch.Generator, low: float, high: float, like: Tensor) -> Tensor:
    """N x 1 x 1 x 1: a uniform number for each image."""
    return uniform(generator, low, high, len(like), 1, 1, 1).to(like.device)


def chance(generator: torch.Generator, share: float, like: Tensor) -> Tensor:
    """N x 1 x 1 x 1: 1 for this share of the images, else 0."""
    return (draw(generator, 0, 1, like) < share).float()


def noise(generator: torch.Generator, like: Tensor, knots: int) -> Tensor:
    """A smooth field through knots x knots random values."""
    coarse = torch.randn(len(like), 1, knots, knots, generator=generator).to(like.device)
    single = torch.eye(knots, device=like.device)[None, None]
    curves = functional.interpolate(single, (like.shape[-1], knots), mode="bicubic")[0, 0]
    return standard(curves @ coarse @ curves.T)


def objects(generator: torch.Generator, scenes: Tensor) -> Tensor:
    """A field that is about even over each surface, and owes nothing to its hue."""
    mean = weighted_mean(scenes, usable(scenes)).clamp(min=1e-9)
    logs = blurred((scenes / mean + 0.05).log(), 0.8)
    directions = torch.randn(len(scenes), 3, 1, 1, generator=generator).to(scenes.device)
    phase = (directions * logs).sum(1, keepdim=True) + draw(generator, 0, 6.3, scenes)
    return standard((phase + 0.7 * noise(generator, scenes, 3)).sin())


def places(like: Tensor) -> tuple[Tensor, Tensor]:
    """Across and down, from -1 to 1."""
    steps = torch.linspace(-1, 1, like.shape[-1], device=like.device)
    return steps[None], steps[:, None]


def standard(field: Tensor) -> Tensor:
    """With a mean of 0 and a variance of 1."""
    field = field - field.mean((2, 3), keepdim=True)
    return field * (field.square().mean((2, 3), keepdim=True) + 1e-6).rsqrt()
