"""The estimator: a light and an expected error for each place, enlarged along the image's edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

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
from ccbench.estimators.local_density.fusion import Fusion, findings_of
from ccbench.estimators.local_density.network import LocalNetwork
from ccbench.estimators.pixel_wise.planes import along_edges, squares
from ccbench.estimators.states import bounded, nest, part
from ccbench.imaging.image import Image

_IMAGES_PER_PASS = {"cpu": 8, "cuda": 256}
_MOST_DEGREES = 180.0


@dataclass(frozen=True, eq=False)
class LocalDensity:
    """`chroma-density`, the network that finds the local lights, and the one that joins the two.

    Attributes:
        scale: from the networks' expected error to the stated one.
        factor: from an image's mean stated error to its `radius90`, which bounds the mean error.
    """

    whole: ChromaDensity
    local: LocalNetwork
    fusion: Fusion
    scale: float = 1.0
    factor: float = 1.6

    side = ChromaDensity.side

    def to(self, device: torch.device | str) -> None:
        self.whole.to(device)
        self._own().to(device)

    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        count = _IMAGES_PER_PASS[self.whole.network.prior.device.type]
        chunks = (images[start : start + count] for start in range(0, len(images), count))
        return [estimate for chunk in chunks for estimate in self._estimates(chunk)]

    def state(self) -> State:
        weights = {name: each.cpu().numpy() for name, each in self._own().state_dict().items()}
        own = State({"scale": self.scale, "factor": self.factor}, weights)
        return nest({"whole": self.whole.state(), "own": own})

    @classmethod
    def from_state(cls, state: State) -> Self:
        whole, own = ChromaDensity.from_state(part(state, "whole")), part(state, "own")
        calibration = (bounded(own, name, 1e-3, 1e3) for name in ("scale", "factor"))
        model = cls(whole, LocalNetwork(), Fusion(), *calibration)
        networks = model._own().eval()
        networks.load_state_dict(
            {key: torch.tensor(own.arrays[key]) for key in networks.state_dict()}
        )
        return model

    def _own(self) -> nn.Module:
        return nn.ModuleDict({"local": self.local, "fusion": self.fusion})

    @torch.inference_mode()
    def _estimates(self, images: Sequence[Image]) -> list[Estimate]:
        whites, acquaintance = zip(*map(self.whole.white, images), strict=True)
        prior = self.whole.network.prior
        known = prior.new_tensor([each != Acquaintance.NO_MATRIX for each in acquaintance])
        divisors = prior.new_tensor(np.array(whites))[..., None, None]
        picked, averaged = (
            planes.to(prior.device) / divisors
            for planes in (thumbnails(images), squares(images, SIZE))
        )
        fused = self.fusion(findings_of(self.whole.network, self.local, (picked, averaged), known))
        maps = torch.cat([fused.light, fused.doubt], 1).permute(0, 2, 3, 1).cpu().numpy()
        return list(map(self._estimate, maps, images, whites))

    def _estimate(self, square: Array, image: Image, white: Array) -> Estimate:
        small = image.reduced(SIZE)
        points, doubt = torch.from_numpy(along_edges(square, small)).split((2, 1), 2)
        light, degrees = in_degrees(points, doubt, white)
        degrees = np.minimum(self.scale * degrees, _MOST_DEGREES)
        mean = float(degrees[small.mask].mean() if small.mask.any() else degrees.mean())
        radius = min(self.factor * mean, _MOST_DEGREES)
        return Estimate(light, mean, radius, {"uncertainty": degrees})


def in_degrees(points: Tensor, doubt: Tensor, white: Array) -> tuple[Array, Array]:
    """Chroma and doubt on the last axis, as the camera's own lights and as angles between those."""
    light = colors(points).numpy() * white
    warmer = colors(doubt.clamp(1e-4, 2) * torch.tensor([1.0, 0.0])).numpy()
    return unit(light), (angle(light, light * warmer) + angle(light, light / warmer)) / 2
