"""Gong, "Convolutional Mean: a simple convolutional neural network for illuminant estimation",
BMVC 2019.
"""

import torch
from torch import Tensor, nn

from ccbench.estimators.network import (
    TINY,
    LightNetwork,
    NetworkEstimator,
    Output,
    exposed,
    recolored,
)

# The exposure, and the stretch of colour differences, at which it learns soonest.
GAIN = 3.0
SATURATION = 4.0


class ConvMeanNetwork(LightNetwork):
    """1,137 parameters for the light, and 15 for a single-shot score."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.features = nn.Sequential(
            nn.Conv2d(3, 7, 3, padding=1),
            nn.MaxPool2d(2),
            nn.ReLU(),
            nn.Conv2d(7, 14, 3, padding=1),
            nn.MaxPool2d(2),
            nn.ReLU(),
        )
        self.local = nn.Conv2d(14, 3, 1)
        self.score = nn.Conv2d(14, 1, 1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def initialise(self) -> None:
        """Start from grey, so that no output begins behind its ReLU."""
        assert self.local.bias is not None
        nn.init.normal_(self.local.weight, std=0.03)
        nn.init.constant_(self.local.bias, 1.0)

    def forward(self, planes: Tensor) -> Output:
        stretch = SATURATION * torch.eye(3, device=planes.device) + (1 - SATURATION) / 3
        features = self.features(recolored(exposed(planes).sqrt(), GAIN * stretch))
        with torch.autocast(planes.device.type, enabled=False):
            features = features.float()
            local = self.local(features).relu()
            score = self.score(features.mean((2, 3), keepdim=True)).flatten()
            return Output(local.mean((2, 3)) + TINY, score, local[:, 1])


class ConvMean(NetworkEstimator):
    architecture = ConvMeanNetwork
