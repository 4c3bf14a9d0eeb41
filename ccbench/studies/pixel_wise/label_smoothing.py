"""Fig. 2: the mixture weights of one training batch, before and after label smoothing."""

from collections.abc import Iterator

import numpy as np
import torch

from ccbench.errors import UserError
from ccbench.plots.panels import line_panels
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Column
from ccbench.training.mixed.mapped import MappedScenes
from ccbench.training.mixed.pwcc import PUBLISHED, smoothed_alpha

_BATCH, _SIZE, _BINS = 32, 64, 25
_NOTE = (
    "The paper finds the smoothed weights close to a Gaussian. Where a data set gives only a light "
    "map, the weights are the places of its lights between their two extremes."
)


def study(workspace: Workspace) -> Iterator[Finding]:
    generator, train = (
        torch.Generator().manual_seed(workspace.options.seed),
        workspace.parts[0].train,
    )
    some = train.take(torch.randperm(len(train), generator=generator)[: 4 * _BATCH].numpy())
    lit = MappedScenes.of(some, _SIZE, torch.device("cpu")).batch(generator, _BATCH)
    two_lights = (lit.valid > 0) & lit.swing.any(1).view(-1, 1, 1, 1)
    if not two_lights.any():
        raise UserError("Label smoothing needs images under two lights. Use another data set.")
    smoothed = smoothed_alpha(generator, lit.alpha, PUBLISHED["pwcc-v2"].label_noise)
    shares = {
        name: np.histogram(alpha[two_lights], _BINS, (0, 1))[0] * 100 / int(two_lights.sum())
        for name, alpha in (("raw", lit.alpha), ("smoothed", smoothed))
    }
    centres = (np.arange(_BINS) + 0.5) / _BINS
    curves = {"": {name: (centres, share) for name, share in shares.items()}}
    figure = line_panels(curves, ("Weight of the first light", "% of the pixels"))
    yield Picture("weights", "The weights of one batch", figure)
    columns = [Column(label, 2) for label in ("Weight", "Raw %", "Smoothed %")]
    rows = np.column_stack([centres, *shares.values()]).tolist()
    yield Table("histogram", "Their histogram", columns, rows, [_NOTE])
