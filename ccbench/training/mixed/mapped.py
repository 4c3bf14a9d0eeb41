"""Real scenes with their light maps, as batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import torch
from torch import Tensor

from ccbench.color.arrays import Array
from ccbench.data.mixed.lsmi import Mixtures
from ccbench.estimators.chroma_density.cameras import Acquaintance, Cameras
from ccbench.estimators.pixel_wise.planes import squares
from ccbench.imaging.image import Image
from ccbench.training.augment import Crops, random_views, resample
from ccbench.training.examples import Examples
from ccbench.training.mixed.lit import Lit

_CROPS = Crops(smallest=0.3**0.5, degrees=0, aspect=0)
"""LSMI's: a square of 30 to 100% of the area."""
_LAYERS = (3, 3, 1, 1)
_FAINTEST = 1e-2
_SAME_LIGHT = 0.02


@dataclass(frozen=True, eq=False)
class MappedScenes:
    """`layers` has the planes, light, valid and alpha of a `Lit`, in float16."""

    layers: Tensor
    known: Tensor
    swing: Tensor

    @classmethod
    def of(cls, examples: Examples, size: int, device: torch.device) -> Self:
        layers = torch.empty(len(examples), sum(_LAYERS), size, size, dtype=torch.float16)
        known, swing = torch.empty(len(examples)), torch.empty(len(examples), 3)
        for row, (image, (light, ends)) in enumerate(
            zip(examples.images(2 * size), _truths(examples, size), strict=True)
        ):
            white, acquaintance = Cameras().white(image.matrix)
            planes = squares([image], size)[0] / torch.tensor(white)[:, None, None]
            lights = _green_at_one(np.where(light.mask[..., None], light.pixels / white, 1))
            ends = _ends(lights[light.mask]) if ends is None else _green_at_one(ends / white)
            alpha, difference = _two_lights(lights, ends)
            truth = torch.tensor(np.dstack([lights, light.mask, alpha])).permute(2, 0, 1)
            layers[row] = torch.cat([planes, truth])
            known[row] = float(acquaintance != Acquaintance.NO_MATRIX)
            swing[row] = torch.tensor(difference)
        return cls(layers.to(device), known.to(device), swing.to(device))

    def __len__(self) -> int:
        return len(self.layers)

    def batch(self, generator: torch.Generator, count: int) -> Lit:
        rows = torch.randint(len(self), (count,), generator=generator)
        views = random_views(generator, count, _CROPS)
        layers = resample(self.layers[rows].float(), views, self.layers.shape[-1], "nearest")
        planes, light, valid, alpha = layers.split(_LAYERS, 1)
        return Lit(planes, self.known[rows], light, valid, alpha, self.swing[rows])


def _truths(examples: Examples, size: int) -> Iterator[tuple[Image, Array | None]]:
    """Each map, and the lights that it is mixed from, where the data set names them."""
    for owner, id_ in zip(examples.owners, examples.ids, strict=True):
        maps = examples.pool.truths[owner].maps
        assert maps is not None
        lights = maps.shots[id_].lights if isinstance(maps, Mixtures) else None
        yield Image.of(maps(id_)).resized(size, size), lights


def _green_at_one(lights: Array) -> Array:
    lights = np.maximum(lights, _FAINTEST * lights.max(axis=-1, keepdims=True))
    return np.asarray(lights / lights[..., 1:2])


def _ends(lights: Array) -> Array:
    """The two ends of the line along which a map's lights lie; one light if it hardly varies."""
    mean, axes = cv2.PCACompute(lights, np.empty(0), maxComponents=1)
    low, high = np.quantile((lights - mean) @ axes[0], [0.005, 0.995])
    return np.asarray(mean if high - low < _SAME_LIGHT else mean + np.outer([high, low], axes[0]))


def _two_lights(lights: Array, ends: Array) -> tuple[Array, Array]:
    """The `alpha` and `swing` of a `Lit`."""
    if len(ends) != 2:
        return np.ones(lights.shape[:2]), np.zeros(3)
    swing = ends[0] - ends[1]
    return ((lights - ends[1]) @ swing / (swing @ swing + 1e-12)).clip(0, 1), swing
