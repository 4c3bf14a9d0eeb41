"""Keeping a bounded amount of work under way."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def ahead(started: Iterable[T], count: int) -> Iterator[T]:
    """Each of a lazy series of futures, once `count` more have been started behind it."""
    waiting: deque[T] = deque()
    for future in started:
        waiting.append(future)
        if len(waiting) > count:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()
