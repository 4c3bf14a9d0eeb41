"""Joins the local lights with `chroma-density`, which knows the overall light better.

That model is asked twice: of the image as it is, and of the image with the local variation divided
out, which leaves a scene under one light. A small network weighs the answers, and decides whether
there is a second light at all. If there is, the map is averaged with that of the greyest pixels.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.estimators.chroma_density.grid import chroma
from ccbench.estimators.chroma_density.network import DensityNetwork
from ccbench.estimators.local_density.design import Design
from ccbench.estimators.local_density.grayness import greyest_light
from ccbench.estimators.local_density.network import Local, LocalNetwork
from ccbench.estimators.network import weighted_mean
from ccbench.estimators.pixel_wise.planes import color_planes
from ccbench.imaging.image import Domain

_FACTS = 18
_FULL_AFTER = 0.3
_PER_DEGREE = 0.03


class Findings(NamedTuple):
    """What the two models say of N images, in log-chroma.

    Attributes:
        overall: N x 3 x 2: the density's light, that of the evened image, and the local mean.
        variation: N x 2 x H x W, the local lights less their mean.
        greyest: N x 2 x H x W, the light of the greyest pixels.
        doubts: N x 5 x H x W: the local one, the density's, the size of the variation, and how
            far the local light is from the greyest pixels' and from the mirror image's.
        facts: N x `_FACTS`, by which they are weighed.
    """

    overall: Tensor
    variation: Tensor
    greyest: Tensor
    doubts: Tensor
    known: Tensor
    facts: Tensor


class Fused(NamedTuple):
    """As in `Local`. `learnt` is the light before it is averaged with the greyest pixels'."""

    light: Tensor
    doubt: Tensor
    odds: Tensor
    learnt: Tensor


def findings_of(
    whole: DensityNetwork, network: LocalNetwork, planes: tuple[Tensor, Tensor], known: Tensor
) -> Findings:
    """`planes` are the same images twice: with their pixels picked, and averaged."""
    picked, averaged = planes
    local, mirrored = _from_both_sides(network, averaged, known)
    mean = weighted_mean(local.light, local.mask)
    mean = torch.where(local.mask.amax((2, 3), True) > 0, mean, local.light.mean((2, 3), True))
    variation = local.light - mean
    gains = color_planes(functional.interpolate(variation, picked.shape[2:], mode="bilinear"))
    posterior = whole(torch.cat([picked, picked / gains]), known.repeat(2))
    medians = posterior.median()
    errors = _PER_DEGREE * posterior.expected_error(medians).view(2, -1).T
    overall = torch.stack([*chroma(medians).chunk(2), mean.flatten(1)], 1)

    size = variation.norm(dim=1, keepdim=True)
    greyest = greyest_light(averaged)
    apart = [(local.light - other).norm(dim=1, keepdim=True) for other in (greyest, mirrored)]
    doubts = torch.cat([local.doubt, errors[:, :1, None, None].expand_as(size), size, *apart], 1)
    gaps = (overall - overall.roll(1, 1)).norm(dim=2)
    typical = weighted_mean(doubts[:, :3:2], local.mask).flatten(1)
    sure = known[:, None]
    facts = [
        (torch.cat([errors, gaps, typical, overall[:, 0].norm(dim=1)[:, None]], 1) + 0.01).log()
        + 2,
        4 * (overall[:, 0] - overall[:, 2]),
        2 * overall[:, 2] * sure,
        2 * overall[:, 2] * (1 - sure),
        posterior.log_probability[:, -1].exp().view(2, -1).T,
        local.odds[:, None].clamp(-8, 8) / 2,
        sure,
    ]
    return Findings(overall, variation, greyest, doubts, known, torch.cat(facts, 1))


def _from_both_sides(network: LocalNetwork, planes: Tensor, known: Tensor) -> tuple[Local, Tensor]:
    """The mean answer for the images and their mirror images, and the light of the latter."""
    both = network(torch.cat([planes, planes.flip(3)]), known.repeat(2))
    halves = (each.chunk(2) for each in both)
    pairs = [(one, other.flip(3) if one.ndim == 4 else other) for one, other in halves]
    return Local(*((one + other) / 2 for one, other in pairs)), pairs[0][1]


class Fusion(nn.Module):
    """With one light and a known camera, the result is exactly `chroma-density`'s."""

    def __init__(self, design: Design, domain: Domain) -> None:
        super().__init__()
        self.outputs = (1, 3, 1, design.doubts)
        self.flat_below = design.flat_below[domain]
        self.hidden = nn.Sequential(
            nn.Linear(_FACTS, 24), nn.SiLU(), nn.Linear(24, sum(self.outputs))
        )
        self.direct = nn.Linear(_FACTS, sum(self.outputs))
        nn.init.zeros_(self.direct.weight)
        self.ranker = _Ranker(design.doubts, design.ranker) if design.ranker else None

    def forward(self, found: Findings, grey_share: float) -> Fused:
        outputs = (self.hidden(found.facts) + self.direct(found.facts)).float()[..., None, None]
        odds, shares, strength, doubts = outputs.split(self.outputs, 1)
        known = found.known.view_as(odds)
        beyond = odds.detach().sigmoid() - torch.where(known > 0, *self.flat_below)
        gate = (beyond / _FULL_AFTER).clamp(0, 1)
        lights = found.overall[..., None, None]
        weighed = (shares.softmax(1)[:, :, None] * lights).sum(1)
        overall = lights[:, 0].lerp(weighed, gate.maximum(1 - known))
        learnt = overall + gate * (0.5 + strength.sigmoid()) * found.variation
        signs = functional.softplus(doubts) * found.doubts[:, : doubts.shape[1]]
        doubt = (signs.square().sum(1, keepdim=True) + 1e-6).sqrt()
        if self.ranker:
            doubt = doubt.mean((2, 3), keepdim=True) * self.ranker(found.doubts, gate)
        return Fused(learnt.lerp(found.greyest, grey_share * gate), doubt, odds.flatten(), learnt)


class _Ranker(nn.Module):
    """Each place's error over the image's mean error, from the signs of doubt there."""

    def __init__(self, signs: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(2 * signs, width), nn.SiLU(), nn.Linear(width, 1))

    def forward(self, doubts: Tensor, gate: Tensor) -> Tensor:
        logs = (doubts + 0.01).log() + 2.5
        inputs = torch.cat([logs, logs - logs.mean((2, 3), keepdim=True)], 1)
        logits = self.layers(inputs.movedim(1, -1)).movedim(-1, 1).float()
        shares = (logits * (0.3 + 0.7 * gate)).clamp(-5, 5).exp()
        return shares / shares.mean((2, 3), keepdim=True)
