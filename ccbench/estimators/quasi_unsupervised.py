"""Bianco and Cusano, "Quasi-unsupervised color constancy", CVPR 2019.

A network that cannot see colour weighs each pixel by how grey its surface looks. The light is
the weighted mean of the pixels.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.estimators.network import TINY, LightNetwork, NetworkEstimator, Output

_CUES = 7
_LEVELS = 1024


def colorless(planes: Tensor) -> Tensor:
    """The equalised intensity, and the direction of each channel's gradient."""
    padded = functional.pad(planes, (1, 1, 1, 1), "replicate")
    across = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2]
    down = padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
    # The floor follows the channel's own level, so that no gain on it changes the result.
    floor = (0.01 * planes).square() + 1e-12 * planes.mean((2, 3), keepdim=True).square() + 1e-30
    scale = (across.square() + down.square() + floor).rsqrt()
    return torch.cat([_equalised(planes), across * scale, down * scale], 1)


def _equalised(planes: Tensor) -> Tensor:
    """From -1 to 1. The geometric mean of the channels keeps its order under any gains."""
    intensity = (planes[:, :1] * planes[:, 1:2] * planes[:, 2:]).flatten(1).sqrt().sqrt().sqrt()
    levels = (intensity / intensity.amax(1, keepdim=True).clamp(min=TINY) * (_LEVELS - 1)).long()
    counts = intensity.new_zeros(len(planes), _LEVELS).scatter_add_(
        1, levels, torch.ones_like(intensity)
    )
    ranks = counts.cumsum(1).gather(1, levels) / levels.shape[1]
    return (2 * ranks - 1).view_as(planes[:, :1])


class WeightNetwork(LightNetwork):
    """An encoder and a decoder with skips. They widen and deepen with the size."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        widths = [
            min(size // 4 << level, size * 3 // 2, 512) for level in range(size.bit_length() - 3)
        ]
        self.down = nn.ModuleList(nn.Conv2d(*pair, 4, 2, 1) for pair in pairwise([_CUES, *widths]))
        outputs = [*widths[-2::-1], 8]
        inputs = [widths[-1], *(2 * width for width in outputs[:-1])]
        self.up = nn.ModuleList(
            nn.ConvTranspose2d(*pair, 4, 2, 1) for pair in zip(inputs, outputs, strict=True)
        )
        self.weigh = nn.Sequential(nn.Conv2d(8 + _CUES, 16, 1), nn.ReLU(), nn.Conv2d(16, 1, 1))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, planes: Tensor) -> Output:
        features = colorless(planes).contiguous(memory_format=torch.channels_last)
        skips = []
        for layer in self.down:
            skips.append(features)
            features = functional.leaky_relu(layer(features), 0.2)
        for layer, skip in zip(self.up, reversed(skips), strict=True):
            features = torch.cat([layer(features, output_size=skip.shape[2:]).relu(), skip], 1)
        weights = self.weigh(features).float().sigmoid()
        light = (weights * planes).mean((2, 3))
        return Output(light, torch.zeros_like(light[:, 0]), weights[:, 0])


class QuasiUnsupervised(NetworkEstimator):
    architecture = WeightNetwork
    map_name = "weight"
