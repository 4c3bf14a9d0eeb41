"""The predictions of an evaluation, gathered fold by fold and written with cards and scores."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ccbench.board.card import NOT_STATED, Card
from ccbench.color.angles import angle
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.estimators.batches import batches
from ccbench.files import replacing
from ccbench.methods.cards import update_card
from ccbench.methods.method import Method
from ccbench.methods.provenance import TrainingSet
from ccbench.methods.registry import ESTIMATORS
from ccbench.pipeline.answers import slimmed
from ccbench.scoring.score import report
from ccbench.scoring.tracks import errors_of
from ccbench.tables.maps import write_maps
from ccbench.tables.predictions import write_predictions
from ccbench.tables.truth import Truth
from ccbench.training.examples import Examples, Pool
from ccbench.training.seen import seen_rows

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Result:
    """One prediction file.

    Attributes:
        scores: what `ccbench score --json` prints and, for a method that states a radius,
            "radius90_coverage": the share of the true lights that lie within it.
    """

    method: str
    kind: str | None
    dataset: str
    seed: int
    file: Path
    card: Card
    scores: dict[str, Any]


@dataclass
class _Sheet:
    """One method's estimates for one data set, by id, and what its models were trained on."""

    method: Method
    estimates: dict[str, Estimate] = field(default_factory=dict)
    training: dict[str, None] = field(default_factory=dict)
    seen: bool = False


class Answers:
    """The estimates of one run."""

    def __init__(self, pool: Pool, seed: int) -> None:
        self._pool, self._seed = pool, seed
        self._sheets: dict[tuple[int, str], _Sheet] = {}

    def add(
        self,
        methods: Sequence[Method],
        test: Examples,
        suspects: Sequence[TrainingSet],
        fitted_on: Sequence[str] = (),
    ) -> None:
        """Run one fold's methods.

        `suspects` are those of their training sets that may hold these images. `fitted_on` names
        what the user's own estimator was fitted on, which its method cannot know.
        """
        for owner in np.unique(test.owners).tolist():
            rows = test.take(test.owners == owner)
            sheets = [self._sheets.setdefault((owner, each.name), _Sheet(each)) for each in methods]
            ids = iter(rows.ids)
            for images in batches(rows.images(methods[0].side)):
                some = [next(ids) for _ in images]
                for sheet, method in zip(sheets, methods, strict=True):
                    estimates = map(slimmed, method.estimate(images))
                    sheet.estimates.update(zip(some, estimates, strict=True))
            seen = bool(seen_rows(suspects, rows, methods[0].side).any())
            for sheet, method in zip(sheets, methods, strict=True):
                names = [*(each.name for each in method.training), *fitted_on]
                sheet.training |= dict.fromkeys(names)
                sheet.seen |= seen and bool(names)

    def write(self, folder: Path, protocol: str, command: str) -> list[Result]:
        """With several data sets scored, each gets a folder of its own."""
        several = len({owner for owner, _ in self._sheets}) > 1
        results = []
        for (owner, name), sheet in sorted(self._sheets.items(), key=lambda item: item[0][0]):
            dataset = self._pool.datasets[owner].name
            if sheet.seen:
                logger.warning("%s has trained on images of %s. Its card says so.", name, dataset)
            truth = _predicted_rows(self._pool.truths[owner], sheet.estimates)
            estimates = [sheet.estimates[id_] for id_ in truth.ids]
            place = folder / dataset if several else folder
            file = _write_predictions(place, name, truth, estimates)
            card = update_card(file, command, partial(_card, sheet, protocol))
            scores = _write_scores(file, truth, estimates)
            results.append(Result(name, sheet.method.kind, dataset, self._seed, file, card, scores))
        return results


def _predicted_rows(truth: Truth, estimates: Mapping[str, Estimate]) -> Truth:
    """Under folds, rows that a split column marks as `train` are predicted, and so scored too."""
    rows = truth.take(np.array([id_ in estimates for id_ in truth.ids]))
    if not rows.in_split("train").any():
        return rows
    return replace(rows, columns={k: cells for k, cells in rows.columns.items() if k != "split"})


def _card(sheet: _Sheet, protocol: str, card: Card) -> Card:
    """What else the user's own method has trained on is for its authors to add."""
    card = replace(card, protocol=protocol, trained_on_scored_images=sheet.seen)
    names = ", ".join(sheet.training)
    if entry := ESTIMATORS.get(sheet.method.base):
        description = entry.summary if card.description == NOT_STATED else card.description
        return replace(card, description=description, training_data=names or "none")
    return (
        replace(card, training_data=names) if names and card.training_data == NOT_STATED else card
    )


def _write_predictions(folder: Path, name: str, truth: Truth, estimates: list[Estimate]) -> Path:
    """A table or, from a pixel-wise method, an archive of maps."""
    as_maps = estimates[0].light.ndim == 3
    if as_maps and truth.maps is None:
        raise UserError(f"{name} gives light maps, and {truth.name} has none to score them on.")
    file = folder / (re.sub(r"[^\w+.-]", "_", name) + (".npz" if as_maps else ".csv"))
    with replacing(file) as unfinished, unfinished.open("wb") as out:
        if as_maps:
            maps = (
                (each.light, each.maps.get("uncertainty", each.uncertainty)) for each in estimates
            )
            write_maps(out, ((id_, *pair) for id_, pair in zip(truth.ids, maps, strict=True)))
        else:
            stated = [each.uncertainty for each in estimates]
            uncertainty = None if None in stated else np.array(stated)
            lights = np.array([each.light for each in estimates])
            out.write(write_predictions(truth.ids, lights, uncertainty).encode())
    return file


def _write_scores(file: Path, truth: Truth, estimates: list[Estimate]) -> dict[str, Any]:
    scores = report(truth, errors_of(truth, file))
    radii = [each.radius90 for each in estimates]
    if None not in radii and truth.maps is None:
        errors = angle(truth.lights, [each.light for each in estimates])
        scores["radius90_coverage"] = float(np.mean(errors <= np.array(radii)))
    with replacing(file.with_suffix(".scores.json")) as unfinished:
        unfinished.write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")
    return scores
