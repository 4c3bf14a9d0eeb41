"""What a Dask worker does with a task."""

import logging
import pickle
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from logging.handlers import BufferingHandler
from pathlib import Path
from threading import Lock
from typing import Any, Self

from ccbench import __version__
from ccbench.errors import UserError

# PyTorch's seed and the working folder belong to the whole process.
_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class Parcel:
    """What all the tasks of one job share.

    Attributes:
        token: tells it from every other job's.
        version, place: the sender's release and working folder.
        folders: those that a worker must see.
        work: a pickled function of one item.
    """

    token: str
    version: str = field(compare=False)
    place: Path = field(compare=False)
    folders: Sequence[Path] = field(compare=False)
    work: bytes = field(compare=False, repr=False)

    def itself(self) -> Self:
        return self


def perform(parcel: Parcel, item: Any) -> tuple[Any, list[str]]:
    """The work's result for one item, and the warnings that it gave."""
    with _ONE_AT_A_TIME, chdir(parcel.place if parcel.place.is_dir() else "."), _heard() as heard:
        try:
            result = _opened(parcel)(item)
        except UserError as error:
            # A new error, since the cause may be of a class that only this process has.
            refusal = UserError(f"On the worker {socket.gethostname()}: {error}")
        else:
            return result, [record.getMessage() for record in heard]
    raise refusal


@lru_cache(maxsize=1)
def _opened(parcel: Parcel) -> Callable[[Any], Any]:
    if parcel.version != __version__:
        raise UserError(f"ccbench is {__version__} there. Install {parcel.version}, as here.")
    for folder in parcel.folders:
        if not folder.is_dir():
            raise UserError(
                f"there is no folder {parcel.place / folder}. "
                "Use a file system that all the machines mount at the same path."
            )
    try:
        work: Callable[[Any], Any] = pickle.loads(parcel.work)
    except (ImportError, AttributeError) as error:
        raise UserError(f"the method is unknown ({error}). Name it as file.py:name.") from error
    return work


@contextmanager
def _heard() -> Iterator[list[logging.LogRecord]]:
    """Gathers the warnings. They also go to the worker's own log, as does progress."""
    handler, logger = BufferingHandler(sys.maxsize), logging.getLogger("ccbench")
    if not logger.hasHandlers():
        logger.addHandler(logging.StreamHandler())
        logger.setLevel(logging.INFO)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
