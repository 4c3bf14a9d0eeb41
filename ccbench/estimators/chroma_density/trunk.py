"""The design for photos: a small convolutional trunk looks at the picture, colours and all.

It weights the pixels of four histograms, and lets each patch vote for a light. Four more
histograms, of pixels and of edges, are fixed. Raw models from ccbench 0.1 have this design too.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.estimators.chroma_density.grid import histograms
from ccbench.estimators.chroma_density.network import USUAL_CHROMA, DensityNetwork, Evidence
from ccbench.estimators.chroma_density.unet import SUMMARY, doubled, packed
from ccbench.estimators.network import weighted_mean
from ccbench.estimators.tensors import convolution
from ccbench.imaging.image import Domain

_LEARNT_HISTOGRAMS = 4
_TRUNK = 12


class _Trunk(nn.Module):
    """Gives weights at half size, votes at an eighth, and a summary of the whole picture."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fine = convolution(4, width, 2, kernel=4)
        self.middle = convolution(width, 2 * width, 2)
        self.coarse = nn.Sequential(
            convolution(2 * width, 3 * width, 2), convolution(3 * width, 3 * width)
        )
        self.whole = convolution(3 * width, 4 * width, 2)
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
        middle = (middle + doubled(self.narrow(coarse))).relu()
        weights = functional.pixel_shuffle(self.middle_weights(middle), 2) + self.fine_weights(fine)
        return (weights.contiguous() - 2).sigmoid(), self.votes(coarse).contiguous(), summary


class TrunkNetwork(DensityNetwork):
    design = "trunk"

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain, _LEARNT_HISTOGRAMS + 10)
        self.trunk = _Trunk(_TRUNK)
        self.context = nn.Sequential(nn.Dropout(0.2), nn.Linear(4 * _TRUNK, SUMMARY))
        self.prior = nn.Parameter(torch.zeros(1, 2, 24, 32))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def evidence(self, pixels: Tensor, mask: Tensor, known: Tensor) -> Evidence:
        points, brightness = self.chroma(pixels), pixels.mean(1, keepdim=True)
        centre = _window_centre(points, brightness * mask)
        learnt, picture = self._learnt_histograms(pixels, points, mask, centre)
        planes = [
            histograms(points - centre, torch.cat([mask, mask * brightness.square()], 1)),
            self._edge_histograms(pixels, mask, centre),
            *learnt,
            *self._whereabouts(pixels, centre, known),
        ]
        return Evidence(planes, centre, self.context(picture))

    def _edge_histograms(self, pixels: Tensor, mask: Tensor, centre: Tensor) -> Tensor:
        """The colours of differences between neighbours, by their contrast and by their size."""
        here = pixels[..., :-1, :-1]
        edges = (pixels[..., 1:, :-1] - here).abs() + (pixels[..., :-1, 1:] - here).abs()
        edges = edges + self.look.floor / 10
        usable = mask[..., :-1, :-1] * mask[..., 1:, :-1] * mask[..., :-1, 1:]
        size = edges.mean(1, keepdim=True) * usable
        contrast = (size / here.mean(1, keepdim=True)).clamp(max=0.3)
        return histograms(self.chroma(edges) - centre, torch.cat([contrast, size], 1))

    def _learnt_histograms(
        self, pixels: Tensor, points: Tensor, mask: Tensor, centre: Tensor
    ) -> tuple[list[Tensor], Tensor]:
        """Of the weighted pixels and of the patches' votes, with the trunk's summary."""
        level = pixels.mean(1, keepdim=True).log()
        seen = [3 * points[:, :1], 6 * points[:, 1:], level - weighted_mean(level, mask), mask]
        weights, votes, summary = self.trunk(packed([plane * mask for plane in seen]))
        half, half_mask = (functional.avg_pool2d(each, 2) for each in (pixels * mask + 1e-9, mask))
        patches, patch_mask = (functional.avg_pool2d(each, 4) for each in (half, half_mask))
        voted = self.chroma(patches) + 0.2 * votes[:, :2]
        return [
            histograms(self.chroma(half) - centre, weights * half_mask),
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
        marks = known.expand_as(tint)
        if self.domain == "photo":
            peak = self.chroma(pixels.amax((2, 3), keepdim=True))
            marks = marks + histograms(peak - centre, known)
        return [1.5 * (warmth - 0.4), 3 * tint, marks, 3 * prior * known]


def _window_centre(points: Tensor, weights: Tensor) -> Tensor:
    """Between the image's own chroma and a usual light's, so that the window holds both."""
    usual = points.new_tensor(USUAL_CHROMA)[:, None, None]
    return 0.6 * weighted_mean(points, weights) + 0.4 * usual
