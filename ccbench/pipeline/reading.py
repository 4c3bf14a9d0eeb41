"""A data set's images as a sequence that reads them when asked, and ahead when iterated."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import overload

from ccbench.data.dataset import Dataset
from ccbench.imaging.image import Image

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
        rows = range(len(self))
        if not rows or self.dataset.files[self.ids[0]].stat().st_size < _LARGE_FILE:
            yield from (self[row] for row in rows)
            return
        threads = min(_cores(), _MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            ahead: deque[Future[Image]] = deque()
            for id_ in self.ids:
                ahead.append(pool.submit(self.dataset.image, id_, self.side))
                if len(ahead) > threads:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
