"""Made scenes: real images, balanced by their labels, under one to three real lights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ccbench.estimators.batches import batches
from ccbench.estimators.chroma_density.cameras import Cameras
from ccbench.estimators.chroma_density.grid import chroma, colors
from ccbench.estimators.network import at_most_one
from ccbench.estimators.pixel_wise.planes import halved, squares
from ccbench.estimators.tensors import times, usable
from ccbench.training.augment import Crops, random_views, resample, uniform
from ccbench.training.examples import Examples
from ccbench.training.mixed.chances import chance, draw, objects
from ccbench.training.mixed.fields import light_fields
from ccbench.training.mixed.lit import Lit
from ccbench.training.mixed.recording import enhanced, recorded
from ccbench.training.mixed.things import Staged, with_things

_CROPS = Crops(smallest=0.55, degrees=6, aspect=0.15)
_ONE_LIGHT = (0.45, 0.2)
"""The share of the scenes with a matrix, and of those without, that keep to one light."""
_NO_MATRIX = 0.6
_ENHANCED = 0.6
"""Of the images with no matrix: those that are no sensor's own values, whatever they claim."""
_COLORED_LAMPS, _SUN_AND_SKY, _BEAMS = 0.35, 0.22, 0.45
_THINGS = 0.3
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
        not_raw = ~known & (torch.rand(count, generator=generator) < _ENHANCED)
        mixed = torch.rand(count, generator=generator) >= torch.where(known, *_ONE_LIGHT)
        plain = (known & (torch.rand(count, generator=generator) < _AS_THEY_ARE)).to(scenes.device)
        scenes = torch.where(plain.view(-1, 1, 1, 1), scenes, _restyled(generator, scenes))
        staged = with_things(generator, scenes, _THINGS)
        points = self._lights(generator, rows)
        points = points + _white_errors(generator, points, known, not_raw)[:, None]
        lit = recorded(generator, relit(generator, staged, points, known, mixed, _BEAMS))
        return enhanced(generator, lit, not_raw.nonzero()[:, 0])

    def _lights(self, generator: torch.Generator, rows: Tensor) -> Tensor:
        """N x 3 x 2: the scene's own light and two others, in any order; or the sky and the sun."""
        count = len(rows)
        own = self.lights[rows][:, None]
        others = self.lights[torch.randint(len(self), (count, 2, 3), generator=generator)]
        # Most labels are daylight, so two drawn at random would seldom differ.
        farthest = (others - own[:, None]).norm(dim=3).argmax(2)[..., None, None]
        steps = others.take_along_dim(farthest, 2)[:, :, 0] - own
        steps = steps * uniform(generator, 0.5, 1.1, count, 2, 1)
        points = torch.cat([own, own + with_colored_lamps(generator, steps, _COLORED_LAMPS)], 1)
        swapped, outdoors = torch.rand(2, count, 1, 1, generator=generator)
        points = torch.where(swapped < 0.4, points[:, [1, 0, 2]], points)
        return torch.where(outdoors < _SUN_AND_SKY, _sky_and_sun(generator, count), points)


def with_colored_lamps(generator: torch.Generator, steps: Tensor, share: float) -> Tensor:
    """N x K x 2 steps in chroma from one light to others, with a share turned to any hue."""
    shape = (*steps.shape[:2], 1)
    hue = uniform(generator, 0, 6.3, *shape)
    lamps = uniform(generator, 0.15, 0.7, *shape) * torch.cat([hue.cos(), 0.8 * hue.sin()], 2)
    return torch.where(torch.rand(shape, generator=generator) < share, lamps, steps)


def relit(
    generator: torch.Generator,
    staged: Staged,
    points: Tensor,
    known: Tensor,
    mixed: Tensor,
    beams: float,
) -> Lit:
    """Balanced scenes under the lights of N x 3 x 2 `points`; unless mixed, the first alone."""
    scenes = staged.surfaces
    lights = colors(points).to(scenes.device)
    lights = lights / lights[..., 1:2]
    weights, brightness = light_fields(generator, staged, mixed.to(scenes.device), beams)
    light = times(weights, lights.mT)
    just_two = (weights[:, 1:].amax((2, 3)) > 0).sum(1, keepdim=True) == 1
    swing = (lights[:, 0] - lights[:, 1]) * just_two
    planes = scenes * light * brightness
    return Lit(planes, known.to(planes), light, usable(scenes), weights[:, :1], swing)


def _sky_and_sun(generator: torch.Generator, count: int) -> Tensor:
    scatter = torch.randn(count, 2, generator=generator) * torch.tensor([0.08, 0.02])
    sun = torch.tensor([0.05, 0.0]) + scatter
    sky = sun - uniform(generator, 0.12, 0.55, count, 1) * torch.tensor([1.0, 0.08])
    return torch.stack([sky, sun, sun], 1)


def _restyled(generator: torch.Generator, scenes: Tensor) -> Tensor:
    """With other hues and saturation, and in some scenes with more grey, or with pale paint.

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
    greyed = functional.interpolate((8 * field).sigmoid(), scenes.shape[2:], mode="bilinear")
    kept = strength / (strength + pale) * (1 - 0.9 * chance(generator, 0.4, scenes) * greyed)
    paint = 0.15 * torch.randn(len(scenes), 3, 1, 1, generator=generator).to(scenes.device)
    paint = paint * chance(generator, 0.4, scenes) * (1 - greyed)
    saturation = draw(generator, -0.4, 0.4, scenes).exp()
    return (level + saturation * kept * color + paint).exp() * usable(scenes)


def _white_errors(
    generator: torch.Generator, points: Tensor, known: Tensor, not_raw: Tensor
) -> Tensor:
    """N x 2: how far each camera's white is off. An enhanced image was partly balanced."""
    count = len(points)
    noise = torch.randn(count, 2, generator=generator)
    sensor = noise * torch.where(known[:, None], 0.3, 1.0) * torch.tensor([0.13, 0.07])
    balanced = uniform(generator, 0.3, 1, count, 1) * points[:, :2].mean(1)
    return torch.where(not_raw[:, None], 0.6 * sensor - balanced, sensor)
