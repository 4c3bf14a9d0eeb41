"""Writing a file or a folder whole, or not at all."""

import secrets
import shutil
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
    except OSError as error:
        if error.filename in (partial, str(partial)):
            error.filename = str(path)  # The user has never heard of the neighbour.
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path, mode: int = 0o777) -> Iterator[Path]:
    """A hidden folder to fill, which becomes `path` only if the block succeeds."""
    if path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise UserError(f"{path} is there already. Name a new or an empty folder.")
    path = path.resolve()
    # One that is there is filled and not replaced: it may be the working folder, or a mount point.
    inside = path.exists()
    partial = (path if inside else path.parent) / f".partial-{secrets.token_hex(4)}"
    partial.mkdir(mode, parents=True)
    try:
        yield partial
        if inside:
            for part in partial.iterdir():
                part.rename(path / part.name)
        else:
            partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
