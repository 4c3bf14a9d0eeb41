"""The network: from a thumbnail to histograms of its colours, and from those to a density.

A small convolutional trunk looks at the picture. It weights the pixels of four histograms, and
lets each patch vote for a light. With four fixed histograms, of pixels and of edges, these feed a
U-Net over log-chroma, whose softmax is the density. A change of light only shifts a histogram,
so what the U-Net learns under one light holds under all.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.estimators.chroma_density.grid import cell_offsets, chroma, colors, histograms
from ccbench.estimators.chroma_density.posterior import Posterior, unit_lights
from ccbench.estimators.network import at_most_one, weighted_mean
from ccbench.imaging.image import Domain

SIZE = 64
_LEARNT_HISTOGRAMS = 4
_TRUNK, _WIDTH = 12, 16
_LEVELS = 9


class _Look(NamedTuple):
    """`spread`: how much wider chroma ranges than on a sensor. `floor`: the darkest level."""

    spread: float
    floor: float


_LOOKS = {"raw": _Look(1.0, 1e-4), "photo": _Look(1.6, 1e-3)}


def _block(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2.0)


def _packed(planes: list[Tensor]) -> Tensor:
    return torch.cat(planes, 1).contiguous(memory_format=torch.channels_last)


class _Trunk(nn.Module):
    """Gives weights at half size, votes at an eighth, and a summary of the whole picture."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fine = _block(4, width, 2, kernel=4)
        self.middle = _block(width, 2 * width, 2)
        self.coarse = nn.Sequential(_block(2 * width, 3 * width, 2), _block(3 * width, 3 * width))
        self.whole = _block(3 * width, 4 * width, 2)
        self.context = nn.Linear(4 * width, 3 * width)
        self.narrow = nn.Conv2d(3 * width, 2 * width, 1)
        self.middle_weights = nn.Conv2d(2 * width, 4 * _LEARNT_HISTOGRAMS, 1)
        self.fine_weights = nn.Conv2d(width, _LEARNT_HISTOGRAMS, 1)
        self.votes = nn.Conv2d(3 * width, 3, 1)
        nn.init.zeros_(self.votes.weight)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine = self.fine(planes)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        summary = self.whole(coarse).mean((2, 3))
        coarse = coarse + self.context(summary)[..., None, None]
        middle = (middle + _doubled(self.narrow(coarse))).relu()
        weights = functional.pixel_shuffle(self.middle_weights(middle), 2) + self.fine_weights(fine)
        return (weights.contiguous() - 2).sigmoid(), self.votes(coarse).contiguous(), summary


class _UNet(nn.Module):
    """Gives a logit for each half bin, and a summary of the histograms."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.down1 = _block(inputs, width)
        self.down2 = _block(width, 2 * width, 2)
        self.down3 = _block(2 * width, 3 * width, 2)
        self.down4 = _block(3 * width, 4 * width, 2)
        self.whole = nn.Linear(4 * width, 4 * width)
        self.up4 = nn.Sequential(_block(4 * width, 4 * width), nn.Conv2d(4 * width, 3 * width, 1))
        self.up3 = _block(3 * width, 2 * width)
        self.up2 = _block(2 * width, width)
        self.up1 = nn.Sequential(_block(width, width // 2), nn.Conv2d(width // 2, 4, 1))

    def forward(self, planes: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        first = self.down1(planes)
        second = self.down2(first)
        third = self.down3(second)
        fourth = self.down4(third)
        summary = self.whole(fourth.mean((2, 3))).relu() + context
        rising = self.up4(fourth + summary[..., None, None])
        for block, skip in ((self.up3, third), (self.up2, second), (self.up1, first)):
            rising = block(_doubled(rising) + skip)
        logits = 3 * functional.pixel_shuffle(rising, 2).flatten(1)
        return logits, summary


class DensityNetwork(nn.Module):
    """From N x 3 x 64 x 64 linear planes, zero where masked, to a `Posterior` in their own RGB.

    Raw planes come divided by the camera's daylight white, and `known` (N) is 1 where that white
    is the camera's own, 0 where it is a guess. A photo has white at 1.
    """

    bins: Tensor
    cells: Tensor

    def __init__(self, domain: Domain) -> None:
        super().__init__()
        self.domain = domain
        self.look = _LOOKS[domain]
        self.trunk = _Trunk(_TRUNK)
        self.unet = _UNet(_LEARNT_HISTOGRAMS + 10, _WIDTH)
        self.context = nn.Sequential(nn.Dropout(0.2), nn.Linear(4 * _TRUNK, 4 * _WIDTH))
        self.prior = nn.Parameter(torch.zeros(1, 2, 24, 32))
        if domain == "photo":
            self.levels = nn.Sequential(
                nn.Linear(_LEVELS, 64), nn.ReLU(), nn.Linear(64, 4 * _WIDTH)
            )
            self.no_cast = nn.Sequential(nn.Linear(4 * _WIDTH + 1, 32), nn.ReLU(), nn.Linear(32, 1))
        self.register_buffer("bins", cell_offsets(), persistent=False)
        self.register_buffer("cells", cell_offsets(2).flatten(1).T, persistent=False)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, planes: Tensor, known: Tensor) -> Posterior:
        mask = (planes.amax(1, keepdim=True) > 0).float()
        pixels = at_most_one(planes.clamp(min=0))
        pixels = pixels + self.look.floor
        points, brightness = self._chroma(pixels), pixels.mean(1, keepdim=True)
        centre = _window_centre(points, brightness * mask)
        learnt, picture = self._learnt_histograms(pixels, points, mask, centre)
        inputs = [
            histograms(points - centre, torch.cat([mask, mask * brightness.square()], 1)),
            self._edge_histograms(pixels, mask, centre),
            *learnt,
            *self._whereabouts(pixels, centre, known),
        ]
        context = self.context(picture)
        if self.domain == "photo":
            context = context + self.levels(_levels(planes))
        logits, summary = self.unet(_packed(inputs), context)
        with torch.autocast(planes.device.type, enabled=False):
            return self._posterior(logits.float(), summary.float(), centre.flatten(1))

    def _chroma(self, pixels: Tensor) -> Tensor:
        return chroma(pixels) / self.look.spread

    def _edge_histograms(self, pixels: Tensor, mask: Tensor, centre: Tensor) -> Tensor:
        """The colours of differences between neighbours, by their contrast and by their size."""
        here = pixels[..., :-1, :-1]
        edges = (pixels[..., 1:, :-1] - here).abs() + (pixels[..., :-1, 1:] - here).abs()
        edges = edges + self.look.floor / 10
        usable = mask[..., :-1, :-1] * mask[..., 1:, :-1] * mask[..., :-1, 1:]
        size = edges.mean(1, keepdim=True) * usable
        contrast = (size / here.mean(1, keepdim=True)).clamp(max=0.3)
        return histograms(self._chroma(edges) - centre, torch.cat([contrast, size], 1))

    def _learnt_histograms(
        self, pixels: Tensor, points: Tensor, mask: Tensor, centre: Tensor
    ) -> tuple[list[Tensor], Tensor]:
        """Of the weighted pixels and of the patches' votes, with the trunk's summary."""
        level = pixels.mean(1, keepdim=True).log()
        seen = [3 * points[:, :1], 6 * points[:, 1:], level - weighted_mean(level, mask), mask]
        weights, votes, summary = self.trunk(_packed([plane * mask for plane in seen]))
        half, half_mask = (functional.avg_pool2d(each, 2) for each in (pixels * mask + 1e-9, mask))
        patches, patch_mask = (functional.avg_pool2d(each, 4) for each in (half, half_mask))
        voted = self._chroma(patches) + 0.2 * votes[:, :2]
        return [
            histograms(self._chroma(half) - centre, weights * half_mask),
            histograms(voted - centre, votes[:, 2:].sigmoid() * patch_mask),
        ], summary

    def _whereabouts(self, pixels: Tensor, centre: Tensor, known: Tensor) -> list[Tensor]:
        """Each bin's own chroma, and what was learnt of how common a light is there.

        A photo's white is always known, so its plane for that also marks the channels' maxima.
        """
        warmth, tint = (centre + self.bins).split(1, 1)
        places = torch.stack([(warmth[:, 0] - 0.6) / 1.5, tint[:, 0] / 0.6], -1)
        prior = self.prior.expand(centre.shape[0], -1, -1, -1)
        prior = functional.grid_sample(prior, places, align_corners=False)
        known = known[:, None, None, None]
        marks = known.expand_as(tint)
        if self.domain == "photo":
            peak = self._chroma(pixels.amax((2, 3), keepdim=True))
            marks = marks + histograms(peak - centre, known)
        return [1.5 * (warmth - 0.4), 3 * tint, marks, 3 * prior * known]

    def _posterior(self, logits: Tensor, summary: Tensor, centre: Tensor) -> Posterior:
        shifts = colors(centre * self.look.spread)[..., None]
        lights = shifts * colors(self.cells * self.look.spread).T
        lights = unit_lights(functional.pad(lights, (0, 1), value=1.0))
        cast = logits.log_softmax(1)
        if self.domain == "raw":
            return Posterior(functional.pad(cast, (0, 1), value=-50.0), lights)
        near_grey = (cast - (centre[:, None] + self.cells).square().sum(2) / 0.02).logsumexp(
            1, True
        )
        odds = self.no_cast(torch.cat([summary, near_grey], 1)) + near_grey + 2
        shares = functional.logsigmoid(-odds), functional.logsigmoid(odds)
        return Posterior(torch.cat([cast + shares[0], shares[1]], 1), lights)


def _window_centre(points: Tensor, weights: Tensor) -> Tensor:
    """Between the image's own chroma and a usual light's, so that the window holds both."""
    usual = points.new_tensor([0.3, 0.0])[:, None, None]
    return 0.6 * weighted_mean(points, weights) + 0.4 * usual


def _levels(planes: Tensor) -> Tensor:
    """Each channel's maximum, against white and against the others, and how much of it clips."""
    peaks = (planes.amax((2, 3)) + 1e-3).log()
    clipped = ((planes - 0.9) * 10).clamp(0, 1).mean((2, 3))
    return torch.cat([peaks, 4 * (peaks - peaks.mean(1, True)), (1 + 200 * clipped).log()], 1)
