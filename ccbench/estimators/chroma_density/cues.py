"""The design for raw images: each place is weighted by cues that no change of light alters.

The image is cut into blocks of 2 x 2 pixels. A block has three colours: its own, that of the
differences within it, and that of its difference from its surroundings. The last two are the
light's on a highlight. A small perceptron says how much a block counts in each histogram of those.
It sees no colour and no shape, so it cannot learn a data set's scenes or a camera's tint by heart.
"""

import torch
from torch import Tensor, nn

from ccbench.estimators.chroma_density.grid import histograms
from ccbench.estimators.chroma_density.network import SIZE, USUAL_CHROMA, DensityNetwork, Evidence
from ccbench.estimators.chroma_density.unet import doubled
from ccbench.estimators.network import weighted_mean
from ccbench.imaging.image import Domain

_BLOCKS = SIZE // 2
_CUES, _HIDDEN = 13, 16
_GROUPS, _PER_GROUP = 4, 4
"""The block's own colour fills two groups of histograms, and each of the others one."""
_SLACK = (0.8, 0.4)
"""How far the image's mean may stray from the usual chroma before the window follows it."""
_ROUNDING = 1e-5
"""A smaller relative difference is the arithmetic's, and would give a flat area a random colour."""


class CueNetwork(DensityNetwork):
    design = "cues"
    halving: Tensor
    widening: Tensor
    heights: Tensor

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain, _GROUPS * _PER_GROUP + 3)
        self.hidden = nn.Linear(_CUES, _HIDDEN)
        self.weights = nn.Linear(_HIDDEN, _GROUPS * _PER_GROUP)
        places = torch.arange(_BLOCKS)
        constants = {
            "halving": torch.eye(_BLOCKS).repeat_interleave(2, 1) / 2,
            "widening": ((places[:, None] - places).abs() <= 2).float(),
            "heights": torch.linspace(-1, 1, _BLOCKS)[:, None],
        }
        for name, constant in constants.items():
            self.register_buffer(name, constant, persistent=False)

    def evidence(self, pixels: Tensor, mask: Tensor, known: Tensor) -> Evidence:
        with torch.autocast(pixels.device.type, enabled=False):
            mean = weighted_mean(pixels, mask)
            centre = self._centre(mean)
            colors, cues, usable = self._blocks(pixels, mask, mean)
            offsets = (
                self.chroma(colors.flatten(0, 1)).unflatten(0, (-1, _GROUPS)) - centre[:, None]
            )
        weights = _applied(self.weights, _applied(self.hidden, cues.flatten(2)).relu())
        weights = (weights - 2).sigmoid() * usable.flatten(2)
        counts = histograms(offsets.flatten(0, 1), weights.reshape(-1, _PER_GROUP, _BLOCKS**2))
        warmth, tint = (centre + self.bins).split(1, 1)
        planes = [
            counts.reshape(-1, _GROUPS * _PER_GROUP, *tint.shape[2:]),
            1.5 * (warmth - USUAL_CHROMA[0]),
            3 * tint,
            known.expand_as(tint),
        ]
        return Evidence(planes, centre)

    def _centre(self, mean: Tensor) -> Tensor:
        usual, slack = mean.new_tensor([USUAL_CHROMA, _SLACK])[..., None, None].unbind()
        away = self.chroma(mean + self.look.floor) - usual
        return usual + away - away.clamp(-slack, slack)

    def _blocks(self, pixels: Tensor, mask: Tensor, mean: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each block's colour in each group, its cues, and whether all its pixels are usable."""
        balanced = pixels / (mean + 1e-9) + 0.03
        fine_level, fine_hue = balanced.mean(1, keepdim=True).log(), self.chroma(balanced)
        fine = torch.cat([fine_level, fine_hue], 1)
        means = _smoothed(torch.cat([pixels, fine, mask], 1), self.halving)
        own, logs, share = means.split((3, 3, 1), 1)
        usable = (share > 0.9).float()
        around = _smoothed(means * usable, self.widening)
        beside, steps, _ = (means - around / (around[:, -1:] + 1e-6)).split((3, 3, 1), 1)

        apart, ripples = (torch.cat([pixels, fine], 1) - doubled(means[:, :6])).split(3, 1)
        products = [apart.abs(), ripples * ripples[:, :1], ripples[:, 1:].square().sum(1, True)]
        within, shading, tinting, mottle = _smoothed(torch.cat(products, 1), self.halving).split(
            (3, 1, 2, 1), 1
        )
        level = logs[:, :1]
        cues = [
            level,
            level - level.amax((2, 3), keepdim=True) + 2,
            (1.2 * own.amax(1, keepdim=True)).square().square(),
            2 * steps[:, :1],
            5 * steps[:, 1:],
            5 * steps[:, 1:].abs(),
            0.5 * (torch.cat([shading, mottle], 1) + 1e-4).log() + 2.25,
            (3 * tinting / (shading + 0.01)).tanh(),
            self.heights.expand_as(level),
        ]
        beside = (beside.abs() - _ROUNDING * own).relu()
        colors = torch.stack([own, own, within, beside], 1) + self.look.floor / 10
        return colors, torch.cat(cues, 1), usable


def _smoothed(planes: Tensor, filters: Tensor) -> Tensor:
    """Along both axes. On planes so small, two products are faster than pooling."""
    return filters @ planes @ filters.T


def _applied(layer: nn.Linear, features: Tensor) -> Tensor:
    """To N x features x places."""
    return layer.weight @ features + layer.bias[:, None]
