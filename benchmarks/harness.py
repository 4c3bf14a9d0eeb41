"""Timing helpers. Each benchmark module has a `run(work, data)` that yields `Comparison`s."""

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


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
    """The peak resident memory of a command, on Linux."""
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return usage.ru_maxrss / 1024
