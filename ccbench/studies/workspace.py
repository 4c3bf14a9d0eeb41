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
from ccbench.errors import UserError
from ccbench.methods.load import MethodSource
from ccbench.methods.naming import is_model_file, short_name, text_of
from ccbench.methods.registry import ESTIMATORS, supported_kinds
from ccbench.pipeline.cluster import Cluster
from ccbench.studies.spreading import Order, parts_of, train_on
from ccbench.studies.trained import Trained
from ccbench.tables.groups import split_groups
from ccbench.training.evaluate import Evaluation, evaluate
from ccbench.training.losses import LossWeights
from ccbench.training.options import Options
from ccbench.training.protocols import Part

OWN = "its own"
"""The kind of an uncertainty that a method states by itself."""

_VALIDATION_SHARE = 1 / 3


@dataclass(frozen=True, eq=False)
class Workspace:
    """Trains through `evaluate`, which keeps each fold's model and never trains it twice.

    Attributes:
        methods: those that the user sets beside the paper's.
        cards: of the runs that were asked for since it was last cleared, by their folder.
    """

    dataset: Dataset
    folder: Path
    options: Options
    cluster: Cluster | None = None
    methods: Sequence[MethodSource] = ()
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

    def compared(self, estimators: Collection[str]) -> dict[str, Trained]:
        """As `each`, then the user's methods. Those run first, as they are the likelier to fail."""
        added: dict[str, Trained] = {}
        for done in self._added:
            first = done.results[0]
            name = first.method.removesuffix(f"+{first.kind}")
            if name in estimators or name in added:
                raise UserError(f"The study has a method called {name} already. Rename yours.")
            added[name] = _with_uncertainty(name, Trained.of(done, self.options.device))
            self.cards[first.file] = first.card
        return self.each(estimators) | added

    def order(self, estimator: str, kinds: Sequence[str] | None = None, **changes: Any) -> Order:
        """What `trained` would train, for `together`. Its loss is the paper's, unless changed."""
        options = _heeded(estimator, replace(self.options, **changes))
        kinds = supported_kinds(estimator) if kinds is None else kinds
        place = self._place(estimator, options)
        if estimator.endswith("-ss") and options.correlation_weight is None:
            options = replace(options, correlation_weight=LossWeights.correlation)
        return Order(estimator, kinds, options, place)

    def together(self, orders: Sequence[Order]) -> list[Trained]:
        """On a cluster they train side by side, and otherwise in turn."""
        new = {order.place: order for order in orders if order.place not in self._finished}
        if self.cluster and new:
            train_on(self.cluster, self.dataset, list(new.values()))
        for place, order in new.items():
            given = order.options.given()
            done = evaluate(order.estimator, self.dataset, place, uncertainty=order.kinds, **given)
            self._finished[place] = Trained.of(done, order.options.device), done.results[0].card
        self.cards.update({order.place: self._finished[order.place][1] for order in orders})
        return [self._finished[order.place][0] for order in orders]

    @cached_property
    def _added(self) -> list[Evaluation]:
        """A model file is scored as it is. Anything else is fitted fold by fold."""
        evaluations = []
        for method in self.methods:
            text = text_of(method)
            options = _heeded(text, self.options)
            options = Options(device=options.device) if is_model_file(text) else options
            place, given = self._place(short_name(method), options), options.given()
            evaluations.append(evaluate(method, self.dataset, place, **given))
        return evaluations

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.dataset)

    @cached_property
    def validation(self) -> "Workspace":
        """The first part's training images alone, with some of their scenes set aside to score."""
        train = self.parts[0].train
        subset = self.dataset.subset(train.ids)
        aside = split_groups(train.groups, _VALIDATION_SHARE, seed=0)
        truth = subset.labels().with_column("split", np.where(aside, "test", "train"))
        return replace(self, dataset=replace(subset, name=f"{subset.name}-validation", truth=truth))

    def _place(self, estimator: str, options: Options) -> Path:
        """Other data or options get another folder, so a short run never replaces a long one."""
        words = replace(options, device="auto", seed=0, runs=None).words()
        name = "_".join([self.dataset.name, estimator, *(word.lstrip("-") for word in words)])
        return self.folder / "runs" / re.sub(r"[^\w.-]", "-", name)


def _heeded(method: str, options: Options) -> Options:
    """Without the options that only other estimators have a use for."""
    stages = ESTIMATORS[method].stages if method in ESTIMATORS else ()
    unheeded = {name for entry in ESTIMATORS.values() for name in entry.options}
    for name in ESTIMATORS.keys() & {method, *stages}:
        unheeded -= set(ESTIMATORS[name].options)
    return Options(**{k: v for k, v in options.given().items() if k not in unheeded})


def _with_uncertainty(name: str, trained: Trained) -> Trained:
    outcomes = {
        kind or OWN: outcome
        for kind, outcome in trained.outcomes.items()
        if outcome.runs[0].uncertainty is not None
    }
    if not outcomes:
        raise UserError(f"{name} states no uncertainty to study. Add a kind, such as +epistemic.")
    return replace(trained, outcomes=outcomes)
