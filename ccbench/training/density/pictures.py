"""Finished pictures whose balance is right: real photos, and raw scenes rendered as a camera would.

All are linear sRGB from 0 to 1, as N x 3 x 64 x 64 planes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ccbench.color.spaces import camera_to_srgb
from ccbench.estimators.chroma_density.cameras import Cameras
from ccbench.estimators.chroma_density.estimator import ChromaDensity
from ccbench.estimators.chroma_density.grid import colors
from ccbench.estimators.chroma_density.network import SIZE
from ccbench.estimators.tensors import times
from ccbench.training.augment import Crops, random_views, resample, uniform
from ccbench.training.density.scenes import Scenes
from ccbench.training.examples import Examples
from ccbench.training.inputs import photo_image

USUAL_MATRIX = torch.tensor([[1.75, -0.65, -0.1], [-0.17, 1.62, -0.45], [0.02, -0.45, 1.43]])
"""From a typical sensor's balanced RGB to linear sRGB."""

_PHOTO_CROPS = Crops(smallest=0.35, degrees=20, aspect=0.25)
_SCENE_CROPS = Crops(smallest=0.6, degrees=10, aspect=0.15)
_PHOTO_SHARE = 0.35
_PAINTED_SHARE = 0.3
_LUMA = torch.tensor([0.2126, 0.7152, 0.0722])


@dataclass(frozen=True, eq=False)
class ToneCurves:
    """A power for contrast, then a shoulder. Black and white stay where they are."""

    contrast: Tensor
    shoulder: Tensor

    @classmethod
    def random(cls, generator: torch.Generator, count: int, device: torch.device) -> Self:
        contrast = uniform(generator, 0.95, 1.5, count, 1, 1, 1)
        shoulder = (uniform(generator, 0, 1, count, 1, 1, 1) + 2 * (contrast - 0.95)).exp()
        return cls(contrast.to(device), shoulder.to(device))

    def applied(self, planes: Tensor) -> Tensor:
        return bent(powered(planes, self.contrast), self.shoulder)

    def undone(self, planes: Tensor) -> Tensor:
        return powered(bent(planes, 1 / self.shoulder), 1 / self.contrast)


def powered(planes: Tensor, powers: Tensor) -> Tensor:
    return (planes.clamp(1e-9, 1).log() * powers).exp()


def bent(planes: Tensor, gains: Tensor) -> Tensor:
    """Gains in the shadows that fade towards white."""
    return gains * planes / (1 + (gains - 1) * planes)


@dataclass(frozen=True, eq=False)
class Pictures:
    """Photos at 256 x 256, raw scenes, and each scene's matrix to linear sRGB."""

    photos: Tensor
    scenes: Scenes | None
    matrices: Tensor

    @classmethod
    def of(cls, files: Sequence[Path], examples: Examples, device: torch.device) -> Self:
        side = ChromaDensity.side
        photos = torch.empty(len(files), 3, side, side, dtype=torch.float16, device=device)
        for photo, file in zip(photos, files, strict=True):
            pixels = photo_image(file, 2 * side).resized(side, side).pixels
            photo[:] = torch.from_numpy(pixels).permute(2, 0, 1).clamp(0, 1)
        usual = USUAL_MATRIX.numpy()
        matrices = [usual if each is None else camera_to_srgb(each) for each in examples.matrices]
        scenes = Scenes.of(examples, Cameras(), device) if len(examples) else None
        return cls(photos, scenes, torch.tensor(np.array(matrices)).float())

    def batch(self, generator: torch.Generator, count: int) -> Tensor:
        """In random order. Masked pixels are zero, and no others are."""
        share = 1 if self.scenes is None else _PHOTO_SHARE if len(self.photos) else 0
        photos = round(share * count)
        parts = [self._photos(generator, photos)] if photos else []
        if self.scenes is not None and photos < count:
            parts.append(self._rendered(self.scenes, generator, count - photos))
        planes = torch.cat(parts)[torch.randperm(count, generator=generator)]
        mask = planes.amax(1, keepdim=True) > 0
        planes = times(planes, _styles(generator, count)).clamp(1e-9, 1)
        return _painted(generator, planes) * mask

    def _photos(self, generator: torch.Generator, count: int) -> Tensor:
        rows = torch.randint(len(self.photos), (count,), generator=generator)
        views = random_views(generator, count, _PHOTO_CROPS)
        planes = resample(self.photos[rows].float(), views, SIZE, "nearest")
        powers = (0.1 * torch.randn(count, 1, 1, 1, generator=generator)).exp()
        exposures = (0.15 * torch.randn(count, 1, 1, 1, generator=generator)).exp()
        return powered(planes * exposures.to(planes.device), powers.to(planes.device))

    def _rendered(self, scenes: Scenes, generator: torch.Generator, count: int) -> Tensor:
        """As cameras do, this leaves a little of a warm light, and does not balance exactly."""
        rows = torch.randint(len(scenes), (count,), generator=generator)
        views = random_views(generator, count, _SCENE_CROPS)
        planes = resample(scenes.planes[rows].float(), views, SIZE, "nearest")
        for axis in (3, 2):  # no photo has a hole where a chart was
            planes = torch.where(planes.amax(1, keepdim=True) > 0, planes, planes.flip(axis))
        mask = planes.amax(1, keepdim=True) > 0
        removed = 1 - 0.25 * uniform(generator, 0, 1, count, 1).square()
        slips = colors(torch.randn(count, 2, generator=generator) * torch.tensor([0.05, 0.012]))
        lights = scenes.lights[rows] ** removed.to(planes.device) * slips.to(planes.device)
        planes = planes / lights[..., None, None]
        mean = planes.sum((1, 2, 3), keepdim=True) / (3 * mask.sum((1, 2, 3), keepdim=True) + 1)
        key = uniform(generator, -2.7, -1.2, count, 1, 1, 1).exp().to(planes.device)
        planes = times((planes * key / (mean + 1e-9)).clamp(max=1), self.matrices[rows])
        return ToneCurves.random(generator, count, planes.device).applied(planes) * mask


def _painted(generator: torch.Generator, planes: Tensor) -> Tensor:
    """Some with a bold backdrop: one colour over a region that follows the picture's own edges."""
    count = len(planes)
    blobs = torch.randn(count, 1, 3, 3, generator=generator).to(planes.device)
    mixture = torch.randn(count, 3, 1, 1, generator=generator).to(planes.device)
    field = (planes.sqrt() * mixture).sum(1, keepdim=True)
    field = (field - field.mean((2, 3), True)) / (field.std((2, 3), keepdim=True) + 1e-3)
    field = field + functional.interpolate(blobs, SIZE, mode="bilinear")
    chosen = torch.rand(count, 1, generator=generator) < _PAINTED_SHARE
    paint = colors(chosen * torch.randn(count, 2, generator=generator) * torch.tensor([1.5, 0.9]))
    paint = (paint / paint.amax(1, keepdim=True))[..., None, None].to(planes.device)
    return planes * (1 + (8 * field).sigmoid() * (paint - 1))


def _styles(generator: torch.Generator, count: int) -> Tensor:
    """Matrices that keep grey: more or less saturation, and for some a turn of every hue.

    Photographers choose bolder colours than data sets hold. A few pictures lose all colour.
    """
    saturation = (0.1 + 0.2 * torch.randn(count, 1, 1, generator=generator)).exp()
    saturation *= torch.rand(count, 1, 1, generator=generator) > 0.02
    grey = _LUMA.expand(3, 3)
    orders = torch.rand(count, 3, generator=generator).argsort(1)
    kept = torch.rand(count, 1, generator=generator) > 0.2
    turns = torch.eye(3)[torch.where(kept, torch.arange(3), orders)]
    return (grey + saturation * (torch.eye(3) - grey)) @ turns
