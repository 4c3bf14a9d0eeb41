"""Finding the files of a data set."""

import os
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from ccbench.errors import UserError
from ccbench.tables.ids import image_paths, known_id, own_ids

IMAGE_SUFFIXES = frozenset({".png", ".tif", ".tiff", ".ppm", ".pfm", ".jpg", ".jpeg", ".webp"})


def children(folder: Path) -> list[Path]:
    """What a folder holds, in name order and without the litter that systems leave in it."""
    if not folder.is_dir():
        return []
    names = sorted(os.listdir(folder))  # noqa: PTH208 (sorting names is much the quicker)
    return [folder / name for name in names if not name.startswith((".", "__MACOSX"))]


def child(folder: Path, *names: str) -> Path | None:
    """The first of these names that the folder holds, in any case."""
    present = {path.name.lower(): path for path in children(folder)}
    return next((present[name.lower()] for name in names if name.lower() in present), None)


def descendants(folder: Path, depth: int) -> Iterator[Path]:
    """Files down to `depth` folders below, since archives unpack into folders of their own."""
    for path in children(folder):
        if is_image(path) or not path.is_dir():
            yield path
        elif depth:
            yield from descendants(path, depth - 1)


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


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
    folder: Path | None, labelled: Container[str] = (), depth: int = 2
) -> dict[str, Path]:
    """A folder's images by id. Folders inside it count only where they tell two images apart."""
    if folder is None:
        return {}
    paths = [path for path in descendants(folder, depth) if is_image(path)]
    names = image_paths([path.relative_to(folder).as_posix() for path in paths])
    tails = (known_id(name, labelled) for name in names)
    ids = (
        tail if tail in labelled else own for tail, own in zip(tails, own_ids(names), strict=True)
    )
    return by_id(zip(ids, paths, strict=True))
