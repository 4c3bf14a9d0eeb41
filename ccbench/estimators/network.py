"""What the networks share: how they are shown an image, how they are run, and how they are kept."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from ccbench.color.arrays import Array
from ccbench.estimators.base import Estimate, State
from ccbench.estimators.camera import positive
from ccbench.estimators.states import bounded, shaped
from ccbench.estimators.tensors import chunks, planes_of, times, weights_of, with_weights
from ccbench.imaging.image import Image

SMALLEST_SIZE, LARGEST_SIZE = 48, 1024
PIXELS_PER_PASS = {"cpu": 2**16, "cuda": 2**23}
MIDDLE_GREY = 0.18
TINY = 1e-6


@dataclass(frozen=True, eq=False)
class Framing:
    """Squashes an image to size x size, and divides it by the white of the training camera."""

    size: int
    white: Array

    def planes(self, images: Sequence[Image]) -> Tensor:
        """N x 3 x size x size, each image scaled to a maximum of 1."""
        planes = planes_of(image.resized(self.size, self.size).pixels for image in images)
        planes /= torch.tensor(self.white / self.white.min(), dtype=planes.dtype)[:, None, None]
        return at_most_one(planes)

    def restored(self, lights: Array) -> Array:
        """A network's lights in the camera's RGB, at unit length."""
        return positive(lights * self.white)


def at_most_one(planes: Tensor) -> Tensor:
    return planes / planes.amax((1, 2, 3), keepdim=True).clamp(min=1e-37)


def weighted_mean(planes: Tensor, weights: Tensor) -> Tensor:
    """Over the last two axes, which are kept."""
    total = weights.sum((-2, -1), keepdim=True) + 1e-9
    return (planes * weights).sum((-2, -1), keepdim=True) / total


def exposed(planes: Tensor) -> Tensor:
    """Linear planes, scaled so that the unmasked pixels of each image average middle grey."""
    brightness = planes[:, 0] + planes[:, 1] + planes[:, 2]
    mean = brightness.sum((1, 2)) / (3 * (brightness > 0).sum((1, 2)).clamp(min=1))
    return planes * (MIDDLE_GREY / mean.clamp(min=1e-30))[:, None, None, None]


def recolored(planes: Tensor, matrix: Tensor) -> Tensor:
    """Planes times a colour matrix, with channels last in memory, where convolution is fastest."""
    with torch.autocast(planes.device.type, enabled=False):  # A rounded matrix would be a cast.
        return times(planes, matrix).contiguous(memory_format=torch.channels_last)


class Output(NamedTuple):
    """N x 3 lights at any scale, N uncertainty scores, and an N x h x w map."""

    light: Tensor
    score: Tensor
    map: Tensor


class LightNetwork(nn.Module):
    """From the planes of a `Framing` of this size to an `Output`."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def initialise(self) -> None:
        """Set the weights from which training starts, where PyTorch's own do not serve."""


class NetworkEstimator:
    """A network as an estimator. Its score is reported if it was trained as `scored`."""

    architecture: ClassVar[type[LightNetwork]]
    map_name: ClassVar[str | None] = None

    def __init__(self, network: LightNetwork, white: Array, scored: bool = False) -> None:
        self.network = network.eval()
        self.framing = Framing(network.size, white)
        self.scored = scored

    @property
    def side(self) -> int:
        """Enough for the short side of a 2:1 image to fill the square."""
        return 2 * self.framing.size

    def to(self, device: torch.device | str) -> None:
        self.network.to(device)

    @torch.inference_mode()
    def estimate(self, images: Sequence[Image]) -> list[Estimate]:
        outputs = (self.network(planes) for planes in self._batches(images))
        return [estimate for output in outputs for estimate in self._estimates(output)]

    @torch.inference_mode()
    def flops(self) -> int:
        """Of one pass: the colour matrix and the convolutions, with a multiply-add as two.

        PyTorch's own counter gives the same, and takes a second to start.
        """
        size, network = self.framing.size, copy.deepcopy(self.network)
        products = [9 * size**2]

        def count(layer: nn.Conv2d, _: object, output: Tensor) -> None:
            products.append(output.numel() * layer.weight[0].numel())

        for layer in network.modules():
            if isinstance(layer, nn.Conv2d):
                layer.register_forward_hook(count)
        network(torch.ones(1, 3, size, size, device=self._device))
        return 2 * sum(products)

    def state(self) -> State:
        arrays = {"white": self.framing.white.astype(np.float64), **weights_of(self.network)}
        return State({"size": self.framing.size, "scored": self.scored}, arrays)

    @classmethod
    def from_state(cls, state: State) -> Self:
        network = cls.architecture(int(bounded(state, "size", SMALLEST_SIZE, LARGEST_SIZE)))
        white, scored = shaped(state, "white", 3), bool(state.settings["scored"])
        return cls(with_weights(network, state), white, scored)

    @property
    def _device(self) -> torch.device:
        return next(self.network.parameters()).device

    def _batches(self, images: Sequence[Image]) -> Iterator[Tensor]:
        for some in chunks(images, PIXELS_PER_PASS[self._device.type] // self.framing.size**2):
            yield self.framing.planes(some).to(self._device)

    def _estimates(self, output: Output) -> list[Estimate]:
        lights, scores, maps = (part.cpu().numpy() for part in output)
        return [
            Estimate(
                light,
                float(score) if self.scored else None,
                maps={self.map_name: plane} if self.map_name else {},
            )
            for light, score, plane in zip(self.framing.restored(lights), scores, maps, strict=True)
        ]
