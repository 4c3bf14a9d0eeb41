"""Training a study's folds on a cluster, into the files that `evaluate` then reuses."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ccbench.data.dataset import Dataset
from ccbench.methods.device import device_memory
from ccbench.pipeline.cluster import Cluster
from ccbench.training.evaluate import with_unseen_start
from ccbench.training.examples import examples_of
from ccbench.training.fold_models import fold_model
from ccbench.training.inputs import Inputs
from ccbench.training.learner import learner_of
from ccbench.training.options import Options
from ccbench.training.protocols import PROTOCOLS, Part, protocol_named

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    """One estimator to evaluate, and the folder for its run."""

    estimator: str
    kinds: Sequence[str]
    options: Options
    place: Path


def parts_of(dataset: Dataset) -> list[Part]:
    """The data set's own split or, without one, its folds."""
    examples = examples_of([dataset])
    return PROTOCOLS[protocol_named(None, examples)].parts(examples)


def train_on(cluster: Cluster, dataset: Dataset, orders: Sequence[Order]) -> None:
    """A task for each order, seed and part."""
    names = [part.name for part in parts_of(dataset)]
    tasks = [(o, seed, name) for o in orders for seed in o.options.seeds for name in names]
    places = [order.place for order in orders]
    for place in places:
        place.mkdir(parents=True, exist_ok=True)
    logger.info("Sending %d trainings to %s.", len(tasks), cluster.address)
    finished = cluster.map(_Trainer(dataset), tasks, [dataset.folder, *places])
    for count, label in enumerate(finished, 1):
        logger.info("%s: ready (%d of %d)", label, count, len(tasks))


@dataclass(frozen=True, eq=False)
class _Trainer:
    """Keeps the images that it has read, for the worker's next task."""

    dataset: Dataset

    @cached_property
    def parts(self) -> list[Part]:
        return parts_of(self.dataset)

    def __call__(self, task: tuple[Order, int, str]) -> str:
        order, seed, name = task
        learner = learner_of(order.estimator, order.kinds, order.options)
        learner = with_unseen_start(learner, self.parts).seeded(seed)
        (part,) = (each for each in self.parts if each.name == name)
        with device_memory():
            fold_model(learner, Inputs(part.train, {}), name, order.place)
        return f"{order.estimator}, {name}"
