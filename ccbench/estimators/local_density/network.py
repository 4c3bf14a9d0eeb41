"""The network that weighs the cues: whose votes count, and which window speaks for each place.

It paints no colour of its own. It draws patterns that take their colours from the image. Each
cell's density is then a mixture of the pooled votes around it, and `Retinex` carries its mean
across coloured surfaces. This helps what is learnt on made scenes to hold on real ones.
"""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.estimators.local_density.cues import FEATURES, KINDS, REACHES, Cues, cues_of, pooled
from ccbench.estimators.local_density.design import Design
from ccbench.estimators.local_density.patterns import colored_patterns
from ccbench.estimators.local_density.retinex import Retinex
from ccbench.estimators.network import weighted_mean
from ccbench.estimators.tensors import convolution

_WINDOWS = KINDS * (len(REACHES) + 1) + 1
_LARGEST_OFFSET = 0.25
"""In log-chroma: how far a vote may be moved for a surface that is not quite grey."""


class Local(NamedTuple):
    """Of N images, in log-chroma.

    Attributes:
        light: N x 2 x H x W.
        doubt: N x 1 x H x W, the expected distance to the true light.
        odds: N, the log-odds that there is more than one light.
        mask: N x 1 x H x W, the share of each cell that is usable.
        patterned: N x 2 x H x W, the variation that the patterns alone give.
    """

    light: Tensor
    doubt: Tensor
    odds: Tensor
    mask: Tensor
    patterned: Tensor


class LocalNetwork(nn.Module):
    """Takes planes and `known` as `DensityNetwork` does."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        first, _, third, last = design.widths
        steps = list(pairwise(design.widths))
        self.white_votes = design.patterns > 0
        drawn = design.patterns + 2 if design.patterns else 0
        self.outputs = (KINDS, 2, _WINDOWS + self.white_votes, 2, 1, 2, drawn)
        self.first = convolution(FEATURES, first)
        self.down = nn.ModuleList(convolution(fine, coarse, 2) for fine, coarse in steps)
        middle = (convolution(third, third) for _ in range(design.middle))
        self.down[1] = nn.Sequential(self.down[1], *middle)
        self.camera = nn.Sequential(nn.Linear(5, 32), nn.ReLU(), nn.Linear(32, first))
        self.whole = nn.Sequential(nn.Linear(2 * last, last), nn.ReLU())
        self.up = nn.ModuleList(convolution(coarse, fine) for fine, coarse in reversed(steps))
        self.last = nn.Sequential(convolution(first, first), nn.Conv2d(first, sum(self.outputs), 1))
        self.retinex = Retinex()
        self.doubt = nn.Sequential(nn.Conv2d(5, 8, 1), nn.ReLU(), nn.Conv2d(8, 1, 1))
        self.odds = nn.Sequential(nn.Linear(last + 3, 32), nn.ReLU(), nn.Linear(32, 1))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, planes: Tensor, known: Tensor) -> Local:
        with torch.autocast(planes.device.type, enabled=False):
            cues = cues_of(planes)
            centre, known = cues.centre.flatten(1), known[:, None]
            camera = torch.cat([2 * centre * known, 2 * centre * (1 - known), known], 1)
            outputs, summary = self._decided(cues.features, camera)
            trust, offsets, choice, sameness, share, unease, drawn = outputs.split(self.outputs, 1)
            patterned = _patterned(cues, drawn)
            light, scatter = self._voted(cues, patterned, trust, offsets, choice)
            surfaces = cues.votes[:, 0] - light
            light = light + 1.3 * (share + 1).sigmoid() * self.retinex(
                surfaces, sameness, cues.mask
            )

            variation = (light - weighted_mean(light, cues.mask)).detach()
            sizes = [_squared(each).detach() for each in (variation, cues.votes[:, 0] - light)]
            signs = (torch.cat([*sizes, scatter], 1) + 1e-4).log() / 2 + 2.5
            doubt = 0.1 * functional.softplus(self.doubt(torch.cat([signs, unease], 1))) + 0.005
            odds = self.odds(torch.cat([summary, signs.mean((2, 3))], 1))[:, 0]
            return Local(light + cues.centre, doubt.contiguous(), odds, cues.mask, patterned)

    def _decided(self, features: Tensor, camera: Tensor) -> tuple[Tensor, Tensor]:
        """The U-Net's planes, and its summary of the whole image."""
        first = self.first(features.contiguous(memory_format=torch.channels_last))
        skips = [first + self.camera(camera)[..., None, None]]
        for block in self.down:
            skips.append(block(skips[-1]))
        rising = skips.pop()
        summary = self.whole(torch.cat([rising.mean((2, 3)), rising.amax((2, 3))], 1))
        rising = rising + summary[..., None, None]
        for block in self.up:
            rising = functional.interpolate(block(rising), scale_factor=2.0, mode="bilinear")
            rising = rising + skips.pop()
        return self.last(rising).contiguous(), summary

    def _voted(
        self, cues: Cues, patterned: Tensor, trust: Tensor, offsets: Tensor, choice: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The mean and the variance of each cell's density: over the windows, and its own vote.

        Votes are pooled with the patterns taken out, so that they count across a shadow's edge.
        """
        votes = cues.votes + (_LARGEST_OFFSET * (offsets / 4).tanh() - patterned)[:, None]
        weights = cues.weights * (6 * (trust / 3).tanh()).exp()[:, :, None]
        white = [-(cues.centre + patterned)[:, None]] if self.white_votes else []
        windows = torch.cat([pooled(votes, weights).flatten(1, 2), votes[:, :1], *white], 1)
        shares = choice.softmax(1)[:, :, None]
        light = (shares * windows).sum(1)
        with torch.no_grad():
            scatter = (shares * (windows - light[:, None]).square()).sum((1, 2))[:, None]
        return light + patterned, scatter


def _patterned(cues: Cues, drawn: Tensor) -> Tensor:
    points = cues.votes[:, 0]
    if not drawn.shape[1]:
        return torch.zeros_like(points)
    return colored_patterns(drawn[:, 2:].tanh(), drawn[:, :2], points, cues.mask)


def _squared(points: Tensor) -> Tensor:
    return points.square().sum(1, keepdim=True)
