"""The labelled images of one or more data sets, as rows that training can cut up."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, overload

import numpy as np

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.data.dataset import Dataset
from ccbench.errors import UserError
from ccbench.estimators.batches import batches
from ccbench.estimators.camera import converted, sensor_conversion
from ccbench.imaging.image import Image
from ccbench.methods.own import lent
from ccbench.methods.provenance import fingerprint
from ccbench.pipeline.reading import LazyImages
from ccbench.tables.groups import groups_of, numbered
from ccbench.tables.truth import Truth

KEPT_BYTES = 2_000_000_000


class Pool:
    """Every row of some data sets. Images are kept once read, while they fit in `KEPT_BYTES`."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        self.datasets = tuple(datasets)
        self.truths = tuple(map(_labels, datasets))
        self.owners = np.repeat(np.arange(len(datasets)), np.array([*map(len, datasets)], int))
        self.ids = np.array([id_ for truth in self.truths for id_ in truth.ids], dtype=object)
        self.lights = np.concatenate([np.empty((0, 3)), *(truth.lights for truth in self.truths)])
        self._kept: dict[tuple[int, int | None], Image] = {}
        self._prints: dict[int, int] = {}
        self._bytes = 0

    @cached_property
    def groups(self) -> Array:
        """Scenes. A named one lies within its data set; an identical label joins any rows."""
        owners = self.owners.astype(str).astype(object)
        names = self.column("group")
        named = {"group": np.where(names == "", "", owners + "/" + names)}
        return numbered(groups_of(Truth("", self.ids, self.lights, named)).tolist())

    def column(self, name: str) -> Array:
        """A column of all the data sets, blank for those that lack it."""
        parts = (truth.columns.get(name, [""] * len(truth)) for truth in self.truths)
        return np.array([cell for part in parts for cell in part], dtype=object)

    def matrix(self, row: int) -> Array | None:
        return self.datasets[self.owners[row]].matrix(self.ids[row])

    def images(self, rows: Iterable[int], side: int) -> Iterator[Image]:
        """Those that are not kept are read ahead, on every core."""
        for owner, run in groupby(rows, self.owners.__getitem__):
            kept = [(row, self._kept_image(row, side)) for row in run]
            new = [self.ids[row] for row, image in kept if image is None]
            read = iter(LazyImages(self.datasets[owner], new, side))
            for row, image in kept:
                yield image or self._keep(row, side, next(read))

    def fingerprints(self, rows: Sequence[int], side: int) -> list[int]:
        """Any reading of an image gives its own. The unread are read, and kept, at this side."""
        deque(self.images([row for row in rows if row not in self._prints], side), maxlen=0)
        return [self._prints[row] for row in rows]

    def _kept_image(self, row: int, side: int) -> Image | None:
        """Never a second reduction, whose pixels would depend on what was read before."""
        whole = self._kept.get((row, None))
        return whole if whole and max(whole.mask.shape) <= side else self._kept.get((row, side))

    def _keep(self, row: int, side: int, image: Image) -> Image:
        if row not in self._prints:
            self._prints[row] = fingerprint(image)
        self._bytes += image.pixels.nbytes + image.mask.nbytes
        if self._bytes <= KEPT_BYTES:
            self._kept[row, None if max(image.mask.shape) < side else side] = image
        return image


@dataclass(frozen=True, eq=False)
class Examples:
    """Some rows of a pool, in the RGB of a reference `camera` or, without one, each in its own."""

    pool: Pool
    rows: Array
    camera: Array | None = None
    _features: dict[tuple[Any, int], Array] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Array | slice) -> "Examples":
        """Some of these, by index or by mask."""
        return replace(self, rows=self.rows[chosen])

    def seen_by(self, camera: Array | None) -> "Examples":
        return Examples(self.pool, self.rows, camera)

    @property
    def ids(self) -> Array:
        return np.asarray(self.pool.ids[self.rows])

    @property
    def owners(self) -> Array:
        """Each row's data set, as an index into the pool's."""
        return np.asarray(self.pool.owners[self.rows])

    @property
    def groups(self) -> Array:
        return np.asarray(self.pool.groups[self.rows])

    def column(self, name: str) -> Array:
        return np.asarray(self.pool.column(name)[self.rows])

    @cached_property
    def matrices(self) -> list[Array | None]:
        """Of the cameras that took the images."""
        return [self.pool.matrix(row) for row in self.rows]

    @property
    def gains(self) -> Array:
        """N x 3, from each image's own RGB to the reference camera's."""
        gains = [sensor_conversion(matrix, self.camera).diagonal() for matrix in self.matrices]
        return np.reshape(gains, (-1, 3))

    @cached_property
    def lights(self) -> Array:
        """N x 3, at unit length."""
        return unit(self.pool.lights[self.rows] * self.gains)

    def by_dataset(self) -> Iterator[tuple[Dataset, "Examples"]]:
        """Each data set that these rows come from, with its part of them."""
        for owner in np.unique(self.owners):
            yield self.pool.datasets[owner], self.take(self.owners == owner)

    def images(self, side: int, copies: bool = False) -> Sequence[Image]:
        """With the long side at most `side`. Each is read when it is first asked for."""
        return _Images(self, side, copies)

    def fingerprints(self, side: int) -> list[int]:
        return self.pool.fingerprints(self.rows.tolist(), side)

    def features(self, extract: Callable[[Sequence[Image]], Array], side: int) -> Array:
        """A row of features for each image. Subsets share what any of them has computed."""
        new = self.take(np.array([(extract, row) not in self._features for row in self.rows], bool))
        computed = (each for batch in batches(new.images(side)) for each in extract(batch))
        self._features.update(zip(((extract, row) for row in new.rows), computed, strict=True))
        return np.array([self._features[extract, row] for row in self.rows])


@dataclass(frozen=True, eq=False)
class _Images(Sequence[Image]):
    examples: Examples
    side: int
    copies: bool

    def __len__(self) -> int:
        return len(self.examples)

    @overload
    def __getitem__(self, index: int) -> Image: ...
    @overload
    def __getitem__(self, index: slice) -> "_Images": ...
    def __getitem__(self, index: int | slice) -> "Image | _Images":
        if isinstance(index, slice):
            return replace(self, examples=self.examples.take(index))
        return next(iter(replace(self, examples=self.examples.take(np.array([index])))))

    def __iter__(self) -> Iterator[Image]:
        images = self.examples.pool.images(self.examples.rows.tolist(), self.side)
        images = map(lent, images) if self.copies else images
        return (converted(image, self.examples.camera) for image in images)


def examples_of(datasets: Sequence[Dataset]) -> Examples:
    """Every labelled image of these data sets."""
    pool = Pool(datasets)
    return Examples(pool, np.arange(len(pool.ids)))


def _labels(dataset: Dataset) -> Truth:
    truth = dataset.labels()
    if truth.lights.ndim != 2:
        raise UserError(
            f"{dataset.folder}: each image has two lights, and no estimator here learns two. "
            "Use a data set with one light, or a light map, for each image."
        )
    return truth
