"""Fig. 5: Convolutional Mean answers, and FC4 takes over on a growing share of unsure images."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ccbench.color.arrays import Array
from ccbench.methods.registry import find
from ccbench.plots.errors import ERROR
from ccbench.plots.panels import line_panels
from ccbench.scoring.measures import MEASURES
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.uncertainty.cascading import Stages, megaflops
from ccbench.studies.uncertainty.published import MEGAFLOPS
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Column
from ccbench.training.presets import PAPER
from ccbench.uncertainty.cascade import BUDGET

_KEYS = ("recovery.mean", "recovery.median", "recovery.q95")
_SHARES = np.arange(1, 20) / 20
_DRAWS = 20
_NOTE = (
    "Thresholds are quantiles of the uncertainty on held-out training images. At random, as many "
    "images go to the second stage, whatever their uncertainty. On Gehler-Shi, the paper's Q95 "
    "falls by about 1 degree when 16% of the images go on, and by about 2 at 70%."
)


def study(workspace: Workspace) -> Iterator[Finding]:
    names = find("cascade-budget").stages
    stages = Stages(*workspace.each(names).values())
    choices = [stages.decide(replace(BUDGET, share=share))[1] for share in _SHARES]
    choices = [np.zeros_like(choices[0]), *choices, np.ones_like(choices[0])]
    shares = np.array([used.mean() for used in choices])
    costs = megaflops(stages.first) + shares * megaflops(stages.second)
    errors = {
        "by uncertainty": np.array([_figures(stages, used) for used in choices]),
        "at random": np.array([_at_random(stages, used) for used in choices]),
    }
    labels = [MEASURES[key].label for key in _KEYS]
    lines = {
        label: {way: (costs, values[:, column]) for way, values in errors.items()}
        for column, label in enumerate(labels)
    }
    yield Picture("budget", "Error against cost", line_panels(lines, ("MFLOPs an image", ERROR)))
    columns = [Column("Second runs, %", 0), Column("MFLOPs", 1)]
    columns += [Column(f"{label} {way}", 2) for way in errors for label in labels]
    rows = np.column_stack([100 * shares, costs, *errors.values()]).tolist()
    yield Table("sweep", "At each threshold", columns, rows, [_NOTE])
    yield _costs(workspace, names)


def _figures(stages: Stages, used: Array) -> Array:
    figures = stages.outcome(used).figures
    return np.array([figures[key] for key in _KEYS])


def _at_random(stages: Stages, used: Array) -> Array:
    random = np.random.default_rng(0)
    draws = [_figures(stages, random.permuted(used, axis=1)) for _ in range(_DRAWS)]
    return np.asarray(np.mean(draws, axis=0))


def _costs(workspace: Workspace, names: tuple[str, ...]) -> Table:
    rows = []
    for name in names:
        trained, size = workspace.trained(name), PAPER[name.removesuffix("-ss")].size
        ours = trained.folds[0].estimator
        full = type(ours)(ours.architecture(size), ours.framing.white).flops() / 1e6
        rows.append([name, ours.framing.size, megaflops(trained), size, full, MEGAFLOPS[name]])
    columns = ("Stage", "Side", Column("MFLOPs", 1), "Paper's side", Column("MFLOPs there", 1))
    note = "A multiply-add counts as two operations. The paper does not say how it counts."
    return Table("flops", "The cost of one pass", [*columns, "Paper"], rows, [note])
