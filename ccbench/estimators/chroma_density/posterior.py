"""A probability over lights, and the answers that follow from it."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_SMOOTHING = 2e-4
"""A squared chord of 0.8 degrees. It keeps the median from snapping to the nearest cell."""


class Posterior(NamedTuple):
    """N x cells log-probabilities of N x 3 x cells lights at unit length.

    The last cell is grey, and stands for "no cast". Only a model for photos gives it any weight.
    """

    log_probability: Tensor
    lights: Tensor

    def times(self, whites: Tensor) -> "Posterior":
        """For images whose channels are multiplied by these N x 3 gains."""
        return Posterior(self.log_probability, unit_lights(self.lights * whites[..., None]))

    def cosines(self, lights: Tensor) -> Tensor:
        """N x cells, to one unit light for each image."""
        return (lights[..., None] * self.lights).sum(1)

    def median(self, rounds: int = 8) -> Tensor:
        """The light with the least expected angular error, by Weiszfeld's iteration."""
        probability = self.log_probability.exp()
        light = self._mean(probability)
        for _ in range(rounds):
            nearness = (2 + _SMOOTHING - 2 * self.cosines(light).detach()).rsqrt()
            light = self._mean(probability * nearness)
        return light

    def expected_error(self, lights: Tensor) -> Tensor:
        """In degrees, were these the estimates."""
        chords = (lights[..., None] - self.lights).square().sum(1).sqrt()
        return (self.log_probability.exp() * torch.rad2deg(2 * (chords / 2).asin())).sum(1)

    def _mean(self, weights: Tensor) -> Tensor:
        return functional.normalize((weights[:, None] * self.lights).sum(2), dim=1)


def unit_lights(lights: Tensor) -> Tensor:
    return lights * lights.square().sum(1, keepdim=True).rsqrt()
