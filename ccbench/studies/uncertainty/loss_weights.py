"""Fig. 4 and section 2.1: what a better correlation costs in error, and the weights to choose."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ccbench.plots.panels import front_panels
from ccbench.studies.beside import OURS, PAPER
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Cell, Column
from ccbench.training.losses import LossWeights

_ESTIMATORS = ("fc4", "conv-mean", "corrected-moments")
_PUBLISHED = LossWeights()
_GRID = [
    LossWeights(l1, correlation)
    for l1, correlation in product(
        (_PUBLISHED.l1, 0.25), (0.15, 0.6, _PUBLISHED.correlation, 10, 40)
    )
]
_MOST_LOSS = 1.1
_COLUMNS = ("L1 weight", "Correlation weight", Column("Median", 2), Column("PCC", 3))


@dataclass(frozen=True)
class Trial:
    """Some weights, with the median error and the Pearson correlation that they gave."""

    weights: LossWeights
    median: float
    pearson: float

    @property
    def cells(self) -> list[Cell]:
        return [self.weights.l1, self.weights.correlation, self.median, self.pearson]


def study(workspace: Workspace) -> Iterator[Finding]:
    validation = workspace.validation
    plain = {f"{name}-ss": _plain_median(validation, name) for name in _ESTIMATORS}
    trials = {name: [_trial(validation, name, weights) for weights in _GRID] for name in plain}
    points = {
        name: np.array([(trial.median, trial.pearson) for trial in tried])
        for name, tried in trials.items()
    }
    marks = {name: {"plain": each, "10% more": _MOST_LOSS * each} for name, each in plain.items()}
    figure = front_panels(points, marks, ("Median recovery error (°)", "PCC"))
    yield Picture("front", "The Pareto front", figure)

    rows: list[list[Cell]] = []
    for name, tried in trials.items():
        best = choose(tried, plain[name])
        rows.append([name, plain[name], OURS, *(best.cells if best else [None] * len(_COLUMNS))])
        rows.append([name, plain[name], PAPER, *tried[_GRID.index(_PUBLISHED)].cells])
    columns = ("Estimator", Column("Plain median", 2), "Weights", *_COLUMNS)
    yield Table("choice", "The choice", columns, rows, _notes(workspace))
    every = [[name, *trial.cells] for name, tried in trials.items() for trial in tried]
    yield Table("trials", "Every trial", ["Estimator", *_COLUMNS], every)


def choose(trials: Sequence[Trial], plain_median: float) -> Trial | None:
    """The best correlated of those that add at most a tenth to the plain estimator's error."""
    allowed = [
        trial
        for trial in trials
        if trial.median <= _MOST_LOSS * plain_median and not math.isnan(trial.pearson)
    ]
    return max(allowed, key=lambda trial: (trial.pearson, -trial.median), default=None)


def _plain_median(validation: Workspace, name: str) -> float:
    (outcome,) = validation.trained(
        name, [], l1_weight=None, correlation_weight=None
    ).outcomes.values()
    return outcome.figures["recovery.median"] or 0.0


def _trial(validation: Workspace, name: str, weights: LossWeights) -> Trial:
    changes = {"l1_weight": weights.l1, "correlation_weight": weights.correlation}
    (outcome,) = validation.trained(name, ["single-shot"], **changes).outcomes.values()
    figures = [outcome.figures[key] for key in ("recovery.median", "uncertainty.pcc")]
    return Trial(weights, *np.array(figures, dtype=float).tolist())


def _notes(workspace: Workspace) -> list[str]:
    (part,) = workspace.validation.parts
    first = f" of {workspace.parts[0].name}" if len(workspace.parts) > 1 else ""
    return [
        "Our weights have the highest PCC within 10% of the plain estimator's median error; a dash "
        "means that no trial has a PCC there. The paper chose its weights in that way, on FC4.",
        f"Both are measured here, within the training images{first}: {len(part.train):,} to train "
        f"on and {len(part.test):,} to score. The other studies keep the paper's weights, unless "
        "--l1-weight and --correlation-weight are given.",
    ]
