"""One pass of a method over a data set, and the card that says how it was made."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccbench.board.card import Card, card_path
from ccbench.color.angles import unit
from ccbench.data.dataset import Dataset
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.methods.method import Method
from ccbench.methods.provenance import trained_on
from ccbench.methods.registry import ESTIMATORS
from ccbench.pipeline.answers import Answer
from ccbench.pipeline.shares import Share
from ccbench.tables.predictions import Predictions
from ccbench.uncertainty.cascade import CascadeEstimate

log = logging.getLogger(__name__)

_PREDICTION_SUFFIXES = ("", ".csv", ".tsv", ".txt", ".npz", ".zip")
_DATA_SET_TABLES = ("gt.csv", "cameras.csv")

Sharing = Callable[[Dataset, Sequence[str], Method], list[Share]]


class PredictionRun:
    """Gives each image's estimate once, and notes what the card must say."""

    def __init__(
        self,
        dataset: Dataset,
        method: Method,
        shares: Sharing,
        answers: Callable[[Dataset, Share], Iterator[Answer]],
        progress: Callable[[int, int], object] | None,
    ) -> None:
        self.method = method
        self._dataset = dataset
        self._wanted = dataset.to_predict()
        self._shares = shares
        self._answers = answers
        self._progress = progress
        self._training = method.training
        self._protocol: str | None = None
        self._seen = False
        if not self._wanted.files:
            raise UserError(f"{dataset.folder}: there are no images. Put them in images/.")
        self._rows = {id_: row for row, id_ in enumerate(self._wanted.ids)}
        self._lights = np.empty((len(self._rows), 3))
        self._uncertainty = np.full(len(self._rows), np.nan)
        self._fingerprints = np.zeros(len(self._rows), dtype=np.int64)
        self._flops = 0

    @property
    def predictions(self) -> Predictions:
        """In the data set's order, once `estimates` has run to its end."""
        stated = None if np.isnan(self._uncertainty).all() else self._uncertainty
        return Predictions(np.array(self._wanted.ids, dtype=object), self._lights, stated)

    def estimates(self) -> Iterator[tuple[str, Estimate]]:
        """Each id with its estimate, fold by fold."""
        done = 0
        for share in self._shares(self._dataset, self._wanted.ids, self.method):
            self._training, self._protocol = share.method.training, share.protocol
            for answer in self._answers(self._wanted, share):
                self._note(answer)
                yield answer.id, answer.estimate
                done += 1
                if self._progress:
                    self._progress(done, len(self._rows))
        self._conclude()

    def _note(self, answer: Answer) -> None:
        row, estimate = self._rows[answer.id], answer.estimate
        light = estimate.light
        self._lights[row] = light if light.ndim == 1 else unit(light.mean(axis=(0, 1)))
        if estimate.uncertainty is not None:
            self._uncertainty[row] = estimate.uncertainty
        self._fingerprints[row] = answer.fingerprint
        if isinstance(estimate, CascadeEstimate):
            self._flops += estimate.flops

    def _conclude(self) -> None:
        name, missing = self.method.name, np.isnan(self._uncertainty)
        if missing.any() and not missing.all():
            raise UserError(
                f"{name} gave no uncertainty for the image {self._wanted.ids[missing.argmax()]}. "
                "Give one for every image, or for none."
            )
        if self._flops:
            log.info("%s spent %.1f MFLOPs an image.", name, self._flops / len(self._rows) / 1e6)
        if seen := trained_on(self._training, self._fingerprints, self._dataset):
            self._seen = True
            log.warning(
                "%s was fitted on images of this data set (%s), so its scores here are too good, "
                "and its card says so. `ccbench evaluate` gives fair ones.",
                *(name, ", ".join(dict.fromkeys(seen))),
            )

    def check_output(self, path: Path) -> None:
        """Refuse to write over any data set's files, code or a model, or the card's place."""
        inside = path.resolve().is_relative_to(self._dataset.folder.resolve())
        if inside and path.is_file() and not card_path(path).is_file():
            raise UserError(f"{path} belongs to the data set. Name another file to write.")
        if card_path(path) == path:
            raise UserError(f"{path}: the card is written as .json. Name a .csv file.")
        other_kind = path.suffix.lower() not in _PREDICTION_SUFFIXES
        if path.is_file() and (other_kind or path.name.lower() in _DATA_SET_TABLES):
            raise UserError(f"{path} exists and is no prediction file. Name another file to write.")

    def stated(self, card: Card) -> Card:
        """With what this run knows of the method's training."""
        if self.method.base not in ESTIMATORS:
            return card
        names = [each.name for each in self._training] + [self._dataset.name] * bool(self._protocol)
        return replace(
            card,
            training_data=", ".join(dict.fromkeys(names)) or "none",
            protocol=self._protocol or ("trained model" if names else "no training"),
            trained_on_scored_images=self._seen,
        )
