"""The ways of parting images into those to train on and those to score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables.groups import fold_groups
from ccbench.training.examples import Examples

FOLDS = 3


@dataclass(frozen=True, eq=False)
class Part:
    """One training, and the rows that its model predicts."""

    name: str
    train: Examples
    test: Examples


@dataclass(frozen=True)
class Protocol:
    """`label` is what a card says, and what a board filters on."""

    label: str
    parts: Callable[[Examples], list[Part]]


def _folds(examples: Examples) -> list[Part]:
    """A `fold` column is taken as it stands. Rows without one get folds of whole scenes."""
    folds = examples.column("fold")
    for owner in np.unique(examples.owners):
        rows = examples.owners == owner
        blank = rows & (folds == "")
        if blank.any() and (blank != rows).any():
            raise UserError(
                f"{examples.pool.datasets[owner].folder}: {examples.ids[blank][0]} has no fold. "
                "Give every row one, or delete the fold column."
            )
    stated = folds != ""
    names = sorted(set(folds[stated]))
    if len(names) < 2:
        stated, names = np.zeros_like(stated), [str(fold + 1) for fold in range(FOLDS)]
    if not stated.all():
        folds[~stated] = np.array(names)[fold_groups(examples.groups[~stated], len(names))]
    official = stated.all() and len(np.unique(examples.owners)) == 1
    return [_part(f"fold {name}", examples, folds == name, as_given=official) for name in names]


def _split(examples: Examples) -> list[Part]:
    """Data sets that mark no row as `train` are all for training too, beside one that does."""
    splits = examples.column("split")
    test = np.isin(examples.owners, examples.owners[splits == "train"]) & (splits != "train")
    if not test.any():
        raise UserError(
            "The split protocol needs a split column with both train and test rows. "
            "Add one to gt.csv, or use --protocol folds."
        )
    return [_part("split", examples, test, as_given=len(np.unique(examples.owners)) == 1)]


def _per_camera(examples: Examples) -> list[Part]:
    cameras = _cameras(examples)
    return [
        Part(f"{camera} {part.name}", part.train, part.test)
        for camera in dict.fromkeys(cameras)
        for part in _folds(examples.take(cameras == camera))
    ]


def _camera_left_out(examples: Examples) -> list[Part]:
    cameras = _cameras(examples)
    if len(set(cameras)) < 2:
        raise UserError(
            f"Every image is from {cameras[0]}, so leaving it out leaves nothing to train on. "
            "Add another camera's folder, or use --protocol folds."
        )
    return [_part(f"without {name}", examples, cameras == name) for name in dict.fromkeys(cameras)]


def _dataset_left_out(examples: Examples) -> list[Part]:
    datasets = examples.pool.datasets
    if len(datasets) < 2:
        raise UserError("Leaving a data set out needs at least two. Name more folders.")
    return [
        _part(f"without {dataset.name}", examples, examples.owners == owner)
        for owner, dataset in enumerate(datasets)
    ]


def _as_is(examples: Examples) -> list[Part]:
    scored = examples.column("split") != "train"
    return [
        Part("as is", examples.take(slice(0)), examples.take(scored) if scored.any() else examples)
    ]


def _part(name: str, examples: Examples, test: Array, as_given: bool = False) -> Part:
    """Unless the data set itself drew the line, no scene of the test rows is trained on."""
    train = ~test if as_given else ~np.isin(examples.groups, examples.groups[test])
    if not train.any():
        raise UserError(
            f"{name}: every other image shows a scene that is scored. Add other scenes."
        )
    return Part(name, examples.take(train), examples.take(test))


def _cameras(examples: Examples) -> Array:
    """A data set with no camera column counts as one camera."""
    names = np.array([dataset.name for dataset in examples.pool.datasets], dtype=object)
    cameras = examples.column("camera")
    return np.where(cameras == "", names[examples.owners], cameras)


AS_IS = "as-is"
PROTOCOLS = {
    "folds": Protocol("folds", _folds),
    "split": Protocol("train/test split", _split),
    "per-camera": Protocol("folds per camera", _per_camera),
    "leave-camera-out": Protocol("camera left out", _camera_left_out),
    "leave-dataset-out": Protocol("data set left out", _dataset_left_out),
    AS_IS: Protocol("model as it is", _as_is),
}


def protocol_named(name: str | None, examples: Examples) -> str:
    """The given name, checked; without one, the data set's own split or else folds."""
    if name is None:
        splits = set(examples.column("split"))
        return "split" if "train" in splits and splits - {"train", ""} else "folds"
    if name not in PROTOCOLS:
        raise UserError(f"There is no protocol {name!r}. Choose from {', '.join(PROTOCOLS)}.")
    return name
