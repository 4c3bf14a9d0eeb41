"""A cascade's answers, put together from its two stages' out-of-fold predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ccbench.color.arrays import Array
from ccbench.methods.assembly import uncertainty_of
from ccbench.scoring.errors import Errors
from ccbench.scoring.tracks import light_errors
from ccbench.studies.outcome import Outcome
from ccbench.studies.trained import Fold, Trained
from ccbench.tables.predictions import Predictions
from ccbench.uncertainty.cascade import Rule

KIND = "single-shot"


@dataclass(frozen=True, eq=False)
class Stages:
    """Two single-shot networks that were evaluated on the same folds."""

    first: Trained
    second: Trained

    def decide(self, rule: Rule) -> tuple[Array, Array]:
        """For each run and image, whether the second stage runs and whether it is used.

        Each fold's threshold comes from its own held-out training images.
        """
        ran, used = np.zeros((2, len(self.first.runs), len(self.first.truth)), dtype=bool)
        for run, (first, second) in enumerate(self._pairs()):
            assert first.uncertainty is not None and second.uncertainty is not None
            for fold in self.first.runs[run]:
                doubts = first.uncertainty[fold.rows], second.uncertainty[fold.rows]
                decided = rule.decide(*doubts, _threshold(rule, fold))
                ran[run, fold.rows], used[run, fold.rows] = decided
        return ran, used

    def outcome(self, used: Array) -> Outcome:
        """With the second stage's light where it is `used`, and the first one's elsewhere."""
        truth, runs = self.first.truth, []
        for (first, second), chosen in zip(self._pairs(), used, strict=True):
            lights = np.where(chosen[:, None], second.estimates, first.estimates)
            runs.append(light_errors(truth.lights, Predictions(truth.ids, lights)))
        return Outcome(runs, self.first.outcomes[KIND].groups)

    def _pairs(self) -> Sequence[tuple[Errors, Errors]]:
        first, second = (stage.outcomes[KIND].runs for stage in (self.first, self.second))
        return list(zip(first, second, strict=True))


def megaflops(stage: Trained) -> float:
    """Of one pass, at the size at which it was trained."""
    return float(stage.folds[0].estimator.flops()) / 1e6


def _threshold(rule: Rule, fold: Fold) -> float:
    calibration = uncertainty_of(fold.model, KIND).calibration
    assert calibration is not None
    return rule.threshold(calibration)
