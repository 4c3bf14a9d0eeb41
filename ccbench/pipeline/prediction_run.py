"""One pass of a method over a data set, and the card that says how it was made."""

import logging
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ccbench.board.card import NOT_STATED, Card, card_beside, card_path, write_card
from ccbench.data.dataset import Dataset
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.estimators.batches import batches
from ccbench.imaging.image import Image
from ccbench.methods.method import Method
from ccbench.methods.provenance import fingerprint, trained_on
from ccbench.methods.registry import ESTIMATORS
from ccbench.pipeline.reading import LazyImages
from ccbench.pipeline.shares import shares_of
from ccbench.uncertainty.cascade import CascadeEstimate

log = logging.getLogger(__name__)


class PredictionRun:
    """Gives each image's estimate once, and notes what the card must say."""

    def __init__(
        self, dataset: Dataset, method: Method, progress: Callable[[int, int], object] | None
    ) -> None:
        self.method = method
        self._dataset = dataset
        self._wanted = dataset.to_predict()
        self._progress = progress
        self._training = method.training
        self._protocol: str | None = None
        self._seen = False
        self.ids = self._wanted.ids
        if not self._wanted.files:
            raise UserError(f"{dataset.folder}: there are no images. Put them in images/.")

    def estimates(self) -> Iterator[tuple[str, Estimate]]:
        """In no promised order."""
        fingerprints, done, flops = set(), 0, 0
        for share in shares_of(self._dataset, self.ids, self.method):
            self._training, self._protocol = share.method.training, share.protocol
            start = 0
            for batch in batches(LazyImages(self._wanted, share.ids, share.method.side)):
                ids = share.ids[start : start + len(batch)]
                estimates = _estimated(share.method, ids, batch)
                yield from zip(ids, estimates, strict=True)
                fingerprints |= set(map(fingerprint, batch)) if self._training else set()
                flops += sum(each.flops for each in estimates if isinstance(each, CascadeEstimate))
                start, done = start + len(batch), done + len(batch)
                if self._progress:
                    self._progress(done, len(self.ids))
        if flops:
            log.info("%s spent %.1f MFLOPs an image.", self.method.name, flops / done / 1e6)
        if names := trained_on(self._training, fingerprints):
            self._seen = True
            log.warning(
                "%s was fitted on images of this data set (%s), so its scores here are too good, "
                "and its card says so. `ccbench evaluate` gives fair ones.",
                *(self.method.name, ", ".join(dict.fromkeys(names))),
            )

    def check_output(self, path: Path) -> None:
        """Refuse to write over one of the data set's own files, or over the card's place."""
        inside = path.resolve().is_relative_to(self._dataset.folder.resolve())
        if inside and path.is_file() and not card_path(path).is_file():
            raise UserError(f"{path} belongs to the data set. Name another file to write.")
        if card_path(path) == path:
            raise UserError(f"{path}: the card is written as .json. Name a .csv file.")

    def write_card(self, predictions: Path) -> None:
        """Keep what the user wrote in an earlier card, and state what this run knows."""
        try:
            card = card_beside(predictions)
        except UserError:
            log.warning("%s is not a card, so none was written.", card_path(predictions))
            return
        write_card(self._stated(card, predictions), predictions)

    def _stated(self, card: Card, predictions: Path) -> Card:
        words = ["ccbench", "predict", self._dataset.name, "-o", predictions.name]
        mixed = ["--mixed"] if predictions.suffix == ".npz" else []
        command = shlex.join([*words, "--method", self.method.name, *mixed])
        if card.command not in (NOT_STATED, command):  # It speaks of another method's run.
            card = Card(authors=card.authors, contact=card.contact)
        card = replace(card, command=command)
        if self.method.base not in ESTIMATORS:
            return card
        names = [each.name for each in self._training] + [self._dataset.name] * bool(self._protocol)
        return replace(
            card,
            training_data=", ".join(dict.fromkeys(names)) or "none",
            protocol=self._protocol or ("trained model" if names else "no training"),
            trained_on_scored_images=self._seen,
        )


def _estimated(method: Method, ids: Sequence[str], images: Sequence[Image]) -> list[Estimate]:
    """If the method fails on a batch, go through it singly, to name the image."""
    try:
        return method.estimate(images)
    except UserError:
        for id_, image in zip(ids, images, strict=True):
            try:
                method.estimate([image])
            except UserError as error:
                raise UserError(f"Image {id_}: {error}") from error
        raise
