"""Truth of any track as one run of bytes, which is how a board keeps it."""

from ccbench.tables.source import File
from ccbench.tables.truth import Truth, read_truth, write_truth


def pack_truth(truth: Truth) -> bytes:
    return write_truth(truth).encode()


def unpack_truth(name: str, packed: bytes) -> Truth:
    return read_truth(File(name, packed))
