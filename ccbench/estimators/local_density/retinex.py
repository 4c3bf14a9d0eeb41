"""The cue that coloured surfaces give: within one surface, a change of colour is the light's."""

import torch
from torch import Tensor, nn

from ccbench.estimators.local_density.cues import CELLS

_EDGE = 0.004
"""The squared step in log-chroma at which two cells are as likely two surfaces as one."""
_ANCHOR = 0.02
"""How firmly the result is held to zero. It fades over about seven cells."""


class Retinex(nn.Module):
    """Sums up the steps of colour within surfaces, by a screened Poisson equation."""

    steps: Tensor
    waves: Tensor
    stiffness: Tensor

    def __init__(self) -> None:
        super().__init__()
        steps = torch.eye(CELLS).diff(dim=0)
        frequencies, waves = torch.linalg.eigh(steps.T @ steps)
        stiffness = frequencies[:, None] + frequencies + _ANCHOR
        for name, value in {"steps": steps, "waves": waves, "stiffness": stiffness}.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, surfaces: Tensor, sameness: Tensor, mask: Tensor) -> Tensor:
        """The light that is left in N x 2 `surfaces`, the chroma of a balanced image.

        `sameness` (N x 2) has the log-odds that a cell's surface goes on, across and down.
        """
        across = _within_surfaces(surfaces, sameness[:, :1], mask)
        down = _within_surfaces(surfaces.mT, sameness[:, 1:].mT, mask.mT)
        sources = across @ self.steps + (down @ self.steps).mT
        return self.waves @ (self.waves.T @ sources @ self.waves / self.stiffness) @ self.waves.T


def _within_surfaces(surfaces: Tensor, sameness: Tensor, mask: Tensor) -> Tensor:
    """The steps along the last axis, with those between two surfaces left out."""
    steps = surfaces.diff()
    size = (steps.detach().square().sum(1, keepdim=True) / _EDGE + 0.3).log()
    same = (sameness[..., 1:] + sameness[..., :-1] - size).sigmoid()
    return steps * (same * mask[..., 1:] * mask[..., :-1])
