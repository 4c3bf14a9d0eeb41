"""The photos among the files and folders that a person names."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ccbench.errors import UserError
from ccbench.imaging.encode import format_named
from ccbench.imaging.formats.detect import RAW_SUFFIXES

logger = logging.getLogger(__name__)

_VIDEOS = (".mov", ".mp4", ".m4v", ".avi", ".mts", ".lrv", ".thm", ".wav")
_SIDECARS = (".xmp", ".pp3", ".aae", ".dop", ".arp", ".acr", ".on1")


def find_photos(
    inputs: Sequence[Path],
    raw_only: bool = False,
    recursive: bool = False,
    output: Path | None = None,
) -> list[Path]:
    """The files that are named, and the photos in the folders, each once.

    A search never enters a hidden folder, such as a card's bin, or the `output` of an earlier run.
    """
    found: dict[Path, Path] = {}
    for each in without_companions(inputs):
        for path in _photos_in(each, raw_only, recursive, output) if each.is_dir() else [each]:
            found.setdefault(path.resolve(), path)
    return list(found.values())


def without_companions(paths: Sequence[Path]) -> list[Path]:
    """Less the videos and sidecars that "select all" brings along, unless there is nothing else."""
    return [path for path in paths if not _is_companion(path)] or list(paths)


def _is_companion(path: Path) -> bool:
    named_so = path.name.startswith("._") or path.suffix.lower() in _VIDEOS + _SIDECARS
    return named_so and path.is_file()


def _photos_in(folder: Path, raw_only: bool, recursive: bool, output: Path | None) -> list[Path]:
    levels = _levels(folder, output)
    files, inner = next(levels)
    if recursive:
        files += [path for more, _ in levels for path in more]
    photos = [
        path
        for path in files
        if path.suffix.lower() in RAW_SUFFIXES or (format_named(path.suffix) and not raw_only)
    ]
    unsearched = inner and not recursive
    hint = "Add --recursive to search the folders inside it."
    if not photos:
        remedy = hint if unsearched else "Name a folder that does."
        raise UserError(f"{folder} holds no {'RAW files' if raw_only else 'photos'}. {remedy}")
    if unsearched:
        logger.info("%s: only its own photos are corrected. %s", folder, hint)
    return photos


def _levels(top: Path, output: Path | None) -> Iterator[tuple[list[Path], bool]]:
    """Each folder's visible files, and whether it has folders to search."""

    def refuse(error: OSError) -> None:
        if Path(error.filename) == top:
            raise error
        logger.warning("%s: %s, so it is not searched.", error.filename, error.strerror)

    avoided = output and output.resolve()
    for folder, inner, names in os.walk(top, onerror=refuse):
        visible = (name for name in inner if not name.startswith("."))
        inner[:] = sorted(name for name in visible if Path(folder, name).resolve() != avoided)
        yield sorted(Path(folder, name) for name in names if not name.startswith(".")), bool(inner)
