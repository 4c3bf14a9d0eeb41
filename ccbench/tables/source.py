"""Where a table comes from, and what messages call it."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

from ccbench.errors import UserError

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class File:
    """Bytes or a path. Messages use `name` alone, so a visitor never sees a server's path."""

    name: str
    content: bytes | Path

    def open(self) -> BinaryIO:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        try:
            return self.content.open("rb")
        except OSError as error:
            raise UserError(f"{self.name}: {error.strerror}. Give the path of a file.") from None


Source: TypeAlias = "File | str | os.PathLike[str] | DataFrame"


def as_file(source: Source) -> File | None:
    """The file that a source names; None for a DataFrame."""
    if isinstance(source, str | os.PathLike):
        return File(os.fspath(source), Path(source))
    return source if isinstance(source, File) else None
