"""Made scenes: real images, balanced by their labels, under one to three real lights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ccbench.estimators.batches import batches
from ccbench.estimators.chroma_density.cameras import USUAL_WHITE, Cameras
from ccbench.estimators.chroma_density.grid import chroma, colors
from ccbench.estimators.network import at_most_one, weighted_mean
from ccbench.estimators.pixel_wise.planes import halved, squares, usable
from ccbench.training.augment import Crops, random_views, resample, uniform
from ccbench.training.examples import Examples
from ccbench.training.mixed.fields import chance, draw, light_fields, objects
from ccbench.training.mixed.lit import Lit

_CROPS = Crops(smallest=0.7, degrees=6, aspect=0.15)
_ONE_LIGHT = (0.45, 0.2)
"""The share of the scenes with a matrix, and of those without, that keep to one light."""
_NO_MATRIX = 0.6
_PROCESSED = 0.6
"""Of the images with no matrix: those that are no sensor's own values, whatever they claim."""
_COLORED_LAMPS = 0.35
_OTHER_HUES = 0.3
_AS_THEY_ARE = 0.6
"""Of the images with a matrix: those whose surfaces keep their own colours."""


@dataclass(frozen=True, eq=False)
class MadeScenes:
    """Balanced images in float16, and their lights' chroma from their cameras' whites."""

    balanced: Tensor
    lights: Tensor

    @classmethod
    def of(cls, examples: Examples, size: int, device: torch.device) -> Self:
        lights = torch.tensor(examples.lights).float().clamp(min=1e-3)
        parts = (squares(images, size).half() for images in batches(examples.images(2 * size)))
        balanced = torch.cat(list(parts))
        balanced *= (lights.amin(1, keepdim=True) / lights)[..., None, None]
        whites = np.array([Cameras().white(matrix)[0] for matrix in examples.matrices])
        return cls(balanced.to(device), chroma(lights / lights.new_tensor(whites)))

    def __len__(self) -> int:
        return len(self.balanced)

    def batch(self, generator: torch.Generator, count: int) -> Lit:
        # Lights mix indoors, and a warm label is the best sign of a room.
        indoors = 1 + 2 * ((self.lights[:, 0] - 0.2) / 0.3).clamp(0, 1)
        rows = torch.multinomial(indoors, count, replacement=True, generator=generator)
        views = random_views(generator, count, _CROPS)
        scenes = resample(self.balanced[rows].float(), views, self.balanced.shape[-1], "nearest")
        known = torch.rand(count, generator=generator) >= _NO_MATRIX
        processed = ~known & (torch.rand(count, generator=generator) < _PROCESSED)
        mixed = torch.rand(count, generator=generator) >= torch.where(known, *_ONE_LIGHT)

        # A matrix to sRGB makes colours bolder, and a transfer curve makes them paler.
        saturation = torch.where(processed, uniform(generator, -0.7, 0.8, count).exp(), 1.0)
        contrast = torch.where(processed, uniform(generator, 0.45, 1.15, count), 1.0)
        scenes = softened(generator, scenes)
        plain = (known & (torch.rand(count, generator=generator) < _AS_THEY_ARE)).to(scenes.device)
        restyled = _restyled(generator, scenes, saturation, contrast)
        scenes = torch.where(plain.view(-1, 1, 1, 1), scenes, restyled)
        points = self._lights(generator, rows) * saturation.sqrt()[:, None, None]
        points = points + _white_errors(generator, points, known, processed)[:, None]
        return _recorded(generator, relit(generator, scenes, points, known, mixed))

    def _lights(self, generator: torch.Generator, rows: Tensor) -> Tensor:
        """N x 3 x 2: the scene's own light, and two others, in any order."""
        count = len(rows)
        own = self.lights[rows][:, None]
        others = self.lights[torch.randint(len(self), (count, 2, 3), generator=generator)]
        # Most labels are daylight, so two drawn at random would seldom differ.
        farthest = (others - own[:, None]).norm(dim=3).argmax(2)[..., None, None]
        others = others.take_along_dim(farthest, 2)[:, :, 0] - own
        others = with_colored_lamps(generator, others * uniform(generator, 0.5, 1.1, count, 2, 1))
        points = torch.cat([own, own + others], 1)
        swapped = torch.rand(count, 1, 1, generator=generator) < 0.4
        return torch.where(swapped, points[:, [1, 0, 2]], points)


def with_colored_lamps(generator: torch.Generator, steps: Tensor) -> Tensor:
    """N x K x 2 steps in chroma from one light to others, with a share turned to any hue."""
    shape = (*steps.shape[:2], 1)
    hue = uniform(generator, 0, 6.3, *shape)
    lamps = uniform(generator, 0.15, 0.7, *shape) * torch.cat([hue.cos(), 0.8 * hue.sin()], 2)
    return torch.where(torch.rand(shape, generator=generator) < _COLORED_LAMPS, lamps, steps)


def relit(
    generator: torch.Generator, scenes: Tensor, points: Tensor, known: Tensor, mixed: Tensor
) -> Lit:
    """Balanced scenes under the lights of N x 3 x 2 `points`; unless mixed, the first alone."""
    lights = colors(points).to(scenes.device)
    lights = lights / lights[..., 1:2]
    weights, brightness = light_fields(generator, scenes, mixed.to(scenes.device))
    light = (lights.transpose(1, 2) @ weights.flatten(2)).view_as(scenes)
    just_two = (weights[:, 1:].amax((2, 3)) > 0).sum(1, keepdim=True) == 1
    swing = (lights[:, 0] - lights[:, 1]) * just_two
    planes = scenes * light * brightness
    return Lit(planes, known.to(planes), light, usable(scenes), weights[:, :1], swing)


def softened(generator: torch.Generator, scenes: Tensor) -> Tensor:
    """Some are blurred, as a thumbnail is when its pixels are averaged and not picked."""
    padded = functional.pad(scenes, (0, 1, 0, 1), "replicate")
    rows = padded[..., 1:, :] + padded[..., :-1, :]
    blurred = (rows[..., 1:] + rows[..., :-1]) / 4
    return scenes.lerp(blurred, draw(generator, -0.3, 1.5, scenes).clamp(0, 1)) * usable(scenes)


def _restyled(
    generator: torch.Generator, scenes: Tensor, saturation: Tensor, contrast: Tensor
) -> Tensor:
    """With other hues, saturation and contrast, and in some scenes with more grey.

    A scene with one label still has blue shadows and warm corners. Left in, they would teach a
    network to overlook real mixed light, so pale colours are often drawn to grey.
    """
    logs = (at_most_one(scenes) + 1e-4).log()
    level = logs.mean(1, keepdim=True)
    orders = torch.rand(len(scenes), 3, generator=generator).argsort(1)
    kept_hue = torch.rand(len(scenes), 1, generator=generator) >= _OTHER_HUES
    orders = torch.where(kept_hue, torch.arange(3), orders)
    color = (logs - level)[torch.arange(len(scenes))[:, None], orders]
    strength = color.square().sum(1, keepdim=True)
    pale = draw(generator, -0.12, 0.25, scenes).clamp(min=1e-3).square()
    field = objects(generator, halved(scenes)) + draw(generator, -1, 1, scenes)
    painted = functional.interpolate((8 * field).sigmoid(), scenes.shape[2:], mode="bilinear")
    kept = strength / (strength + pale) * (1 - 0.9 * chance(generator, 0.4, scenes) * painted)
    saturation, contrast = (each.to(scenes).view(-1, 1, 1, 1) for each in (saturation, contrast))
    return (contrast * level + saturation * kept * color).exp() * usable(scenes)


def _white_errors(
    generator: torch.Generator, points: Tensor, known: Tensor, processed: Tensor
) -> Tensor:
    """N x 2: how far each camera's white is from the one that its image is divided by."""
    count = len(points)
    noise = torch.randn(count, 2, generator=generator)
    sensor = noise * torch.where(known[:, None], 0.3, 1.0) * torch.tensor([0.13, 0.07])
    balanced = uniform(generator, 0.3, 1, count, 1) * points[:, :2].mean(1)
    equal_channels = -chroma(torch.tensor(USUAL_WHITE).float()[None])
    return sensor + processed[:, None] * (equal_channels - balanced)


def _recorded(generator: torch.Generator, lit: Lit) -> Lit:
    """With a sensor's noise, in some a black level that is a little off, and clipping."""
    planes = lit.planes / weighted_mean(lit.planes[:, 1:2], lit.valid).clamp(min=1e-9)
    grain = torch.randn(planes.shape[1:], generator=generator).to(planes.device)
    planes = planes + grain * draw(generator, -6.5, -3.3, planes).exp() * (planes + 0.2).sqrt()
    planes = planes + chance(generator, 0.2, planes) * draw(generator, -0.01, 0.04, planes)
    planes = planes.clamp(min=1e-5).minimum(draw(generator, 1.3, 4, planes).exp())
    return lit._replace(planes=at_most_one(planes * lit.valid))
