"""Fig. 4 and section 2.1: what a better correlation costs in error, and the weights to choose."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from ccbench.plots.panels import front_panels
from ccbench.studies.beside import OURS, PAPER
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.spreading import Order
from ccbench.studies.trained import Trained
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
    orders = {f"{name}-ss": _orders(validation, name) for name in _ESTIMATORS}
    validation.together([order for some in orders.values() for order in some])
    runs = {name: validation.together(some) for name, some in orders.items()}
    plain = {name: _plain_median(each[0]) for name, each in runs.items()}
    trials = {name: list(map(_trial, _GRID, each[1:])) for name, each in runs.items()}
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


def _orders(validation: Workspace, name: str) -> list[Order]:
    """The plain estimator, then its single-shot form with each pair of weights."""
    trial = partial(validation.order, f"{name}-ss", ["single-shot"])
    return [
        validation.order(name, [], l1_weight=None, correlation_weight=None),
        *(trial(l1_weight=each.l1, correlation_weight=each.correlation) for each in _GRID),
    ]


def _plain_median(trained: Trained) -> float:
    (outcome,) = trained.outcomes.values()
    return outcome.figures["recovery.median"] or 0.0


def _trial(weights: LossWeights, trained: Trained) -> Trial:
    (outcome,) = trained.outcomes.values()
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
