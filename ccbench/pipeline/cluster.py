"""Spreading work over a Dask cluster whose workers see the same files as this process."""

import logging
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ccbench import __version__
from ccbench.ahead import ahead
from ccbench.errors import UserError
from ccbench.extras import needing_extra
from ccbench.pipeline.worker import Parcel, perform

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 10.0
_TASKS_AHEAD = 256


@dataclass(frozen=True, eq=False)
class Cluster:
    """A connection to a scheduler."""

    address: str
    client: Any
    _noticed: set[str] = field(default_factory=set, repr=False)

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], folders: Sequence[Path]
    ) -> Iterator[Result]:
        """Each item's result, in order. What a dead worker held is done again by another.

        `work` reaches each worker once and stays there, so it may keep a model or images.
        `folders` are those that it reads or writes.
        """
        parcel = Parcel(secrets.token_hex(8), __version__, Path.cwd(), folders, _pickled(work))
        with self._refusing_losses():
            # A task and not scattered data, so that the scheduler can always make it again.
            shared = self.client.submit(parcel.itself, pure=False)
            submitted = (
                self.client.submit(perform, shared, item, pure=False, priority=-index)
                for index, item in enumerate(items)
            )
            yield from map(self._result, ahead(submitted, _TASKS_AHEAD))

    def _result(self, future: Any) -> Any:
        result, notices = self._awaited(future)
        for notice in notices:
            self._notice(notice)
        return result

    def _awaited(self, future: Any) -> Any:
        """Workers may be in a batch system's queue, so their absence is no failure."""
        while not future.done():
            try:
                future.exception(timeout=CONNECT_SECONDS)
            except TimeoutError:
                if not self.client.nthreads():
                    self._notice(f"The Dask scheduler {self.address} has no workers. Waiting.")
        return future.result()

    def _notice(self, text: str) -> None:
        if text not in self._noticed:
            self._noticed.add(text)
            log.warning("%s", text)

    @contextmanager
    def _refusing_losses(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker as error:
            raise UserError(
                f"{error.allowed_failures + 1} Dask workers died on one task, the last of them "
                f"{error.last_worker.address}. See its log: it may need a higher --memory-limit."
            ) from error
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise UserError(
                f"The Dask scheduler {self.address} stopped or dropped the work. "
                "Start it, and run the same command again."
            ) from error


@contextmanager
def connected(address: str | None) -> Iterator[Cluster | None]:
    """The cluster at a scheduler's address, if there is an address. Leaving cancels its tasks."""
    if address is None:
        yield None
        return
    with needing_extra("dask", "--scheduler"):
        from distributed import Client
    if not address.rpartition(":")[2].isdecimal():
        raise UserError(f"--scheduler is {address!r}. Give HOST:PORT, such as tcp://head:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from error
    # Closing a client that has lost its scheduler logs a traceback.
    noisy = logging.getLogger("distributed.client")
    try:
        yield Cluster(address, client)
    finally:
        noisy.disabled = True
        client.close()
        noisy.disabled = False


def _pickled(work: object) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(work))
    except Exception as error:
        raise UserError(
            f"The method cannot be sent to the Dask workers ({error}). Name it as file.py:name."
        ) from error
