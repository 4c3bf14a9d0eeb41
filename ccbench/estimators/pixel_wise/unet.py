"""The U-Net of Kim et al. (2021), at any width and depth."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.estimators.network import weighted_mean
from ccbench.estimators.tensors import convolution, usable

_FLOOR = 1e-3
"""Of the mean level. The published 1e-8 makes one empty channel the largest input by far."""


@dataclass(frozen=True)
class Shape:
    """`width` is the first level's channels, `depth` the number of levels, `size` the side."""

    width: int
    depth: int
    size: int

    @property
    def step(self) -> int:
        """What the side must be a multiple of."""
        return int(2 ** (self.depth - 1))


PAPER_SHAPE = Shape(width=64, depth=8, size=256)


def log_chroma(planes: Tensor) -> Tensor:
    """Positive RGB on axis 1 to u = ln(R/G) and v = ln(B/G)."""
    logs = planes.log()
    return logs[:, ::2] - logs[:, 1:2]


def _block(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(convolution(inputs, outputs), convolution(outputs, outputs))


class UNet(nn.Module):
    """From N x 3 linear planes to the light's u and v at every pixel.

    The balanced image's u and v, which the papers name as the output, are the input's less these.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        widths = [shape.width * 2 ** min(level, 3) for level in range(shape.depth)]
        self.down = nn.ModuleList(map(_block, [3, *widths], widths))
        skips = widths[-2::-1]
        narrow = [min(width, 4 * shape.width) for width in skips]
        self.up = nn.ModuleList(map(convolution, widths[::-1], narrow))
        self.merge = nn.ModuleList(_block(n + s, s) for n, s in zip(narrow, skips, strict=True))
        self.last = nn.Conv2d(shape.width, 2, 1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, planes: Tensor) -> Tensor:
        skips = [self.down[0](_inputs(planes))]
        for block in self.down[1:]:
            skips.append(block(functional.max_pool2d(skips[-1], 2)))
        rising = skips.pop()
        for up, merge in zip(self.up, self.merge, strict=True):
            rising = up(functional.interpolate(rising, scale_factor=2.0))
            rising = merge(torch.cat([skips.pop(), rising], 1))
        return self.last(rising).float().contiguous()


def _inputs(planes: Tensor) -> Tensor:
    """u, v and ln G, at an exposure that the image's mean sets. Masked pixels are black."""
    level = weighted_mean(planes.mean(1, keepdim=True), usable(planes))
    planes = planes / level.clamp(min=1e-30) + _FLOOR
    inputs = torch.cat([log_chroma(planes), planes[:, 1:2].log() / 4], 1)
    return inputs.contiguous(memory_format=torch.channels_last)
