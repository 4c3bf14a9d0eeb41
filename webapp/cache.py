"""The folder that holds visitors' uploads and results, for a limited time.

Gradio serves any file in it to whoever has the path, so every path has an unguessable part, and
the folder lies outside the home, whose place a reply would otherwise give away.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

_PREFIX = "ccbench-web-"
_ABANDONED_SECONDS = 600


class Cache:
    def __init__(self, folder: Path, keep_seconds: float) -> None:
        self.folder = folder
        self.keep_seconds = keep_seconds

    def new_folder(self) -> Path:
        """An empty folder for one result, which only its visitor is told of."""
        folder = self.folder / token_hex(16)
        folder.mkdir(parents=True)
        return folder

    def holds(self, name: str) -> bool:
        """Whether a visitor's text is the path of a file in here."""
        path = Path(name)
        with suppress(OSError):
            return path.is_relative_to(self.folder) and ".." not in path.parts and path.is_file()
        return False

    def sweep(self) -> None:
        """Delete what has had its time, and the folders of servers that were killed."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        os.utime(self.folder)
        _delete_older(self.folder.glob("*/*"), self.keep_seconds)
        _delete_older(self.folder.iterdir(), self.keep_seconds)
        _delete_older(self.folder.parent.glob(f"{_PREFIX}*"), _ABANDONED_SECONDS)


def _delete_older(paths: Iterator[Path], seconds: float) -> None:
    for path in paths:
        with suppress(OSError):
            if time.time() - path.lstat().st_mtime > seconds:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def own_cache(keep_seconds: float) -> Iterator[Cache]:
    """A new cache, which Gradio uses for everything that is built while it is open."""
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        os.environ["GRADIO_TEMP_DIR"] = os.environ["GRADIO_EXAMPLES_CACHE"] = str(folder)
        yield Cache(folder, keep_seconds)
