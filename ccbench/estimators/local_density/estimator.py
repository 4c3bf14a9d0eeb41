"""The estimator: a light and an expected error for each place, enlarged along the image's edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from ccbench.color.angles import angle, unit
from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, State
from ccbench.estimators.chroma_density.cameras import Acquaintance
from ccbench.estimators.chroma_density.estimator import ChromaDensity, thumbnails
from ccbench.estimators.chroma_density.grid import colors
from ccbench.estimators.local_density.cues import SIZE
from ccbench.estimators.local_density.design import DESIGNS
from ccbench.estimators.local_density.fusion import Fusion, findings_of
from ccbench.estimators.local_density.network import LocalNetwork
from ccbench.estimators.pixel_wise.planes import along_edges, squares
from ccbench.estimators.states import bounded, nest, part
from ccbench.estimators.tensors import chunks, weights_of, with_weights
from ccbench.imaging.image import Image

_IMAGES_PER_PASS = {"cpu": 8, "cuda": 256}
_MOST_DEGREES = 180.0
_RANGES = {"scale": (1e-3, 1e3), "factor": (1e-3, 1e3), "grey_share": (0, 1)}
_UNSTATED = {"design": 1, "grey_share": 0.0}
"""What a file of the first design means by leaving these out."""


@dataclass(frozen=True, eq=False)
class LocalDensity:
    """`chroma-density`, the network that finds the local lights, and the one that joins the two.

    Attributes:
        design: its number in `DESIGNS`.
        scale: from the networks' expected error to the stated one.
        factor: from an image's mean stated error to its `radius90`, which bounds the mean error.
        grey_share: the weight of the greyest pixels' light, where there is a second light.
    """

    whole: ChromaDensity
    design: int
    local: LocalNetwork
    fusion: Fusion
    scale: float = 1.0
    factor: float = 1.6
    grey_share: float = 0.0

    side = ChromaDensity.side

    @classmethod
    def around(cls, whole: ChromaDensity, design: int = max(DESIGNS)) -> Self:
        """With untrained networks of its own."""
        local = LocalNetwork(DESIGNS[design])
        return cls(whole, design, local, Fusion(DESIGNS[design], whole.network.domain))

    def to(self, device: torch.device | str) -> None:
        self.whole.to(device)
        self._own().to(device)

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        count = _IMAGES_PER_PASS[self.fusion.direct.weight.device.type]
        return [each for chunk in chunks(images, count) for each in self._estimates(chunk)]

    def state(self) -> State:
        settings = {name: getattr(self, name) for name in ("design", *_RANGES)}
        return nest({"whole": self.whole.state(), "own": State(settings, weights_of(self._own()))})

    @classmethod
    def from_state(cls, state: State) -> Self:
        own = part(state, "own")
        own = replace(own, settings={**_UNSTATED, **own.settings})
        whole = ChromaDensity.from_state(part(state, "whole"))
        model = cls.around(whole, int(bounded(own, "design", min(DESIGNS), max(DESIGNS))))
        with_weights(model._own(), own)
        numbers: dict[str, Any] = {key: bounded(own, key, *ends) for key, ends in _RANGES.items()}
        return replace(model, **numbers)

    def _own(self) -> nn.Module:
        return nn.ModuleDict({"local": self.local, "fusion": self.fusion})

    @torch.inference_mode()
    def _estimates(self, images: Sequence[Image]) -> list[Estimate]:
        whites, acquaintance = zip(*map(self.whole.white, images), strict=True)
        like = self.fusion.direct.weight
        known = like.new_tensor([each != Acquaintance.NO_MATRIX for each in acquaintance])
        divisors = like.new_tensor(np.array(whites))[..., None, None]
        picked, averaged = (
            planes.to(like.device) / divisors
            for planes in (thumbnails(images), squares(images, SIZE))
        )
        found = findings_of(self.whole.network, self.local, (picked, averaged), known)
        fused = self.fusion(found, self.grey_share)
        maps = torch.cat([fused.light, fused.doubt], 1).permute(0, 2, 3, 1).cpu().numpy()
        return list(map(self._estimate, maps, images, whites))

    def _estimate(self, square: Array, image: Image, white: Array) -> Estimate:
        small = image.reduced(SIZE)
        points, doubt = torch.from_numpy(along_edges(square, small)).split((2, 1), 2)
        light, degrees = _in_degrees(points, doubt, white)
        degrees = np.minimum(self.scale * degrees, _MOST_DEGREES)
        mean = float(degrees[small.mask].mean() if small.mask.any() else degrees.mean())
        radius = min(self.factor * mean, _MOST_DEGREES)
        return Estimate(light, mean, radius, {"uncertainty": degrees})


def _in_degrees(points: Tensor, doubt: Tensor, white: Array) -> tuple[Array, Array]:
    """Chroma and doubt on the last axis, as the camera's own lights and as angles between those."""
    light = colors(points).numpy() * white
    warmer = colors(doubt.clamp(1e-4, 2) * torch.tensor([1.0, 0.0])).numpy()
    return unit(light), (angle(light, light * warmer) + angle(light, light / warmer)) / 2
