"""Finding the files of a data set."""

import os
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from ccbench.errors import UserError
from ccbench.tables.ids import image_paths, known_id, own_ids

_SUFFIXES = frozenset({".png", ".tif", ".tiff", ".ppm", ".pfm", ".jpg", ".jpeg", ".webp"})


def _names(folder: Path) -> list[str]:
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 (paths cost far more)
    return [name for name in names if not name.startswith((".", "__MACOSX"))]


def children(folder: Path) -> list[Path]:
    """What a folder holds, in name order and without the litter that systems leave in it."""
    return [folder / name for name in sorted(_names(folder))]


def child(folder: Path, *names: str) -> Path | None:
    """The first of these names that the folder holds, in any case."""
    present = {name.lower(): name for name in _names(folder)}
    found = (present[name.lower()] for name in names if name.lower() in present)
    return next((folder / name for name in found), None)


def descendants(folder: Path, depth: int) -> Iterator[Path]:
    """Files down to `depth` folders below, since archives unpack into folders of their own."""
    for path in children(folder):
        if path.suffix.lower() in _SUFFIXES or not path.is_dir():
            yield path
        elif depth:
            yield from descendants(path, depth - 1)


def by_id(named: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    """Each id's file. Two files of one id are refused, as neither is surely the labelled one."""
    files: dict[str, Path] = {}
    for id_, path in named:
        if files.setdefault(id_, path) != path:
            raise UserError(
                f"{files[id_]} and {path} are both the image {id_!r}. Remove or rename one."
            )
    return files


def images_in(
    folder: Path, labelled: Container[str], depth: int = 2, suffixes: Container[str] = _SUFFIXES
) -> dict[str, Path]:
    """A folder's images by id. Folders inside it count only where they tell two images apart."""
    paths = [path for path in descendants(folder, depth) if path.suffix.lower() in suffixes]
    names = image_paths([path.relative_to(folder).as_posix() for path in paths])
    tails = (known_id(f"{folder.name}/{name}", labelled) for name in names)
    choices = zip(tails, own_ids(names), strict=True)
    ids = (tail if tail in labelled else own for tail, own in choices)
    return by_id(zip(ids, paths, strict=True))


def published_images(folder: Path, name: str, depth: int) -> dict[str, Path]:
    """The PNG files whose stem matches `name`, by what its group "id" matches."""
    matches = ((re.fullmatch(name, path.stem), path) for path in descendants(folder, depth))
    return by_id(
        (match["id"], path) for match, path in matches if match and path.suffix.lower() == ".png"
    )
