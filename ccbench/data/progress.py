"""Long jobs, with a progress bar on standard error where that is a terminal."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rich.console import Console
from rich.progress import DownloadColumn, MofNCompleteColumn, Progress

from ccbench.ahead import ahead

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MOST_THREADS = 4  # Each holds a full-size image.


def progress_bar(in_bytes: bool = False) -> Progress:
    console = Console(stderr=True)
    amount = DownloadColumn() if in_bytes else MofNCompleteColumn()
    columns = (*Progress.get_default_columns(), amount)
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def for_each(
    job: Callable[[_Item], _Result], items: Sequence[_Item], doing: str
) -> Iterator[_Result]:
    """Each item's result in order, worked out a little ahead on several cores."""
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with progress_bar() as bar, ThreadPoolExecutor(threads) as pool:
        started = ahead((pool.submit(job, item) for item in items), threads)
        for future in bar.track(started, len(items), description=doing):
            yield future.result()
