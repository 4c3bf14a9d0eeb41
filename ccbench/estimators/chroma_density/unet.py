"""The U-Net over log-chroma, which turns histograms into a logit for each light.

A change of light only shifts a histogram, so what it learns under one light holds under all.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.estimators.tensors import convolution

WIDTH = 16
SUMMARY = 4 * WIDTH


def doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2.0)


def packed(planes: list[Tensor]) -> Tensor:
    """Joined with channels last in memory, where convolution is fastest."""
    return torch.cat(planes, 1).contiguous(memory_format=torch.channels_last)


class UNet(nn.Module):
    """Gives a logit for each half bin, and a summary of the histograms and the `context`."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.down1 = convolution(inputs, WIDTH)
        self.down2 = convolution(WIDTH, 2 * WIDTH, 2)
        self.down3 = convolution(2 * WIDTH, 3 * WIDTH, 2)
        self.down4 = convolution(3 * WIDTH, SUMMARY, 2)
        self.whole = nn.Linear(SUMMARY, SUMMARY)
        self.up4 = nn.Sequential(convolution(SUMMARY, SUMMARY), nn.Conv2d(SUMMARY, 3 * WIDTH, 1))
        self.up3 = convolution(3 * WIDTH, 2 * WIDTH)
        self.up2 = convolution(2 * WIDTH, WIDTH)
        self.up1 = nn.Sequential(convolution(WIDTH, WIDTH // 2), nn.Conv2d(WIDTH // 2, 4, 1))

    def forward(self, planes: Tensor, context: Tensor | float) -> tuple[Tensor, Tensor]:
        first = self.down1(planes)
        second = self.down2(first)
        third = self.down3(second)
        fourth = self.down4(third)
        summary = self.whole(fourth.mean((2, 3))).relu() + context
        rising = self.up4(fourth + summary[..., None, None])
        for layer, skip in ((self.up3, third), (self.up2, second), (self.up1, first)):
            rising = layer(doubled(rising) + skip)
        logits = 3 * functional.pixel_shuffle(rising, 2).flatten(1)
        return logits, summary
