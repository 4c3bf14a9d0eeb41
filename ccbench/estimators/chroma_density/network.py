"""What both designs of the network share: from histograms of a thumbnail's colours to a density."""

from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccbench.estimators.chroma_density.grid import cell_offsets, chroma, colors
from ccbench.estimators.chroma_density.posterior import Posterior, unit_lights
from ccbench.estimators.chroma_density.unet import SUMMARY, UNet, packed
from ccbench.estimators.network import at_most_one
from ccbench.estimators.tensors import usable
from ccbench.imaging.image import Domain

SIZE = 64
USUAL_CHROMA = (0.3, 0.0)
"""Between daylight, at the origin, and a lamp."""
_LEVELS = 9


class _Look(NamedTuple):
    """`spread`: how much wider chroma ranges than on a sensor. `floor`: the darkest level."""

    spread: float
    floor: float


_LOOKS = {"raw": _Look(1.0, 1e-4), "photo": _Look(1.6, 1e-3)}


class Evidence(NamedTuple):
    """Planes over a window of log-chroma, its N x 2 x 1 x 1 centre, and what else was seen."""

    planes: list[Tensor]
    centre: Tensor
    context: Tensor | float = 0.0


class DensityNetwork(nn.Module):
    """From N x 3 x 64 x 64 linear planes, zero where masked, to a `Posterior` in their own RGB.

    Raw planes come divided by the camera's daylight white, and `known` (N) is 1 where that white
    is the camera's own, 0 where it is a guess. A photo has white at 1.
    """

    design: ClassVar[str]
    bins: Tensor
    cells: Tensor

    def __init__(self, domain: Domain, planes: int) -> None:
        super().__init__()
        self.domain = domain
        self.look = _LOOKS[domain]
        self.unet = UNet(planes).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        if domain == "photo":
            self.levels = nn.Sequential(nn.Linear(_LEVELS, 64), nn.ReLU(), nn.Linear(64, SUMMARY))
            self.no_cast = nn.Sequential(nn.Linear(SUMMARY + 1, 32), nn.ReLU(), nn.Linear(32, 1))
        self.register_buffer("bins", cell_offsets(), persistent=False)
        self.register_buffer("cells", cell_offsets(2).flatten(1).T, persistent=False)

    def evidence(self, pixels: Tensor, mask: Tensor, known: Tensor) -> Evidence:
        """Of positive pixels with a maximum of about 1. `known` is N x 1 x 1 x 1."""
        raise NotImplementedError

    def chroma(self, pixels: Tensor) -> Tensor:
        return chroma(pixels) / self.look.spread

    def forward(self, planes: Tensor, known: Tensor) -> Posterior:
        mask = usable(planes)
        pixels = at_most_one(planes.clamp(min=0)) + self.look.floor
        inputs, centre, context = self.evidence(pixels, mask, known[:, None, None, None])
        if self.domain == "photo":
            context = context + self.levels(_levels(planes))
        logits, summary = self.unet(packed(inputs), context)
        with torch.autocast(planes.device.type, enabled=False):
            return self._posterior(logits.float(), summary.float(), centre.flatten(1))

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


def _levels(planes: Tensor) -> Tensor:
    """Each channel's maximum, against white and against the others, and how much of it clips."""
    peaks = (planes.amax((2, 3)) + 1e-3).log()
    clipped = ((planes - 0.9) * 10).clamp(0, 1).mean((2, 3))
    return torch.cat([peaks, 4 * (peaks - peaks.mean(1, True)), (1 + 200 * clipped).log()], 1)
