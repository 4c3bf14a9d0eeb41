"""Simple solids before a wall, whose shading under each light is known.

A real image holds the shading of its own light alone. These scenes show what it cannot: that two
lights fall on different sides of one thing, and that a pale thing is no patch of light.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ccbench.estimators.network import weighted_mean
from ccbench.estimators.pixel_wise.planes import blurred
from ccbench.estimators.tensors import usable
from ccbench.training.augment import resample, uniform
from ccbench.training.mixed.chances import draw, places

_LAYERS = 8
"""The wall, the floor, and up to six things."""
_GREY, _PICTURED = 0.3, 0.35
"""The shares of the surfaces that have no colour, and that show the real image."""


class Staged(NamedTuple):
    """N x 3 balanced surfaces, and N x 3 planes of how much of each of three lights they catch."""

    surfaces: Tensor
    caught: Tensor


def with_things(generator: torch.Generator, scenes: Tensor, share: float) -> Staged:
    """A share of the scenes are rebuilt of solids, painted with their own colours and patterns."""
    rows = (torch.rand(len(scenes), generator=generator) < share).nonzero()[:, 0]
    surfaces, caught = scenes.clone(), torch.ones_like(scenes)
    if len(rows):
        layer, normals = _solids(generator, scenes[rows])
        shadings, glints = zip(*(_lit(generator, layer, normals) for _ in range(3)), strict=True)
        gloss = _each(uniform(generator, -3, 3, len(rows), 1, _LAYERS).clamp(min=0), layer)
        surfaces[rows] = _painted(generator, scenes[rows], layer) + gloss * (glints[0] + glints[1])
        caught[rows] = torch.cat(shadings, 1)
    return Staged(surfaces, caught)


def _each(values: Tensor, layer: Tensor) -> Tensor:
    """N x C x `_LAYERS` values, at the pixels where each layer is in front."""
    index = layer.flatten(2).expand(-1, values.shape[1], -1)
    return values.to(layer.device).gather(2, index).unflatten(2, layer.shape[2:])


def _solids(generator: torch.Generator, like: Tensor) -> tuple[Tensor, Tensor]:
    """The layer in front at each pixel, and its normal: balls, cylinders, boxes and boards."""

    def per_layer(low: float, high: float) -> Tensor:
        return uniform(generator, low, high, len(like), _LAYERS, 1, 1).to(like.device)

    across, down = places(like)
    x, y = across - per_layer(-0.9, 0.9), down - per_layer(-0.9, 0.9)
    turn = per_layer(-1, 1) ** 3
    width, height = per_layer(-2, -0.5).exp(), per_layer(-1.6, -0.2).exp()
    width[:, 1], height[:, 1], y[:, 1] = 9, 2, y[:, 1] - 2.3
    u = x * (turn.cos() / width) + y * (turn.sin() / width)
    v = y * (turn.cos() / height) - x * (turn.sin() / height)
    round_, present = per_layer(0, 1) < 0.35, per_layer(0, 1) < draw(generator, 0.4, 1.2, like)
    inside = torch.maximum(u * u + round_ * v * v, v * v) < present
    order = torch.arange(_LAYERS, device=like.device, dtype=torch.uint8)[:, None, None]
    layer = (inside * order).amax(1, keepdim=True).long()

    form = per_layer(0, 1) * (order > 1)
    settings = [
        round_ * (order > 1),
        form > 0.6,
        form > 0.3,
        *(per_layer(-0.6, 0.6) for _ in "xyz"),
    ]
    ball, curved, boxed, *tilt, corner = _each(torch.stack(settings, 1)[..., 0, 0], layer).split(
        1, 1
    )
    u, v = u.gather(1, layer), v.gather(1, layer)
    sideways = (0.6 * boxed * (u - corner).sign() + 0.5 * tilt[0]).lerp(u, curved.maximum(ball))
    upwards = tilt[1].lerp(v, ball)
    forward = (1 - sideways.square() - upwards.square()).clamp(min=0.02).sqrt()
    return layer, torch.cat([sideways, upwards, forward], 1)


def _lit(generator: torch.Generator, layer: Tensor, normals: Tensor) -> tuple[Tensor, Tensor]:
    """The shading under a light from a random side, with cast shadows, and its highlights."""
    count = len(layer)
    side = uniform(generator, -1.3, 1.3, count, 2) * torch.tensor([1.0, 0.6])
    direction = functional.normalize(functional.pad(side, (0, 1), value=0.8)).to(normals.device)
    facing = (normals * direction[..., None, None]).sum(1, keepdim=True).clamp(min=0)
    shift = side * uniform(generator, 0.05, 0.35, count, 1)
    views = torch.cat([torch.eye(2).expand(count, 2, 2), shift[..., None]], 2)
    behind = resample(layer.float(), views, layer.shape[-1], "nearest") > layer.clamp(min=1)
    direct = facing * (1 - blurred(behind.float(), 1.0))
    scattered = draw(generator, -2.5, 0, normals).exp()
    mirrored = (2 * facing * normals[:, 2:] - direction[:, 2:, None, None] - 0.95).clamp(min=0)
    return scattered + 1.6 * (1 - scattered) * direct, 20 * mirrored * direct


def _painted(generator: torch.Generator, scenes: Tensor, layer: Tensor) -> Tensor:
    """Each layer has the colour of some pixel, and more or less of the image's pattern."""
    count, mask = len(scenes), usable(scenes)
    logs = (scenes / weighted_mean(scenes[:, 1:2], mask).clamp(min=1e-9) + 0.02).log() * mask
    level = logs.mean(1, keepdim=True)
    spots = torch.randint(layer[0].numel(), (count, 1, _LAYERS), generator=generator)
    hues = (logs - level).flatten(2).gather(2, spots.to(logs.device).expand(-1, 3, -1)).cpu()
    hues = hues.roll(1, 0) + 0.15 * torch.randn(hues.shape, generator=generator)
    kind, boldness, shade, grain = torch.rand(4, count, 1, _LAYERS, generator=generator)
    pictured = (kind > 1 - _PICTURED).float()
    paint = hues * (0.3 + 2 * boldness.square()) * (kind > _GREY) * (1 - pictured) - 2 * shade
    pattern = _each(pictured, layer) * logs + _each((1 - pictured) * grain**3, layer) * level
    return (_each(paint, layer) + pattern).exp()
