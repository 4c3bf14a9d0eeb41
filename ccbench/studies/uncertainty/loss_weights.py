"""Fig. 4 and section 2.1: what a better correlation costs in error, and the weights to choose."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from ccbench.plots.panels import front_panels
from ccbench.scoring.measures import MEASURES
from ccbench.studies.beside import measure_columns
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
_ERRORS = ("recovery.median", "recovery.mean")
_PEARSON = "uncertainty.pcc"
_MEASURES = measure_columns((*_ERRORS, _PEARSON, "uncertainty.aurc"))
_COLUMNS: tuple[Column | str, ...] = ("L1 weight", "Correlation weight", *_MEASURES.values())


@dataclass(frozen=True)
class Trial:
    """Some weights, or none for the plain estimator, and their figures; NaN where undefined."""

    weights: LossWeights | None
    figures: Mapping[str, float]

    @classmethod
    def of(cls, weights: LossWeights | None, trained: Trained) -> "Trial":
        (outcome,) = trained.outcomes.values()
        values = np.array([outcome.figures.get(key) for key in _MEASURES], dtype=float)
        return cls(weights, dict(zip(_MEASURES, values.tolist(), strict=True)))

    @property
    def cells(self) -> list[Cell]:
        weights = (self.weights.l1, self.weights.correlation) if self.weights else (None, None)
        return [*weights, *self.figures.values()]


def study(workspace: Workspace) -> Iterator[Finding]:
    validation = workspace.validation
    orders = {f"{name}-ss": _orders(validation, name) for name in _ESTIMATORS}
    validation.together([order for some in orders.values() for order in some])
    runs = {name: validation.together(some) for name, some in orders.items()}
    plain = {name: Trial.of(None, each[0]) for name, each in runs.items()}
    trials = {name: list(map(Trial.of, _GRID, each[1:])) for name, each in runs.items()}
    for key in _ERRORS:
        yield _front(key, plain, trials)

    rows: list[list[Cell]] = []
    for name, tried in trials.items():
        best = choose(tried, plain[name])
        rows.append([name, "none", *plain[name].cells])
        rows.append([name, "chosen", *(best.cells if best else [None] * len(_COLUMNS))])
        rows.append([name, "the paper's", *tried[_GRID.index(_PUBLISHED)].cells])
    yield Table(
        "choice", "The choice", ["Estimator", "Weights", *_COLUMNS], rows, _notes(workspace)
    )
    every = [[name, *trial.cells] for name, tried in trials.items() for trial in tried]
    yield Table("trials", "Every trial", ["Estimator", *_COLUMNS], every)


def choose(trials: Sequence[Trial], plain: Trial) -> Trial | None:
    """The best correlated of those that add at most a tenth to the plain estimator's error.

    The mean is held as well as the median, since a network can buy correlation by spoiling just
    under half of its estimates.
    """
    allowed = [
        trial
        for trial in trials
        if all(trial.figures[key] <= _MOST_LOSS * plain.figures[key] for key in _ERRORS)
        and not math.isnan(trial.figures[_PEARSON])
    ]
    return max(allowed, key=lambda trial: trial.figures[_PEARSON], default=None)


def _orders(validation: Workspace, name: str) -> list[Order]:
    """The plain estimator, then its single-shot form with each pair of weights."""
    trial = partial(validation.order, f"{name}-ss", ["single-shot"])
    return [
        validation.order(name, [], l1_weight=None, correlation_weight=None),
        *(trial(l1_weight=each.l1, correlation_weight=each.correlation) for each in _GRID),
    ]


def _front(key: str, plain: Mapping[str, Trial], trials: Mapping[str, Sequence[Trial]]) -> Picture:
    points = {
        name: np.array([(trial.figures[key], trial.figures[_PEARSON]) for trial in tried])
        for name, tried in trials.items()
    }
    marks = {
        name: {"plain": trial.figures[key], "10% more": _MOST_LOSS * trial.figures[key]}
        for name, trial in plain.items()
    }
    measure = MEASURES[key]
    figure = front_panels(points, marks, (f"{measure.title} (°)", "PCC"))
    return Picture(f"{measure.name}-front", f"The Pareto front of the {measure.name}", figure)


def _notes(workspace: Workspace) -> list[str]:
    (part,) = workspace.validation.parts
    first = f" of {workspace.parts[0].name}" if len(workspace.parts) > 1 else ""
    return [
        "The chosen weights have the highest PCC within 10% of the plain estimator's median and "
        "mean error; a dash means that no trial has a PCC there. The paper sets that limit on FC4.",
        f"All are measured here, within the training images{first}: {len(part.train):,} to train "
        f"on and {len(part.test):,} to score. The other studies keep the paper's weights, unless "
        "--l1-weight and --correlation-weight are given.",
    ]
