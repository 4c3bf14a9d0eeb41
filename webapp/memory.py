"""Keeping a long-running server's memory flat."""

import ctypes
import platform

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before any thread starts.

    glibc gives threads heaps of their own, and each keeps the largest arrays that it ever held. A
    server's handlers take turns on 40 threads, so its memory would grow by one job's at a time.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
