"""Feeds damaged inputs to a reader in a process of its own, which may crash or hang."""

import logging
import multiprocessing
import resource
import shutil
import traceback
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random

from benchmarks.fuzz.mutations import Files, mutate_files
from benchmarks.fuzz.targets import TARGETS
from ccbench.errors import UserError

READ, REFUSED, CAPPED = "read", "refused", "refused at the memory cap"
PASSES = (READ, REFUSED, CAPPED)
LONGEST_MESSAGE = 2000


@dataclass(frozen=True)
class Outcome:
    """`verdict` is one of `PASSES`, or else names a fault. Sound inputs come first."""

    number: int
    sound: bool
    verdict: str

    @property
    def is_fault(self) -> bool:
        return self.verdict not in ((READ,) if self.sound else PASSES)


def fuzz(
    target: str, folder: Path, seed: int, megabytes: int, patience: float
) -> Iterator[Outcome]:
    """Without end. While an outcome is being looked at, its input lies in `folder`."""
    seeds, inputs = TARGETS[target].seeds(), count()
    context = multiprocessing.get_context("spawn")
    while True:
        ours, theirs = context.Pipe()
        worker = context.Process(target=_serve, args=(target, megabytes, theirs), daemon=True)
        worker.start()
        theirs.close()
        try:
            ours.recv()
            for number in inputs:
                random, sound = Random(f"{seed} {number}"), number < len(seeds)
                _write(
                    folder, seeds[number] if sound else mutate_files(random.choice(seeds), random)
                )
                verdict = _ask(ours, folder, patience)
                yield Outcome(number, sound, verdict or "the reader crashed or hung")
                if verdict is None:
                    break
        finally:
            worker.kill()
            worker.join()
            ours.close()


def _write(folder: Path, files: Files) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, content in files.items():
        # A mutation can give a file and a folder one name.
        with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def _ask(worker: Connection, folder: Path, patience: float) -> str | None:
    try:
        worker.send(folder)
        return worker.recv() if worker.poll(patience) else None
    except (EOFError, ConnectionError):
        return None


def _serve(target: str, megabytes: int, runner: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20,) * 2)
    logging.disable()
    warnings.simplefilter("ignore")
    runner.send("ready")
    while True:
        runner.send(_verdict(target, runner.recv()))


def _verdict(target: str, folder: Path) -> str:
    try:
        TARGETS[target].read(folder)
    except UserError as error:
        cause = error.__context__
        if isinstance(cause, MemoryError) or "can't allocate memory" in str(cause):
            return CAPPED
        return REFUSED if len(str(error)) < LONGEST_MESSAGE else f"long message, {_origin(error)}"
    except IsADirectoryError:
        return REFUSED  # The command line prints it with the path, as it does any OSError.
    except Exception as error:
        return _origin(error)
    return READ


def _origin(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    last = next((f for f in reversed(frames) if "/ccbench/" in f.filename), frames[-1])
    return f"{type(error).__name__} at {last.filename}:{last.lineno}"
