"""A finished evaluation of one estimator, as the studies look at it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ccbench.color.arrays import Array
from ccbench.methods.assembly import assemble
from ccbench.methods.model_file import Model, read_model
from ccbench.scoring.tracks import errors_of
from ccbench.studies.outcome import Outcome
from ccbench.tables.truth import Truth
from ccbench.training.evaluate import Evaluation
from ccbench.training.protocols import Part
from ccbench.uncertainty.base import Evidence, HeldOut


@dataclass(frozen=True, eq=False)
class Fold:
    """One model, and the `rows` of the scored images that it predicted."""

    part: Part
    rows: Array
    file: Path
    device: str

    @cached_property
    def model(self) -> Model:
        return read_model(self.file)

    @cached_property
    def estimator(self) -> Any:
        """With no uncertainty, and for images that are already in its own camera's RGB."""
        return assemble(replace(self.model, camera=None), None, self.device).plain

    def evidence(self) -> Evidence:
        """Its scored images, to draw a landscape from. Nothing may be chosen on them."""
        camera = self.model.camera
        train, test = self.part.train.seen_by(camera), self.part.test.seen_by(camera)
        scored = HeldOut(self.estimator, test.images(self.estimator.side), test.lights)
        return Evidence([scored], train.lights, camera)


@dataclass(frozen=True, eq=False)
class Trained:
    """An estimator's folds in each run, and its outcome with each kind of uncertainty.

    Attributes:
        truth: of the scored images, in the order of every outcome's errors.
        runs: the folds that have a model file, which the user's own code has not.
        outcomes: by kind; "" stands for the estimator with none.
    """

    truth: Truth
    runs: Sequence[Sequence[Fold]]
    outcomes: Mapping[str, Outcome]

    @classmethod
    def of(cls, evaluation: Evaluation, device: str) -> "Trained":
        parts = evaluation.parts
        pool, scored = parts[0].test.pool, np.unique(np.concatenate([p.test.rows for p in parts]))
        truth = Truth(pool.datasets[0].name, pool.ids[scored], pool.lights[scored])
        truth = replace(truth, maps=pool.truths[0].maps)
        runs = [
            [
                Fold(p, scored.searchsorted(p.test.rows), evaluation.models[seed, p.name], device)
                for p in parts
                if (seed, p.name) in evaluation.models
            ]
            for seed in dict.fromkeys(result.seed for result in evaluation.results)
        ]
        files: dict[str, list[Path]] = {}
        for result in evaluation.results:
            files.setdefault(result.kind or "", []).append(result.file)
        outcomes = {
            kind: Outcome([errors_of(truth, file) for file in by_run], pool.groups[scored])
            for kind, by_run in files.items()
        }
        return cls(truth, runs, outcomes)

    @property
    def folds(self) -> list[Fold]:
        """Of all the runs."""
        return [fold for run in self.runs for fold in run]
