"""The folders that a user names: labelled data sets, and folders of ordinary photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path

from ccbench.data.dataset import LAYOUTS, Dataset
from ccbench.data.files import descendants
from ccbench.data.sources import open_source
from ccbench.errors import UserError
from ccbench.imaging.image import Image
from ccbench.training.examples import Examples, examples_of

Folder = str | PathLike[str] | Dataset

_PHOTOS = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff")


@dataclass(frozen=True, eq=False)
class Inputs:
    """`photos` has each unlabelled folder's files, by its name."""

    examples: Examples
    photos: Mapping[str, Sequence[Path]]

    @property
    def photo_files(self) -> list[Path]:
        return [file for files in self.photos.values() for file in files]

    @property
    def names(self) -> list[str]:
        return [*(dataset.name for dataset in self.examples.pool.datasets), *self.photos]


def open_inputs(folders: Folder | Sequence[Folder], with_photos: bool = False) -> Inputs:
    """Where photos are wanted, a folder that holds no labels is taken to hold photos."""
    several = [folders] if isinstance(folders, str | PathLike | Dataset) else folders
    if not several:
        raise UserError("There is no data set to learn from. Name at least one folder.")
    datasets, albums = [], []
    for folder in several:
        opened = folder if isinstance(folder, Dataset) else _opened(fspath(folder), with_photos)
        if isinstance(opened, Dataset):
            datasets.append(opened)
        else:
            albums.append(opened)
    names = [*(dataset.name for dataset in datasets), *(name for name, _ in albums)]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise UserError(f"Two folders are called {repeated}. Name each once, or rename one.")
    return Inputs(examples_of(datasets), dict(albums))


def photo_image(file: Path, side: int) -> Image:
    """A finished photo in linear sRGB, with its long side at most `side`."""
    from ccbench.imaging.decode import read_photo
    from ccbench.imaging.sample import linear_copy

    return linear_copy(read_photo(file), side)


def _opened(source: str, with_photos: bool) -> Dataset | tuple[str, list[Path]]:
    """A data set, or the name and the files of a folder of photos."""
    folder = Path(source).expanduser()
    found = descendants(folder, depth=2) if with_photos else ()
    photos = [file for file in found if file.suffix.lower() in _PHOTOS]
    if not photos:
        return open_source(source)
    layouts = (import_module(module).open_layout(folder) for module in LAYOUTS)
    labelled = (each for each in layouts if each is not None and each.truth is not None)
    return next(labelled, (folder.resolve().name, photos))
