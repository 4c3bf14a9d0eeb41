"""Timing helpers. Each benchmark module has a `run(work, data)` that yields `Comparison`s."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Comparison:
    """Our figure beside a reference that was measured in the same run."""

    work: str
    ours: float
    unit: str = "s"
    reference: str = ""
    theirs: float | None = None
    target: str = ""


def seconds(job: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs, which other load disturbs least."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(command: Sequence[object]) -> float:
    """The peak resident memory of a command, on Linux.

    A child inherits its parent's peak, so a small process starts the command and reports on it.
    """
    words = [sys.executable, "-S", "-c", _WATCHER, *map(str, command)]
    return int(subprocess.check_output(words)) / 1024
