"""A method's answer for each image of a share, worked out here or on a cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from ccbench.data.dataset import Dataset
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.estimators.batches import MOST_IMAGES, batches
from ccbench.imaging.image import Image
from ccbench.methods.fitting import with_uncertainty
from ccbench.methods.load import MethodSource, load_method
from ccbench.methods.method import Method
from ccbench.methods.own import forget_neighbours
from ccbench.methods.provenance import fingerprint
from ccbench.pipeline.cluster import Cluster
from ccbench.pipeline.reading import LazyImages
from ccbench.pipeline.shares import Share
from ccbench.uncertainty.base import Uncertainty


class Answer(NamedTuple):
    """`fingerprint` is the image's, or 0 where the method has no training data to look in."""

    id: str
    estimate: Estimate
    fingerprint: int


def answers_here(dataset: Dataset, share: Share) -> Iterator[Answer]:
    """In the order of the share's ids."""
    method, remaining = share.method, iter(share.ids)
    for batch in batches(LazyImages(dataset, share.ids, method.side)):
        ids = list(islice(remaining, len(batch)))
        prints = map(fingerprint, batch) if method.training else [0] * len(batch)
        yield from map(Answer, ids, map(slimmed, _estimated(method, ids, batch)), prints)


def answers_on(
    cluster: Cluster, source: MethodSource, device: str, dataset: Dataset, share: Share
) -> Iterator[Answer]:
    """The same, a batch to a task. Each worker loads the method from `source` for itself."""
    ids = share.ids
    parts = (ids[start : start + MOST_IMAGES] for start in range(0, len(ids), MOST_IMAGES))
    work = _Predictor(dataset, source, device, share.uncertainty)
    return chain.from_iterable(cluster.map(work, parts, [dataset.folder]))


@dataclass(frozen=True, eq=False)
class _Predictor:
    dataset: Dataset
    source: MethodSource
    device: str
    uncertainty: Uncertainty | None

    @cached_property
    def method(self) -> Method:
        forget_neighbours()
        method = load_method(self.source, self.device)
        return method if self.uncertainty is None else with_uncertainty(method, self.uncertainty)

    def __call__(self, ids: Sequence[str]) -> list[Answer]:
        return list(answers_here(self.dataset, Share(ids, self.method)))


def slimmed(estimate: Estimate) -> Estimate:
    """Without the density and the maps that no prediction file holds."""
    maps = {name: each for name, each in estimate.maps.items() if name == "uncertainty"}
    return replace(estimate, maps=maps, density=None, candidates=())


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
