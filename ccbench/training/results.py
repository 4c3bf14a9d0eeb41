"""The predictions of an evaluation, gathered fold by fold and written with cards and scores."""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ccbench.board.card import Card, write_card
from ccbench.color.angles import angle
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.estimators.batches import batches
from ccbench.files import replacing
from ccbench.methods.method import Method
from ccbench.methods.registry import ESTIMATORS
from ccbench.scoring.score import report
from ccbench.scoring.tracks import light_errors
from ccbench.tables.predictions import Predictions, write_predictions
from ccbench.tables.truth import Truth
from ccbench.training.examples import Examples, Pool

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Result:
    """One prediction file. `scores` is what `ccbench score --json` prints for it."""

    method: str
    kind: str | None
    dataset: str
    seed: int
    file: Path
    card: Card
    scores: dict[str, Any]


@dataclass
class Answers:
    """Each method's estimates by row of the pool, and what its models were trained on."""

    pool: Pool | None = None
    methods: dict[str, Method] = field(default_factory=dict)
    estimates: dict[str, dict[int, Estimate]] = field(default_factory=dict)
    training: dict[int, dict[str, None]] = field(default_factory=dict)
    seen: set[int] = field(default_factory=set)

    def add(self, methods: Sequence[Method], test: Examples, seen: bool) -> None:
        """Run one fold's methods. They share an estimator, so each image is read once."""
        self.pool, rows = test.pool, iter(test.rows.tolist())
        for images in batches(test.images(methods[0].side)):
            some = [next(rows) for _ in images]
            for method in methods:
                self.methods[method.name] = method
                answers = map(_kept, method.estimate(images))
                self.estimates.setdefault(method.name, {}).update(zip(some, answers, strict=True))
        for owner in np.unique(test.owners).tolist():
            names = dict.fromkeys(each.name for each in methods[0].training)
            self.training.setdefault(owner, {}).update(names)
            self.seen |= {owner} if seen else set()


def write_results(
    answers: Answers, folder: Path, protocol: str, command: str, seed: int
) -> list[Result]:
    """With several data sets scored, each gets a folder of its own."""
    assert answers.pool is not None
    pool, results = answers.pool, []
    for owner, training in sorted(answers.training.items()):
        dataset = pool.datasets[owner].name
        if owner in answers.seen:
            logger.warning("The model trained on images of %s. Its cards say so.", dataset)
        rows = np.flatnonzero(pool.owners == owner)
        place = folder / dataset if len(answers.training) > 1 else folder
        for name, by_row in answers.estimates.items():
            method = answers.methods[name]
            card = Card(
                training_data=", ".join(training) or "none",
                protocol=protocol,
                trained_on_scored_images=owner in answers.seen,
                command=command,
            )
            if method.base in ESTIMATORS:
                card = replace(card, description=ESTIMATORS[method.base].summary)
            scored = np.isin(rows, list(by_row))
            file = place / (re.sub(r"[^\w+.-]", "_", name) + ".csv")
            truth = pool.truths[owner].take(scored)
            scores = _write(file, truth, [by_row[row] for row in rows[scored]], card)
            results.append(Result(name, method.kind, dataset, seed, file, card, scores))
    return results


def _kept(estimate: Estimate) -> Estimate:
    """Without its maps and density, which would fill the memory."""
    if estimate.light.ndim != 1:
        raise UserError("This method gives a light map. Score it with `ccbench predict --mixed`.")
    return Estimate(estimate.light, estimate.uncertainty, estimate.radius90)


def _write(file: Path, truth: Truth, estimates: Sequence[Estimate], card: Card) -> dict[str, Any]:
    lights = np.array([each.light for each in estimates])
    stated, radii = [each.uncertainty for each in estimates], [each.radius90 for each in estimates]
    uncertainty = None if None in stated else np.array(stated)
    errors = light_errors(truth.lights, Predictions(truth.ids, lights, uncertainty))
    scores = report(truth, errors)
    if None not in radii:
        scores["radius90_coverage"] = float(np.mean(angle(truth.lights, lights) <= np.array(radii)))
    texts = {
        file: write_predictions(truth.ids, lights, uncertainty),
        file.with_suffix(".scores.json"): json.dumps(scores, indent=2) + "\n",
    }
    for path, text in texts.items():
        with replacing(path) as partial:
            partial.write_text(text, encoding="utf-8")
    write_card(card, file)
    return scores
