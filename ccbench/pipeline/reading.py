"""A data set's images as a sequence that reads them when asked, and ahead when iterated."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import overload

from ccbench.ahead import ahead
from ccbench.data.dataset import Dataset
from ccbench.imaging.image import Image
from ccbench.imaging.strips import cores

_MOST_THREADS = 8
_LARGE_FILE = 100_000


@dataclass(frozen=True, eq=False)
class LazyImages(Sequence[Image]):
    """These ids' images, each reduced to `side`. None is kept, so memory stays flat."""

    dataset: Dataset
    ids: Sequence[str]
    side: int

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, index: int) -> Image: ...

    @overload
    def __getitem__(self, index: slice) -> "LazyImages": ...

    def __getitem__(self, index: int | slice) -> "Image | LazyImages":
        if isinstance(index, slice):
            return replace(self, ids=self.ids[index])
        return self.dataset.image(self.ids[index], self.side)

    def __iter__(self) -> Iterator[Image]:
        """Large files are decoded on every core; for thumbnails, threads would not pay."""
        read = partial(self.dataset.image, side=self.side)
        if not self or self.dataset.files[self.ids[0]].stat().st_size < _LARGE_FILE:
            yield from map(read, self.ids)
            return
        threads = min(cores(), _MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            for future in ahead((pool.submit(read, id_) for id_ in self.ids), threads):
                yield future.result()
