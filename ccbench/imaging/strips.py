"""Works through a large picture in strips that stay in the processor's cache, on every core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

import cv2

from ccbench.color.arrays import Array

# Writes the RGB of some rows into a contiguous array, which may be the very pixels that it reads.
Renderer: TypeAlias = Callable[[slice, Array], None]

_STRIP_PIXELS, _STRIP_ROWS = 250_000, 4096


def cores() -> int:
    """Those that this process may use, which a container or `taskset` can make few."""
    return max(1, cv2.getNumThreads())


def for_strips(height: int, width: int, work: Callable[[slice], None]) -> None:
    """Calls `work` with each strip's rows. It must release the GIL to gain from the cores."""
    rows = max(1, min(_STRIP_PIXELS // width, _STRIP_ROWS))
    strips = [slice(top, min(top + rows, height)) for top in range(0, height, rows)]
    workers = max(1, min(cores(), len(strips) // 4))

    def share(worker: int) -> None:
        first, last = (len(strips) * index // workers for index in (worker, worker + 1))
        for strip in strips[first:last]:
            work(strip)

    with ThreadPoolExecutor(workers) as pool:
        others = [pool.submit(share, worker) for worker in range(1, workers)]
        share(0)
        for other in others:
            other.result()
