"""Writing a file whole, or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ccbench.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden neighbour to write to, which takes the path's place only if the block succeeds."""
    if path.exists() and not path.is_file():
        what = "a folder" if path.is_dir() else "not an ordinary file"
        raise UserError(f"{path} is {what}. Name a file to write.")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
