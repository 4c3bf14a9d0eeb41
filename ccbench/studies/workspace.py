"""A data set, the training options, and the folder in which the studies share their runs."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ccbench.board.card import Card
from ccbench.data.dataset import Dataset
from ccbench.methods.registry import ESTIMATORS, supported_kinds
from ccbench.pipeline.cluster import Cluster
from ccbench.studies.spreading import Order, parts_of, train_on
from ccbench.studies.trained import Trained
from ccbench.tables.groups import split_groups
from ccbench.training.evaluate import evaluate
from ccbench.training.options import Options
from ccbench.training.protocols import Part

_VALIDATION_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class Workspace:
    """Trains through `evaluate`, which keeps each fold's model and never trains it twice.

    Attributes:
        cards: of the runs that were asked for since it was last cleared, by their folder.
    """

    dataset: Dataset
    folder: Path
    options: Options
    cluster: Cluster | None = None
    cards: dict[Path, Card] = field(default_factory=dict)
    _finished: dict[Path, tuple[Trained, Card]] = field(default_factory=dict, repr=False)

    def trained(
        self, estimator: str, kinds: Sequence[str] | None = None, **changes: Any
    ) -> Trained:
        """With these kinds or all that it supports, and with `changes` to the options."""
        return self.together([self.order(estimator, kinds, **changes)])[0]

    def each(self, estimators: Collection[str]) -> dict[str, Trained]:
        """Several estimators, with all their kinds."""
        return dict(zip(estimators, self.together([*map(self.order, estimators)]), strict=True))

    def order(self, estimator: str, kinds: Sequence[str] | None = None, **changes: Any) -> Order:
        """What `trained` would train, for `together`."""
        options = _heeded(estimator, replace(self.options, **changes))
        kinds = supported_kinds(estimator) if kinds is None else kinds
        return Order(estimator, kinds, options, self._place(estimator, options))

    def together(self, orders: Sequence[Order]) -> list[Trained]:
        """On a cluster they train side by side, and otherwise in turn."""
        new = {order.place: order for order in orders if order.place not in self._finished}
        if self.cluster and new:
            train_on(self.cluster, self.dataset, list(new.values()))
        for place, order in new.items():
            given: dict[str, Any] = order.options.given()
            done = evaluate(order.estimator, self.dataset, place, uncertainty=order.kinds, **given)
            self._finished[place] = Trained.of(done, order.options.device), done.results[0].card
        self.cards.update({order.place: self._finished[order.place][1] for order in orders})
        return [self._finished[order.place][0] for order in orders]

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.dataset)

    @cached_property
    def validation(self) -> "Workspace":
        """The first part's training images alone, with some of their scenes set aside to score."""
        train = self.parts[0].train
        (subset,) = train.datasets
        assert subset.truth is not None
        aside = split_groups(train.groups, _VALIDATION_SHARE, seed=0)
        truth = subset.truth.with_column("split", np.where(aside, "test", "train"))
        return replace(self, dataset=replace(subset, name=f"{subset.name}-validation", truth=truth))

    def _place(self, estimator: str, options: Options) -> Path:
        """Other data or options get another folder, so a short run never replaces a long one."""
        words = replace(options, device="auto", seed=0, runs=None).words()
        name = "_".join([self.dataset.name, estimator, *(word.lstrip("-") for word in words)])
        return self.folder / "runs" / re.sub(r"[^\w.-]", "-", name)


def _heeded(estimator: str, options: Options) -> Options:
    """Without the options that only other estimators have a use for."""
    particular = {name for entry in ESTIMATORS.values() for name in entry.options}
    unheeded = particular - set(ESTIMATORS[estimator].options)
    kept: dict[str, Any] = {k: v for k, v in options.given().items() if k not in unheeded}
    return Options(**kept)
