"""Joining a file's ids to the truth's. Messages depend on ids alone, never on a label."""

from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.tables.ids import image_paths, known_id, refuse_repeats
from ccbench.tables.truth import Truth
from ccbench.tables.wording import counted, examples, quoted


class IdMismatch(UserError):
    """Ids are missing or surplus. A board can look for another benchmark that `ids` fit."""

    def __init__(self, message: str, ids: frozenset[str] = frozenset()) -> None:
        super().__init__(message)
        self.ids = ids


def match(
    name: str, names: Sequence[str], truth: Truth, place: Callable[[int], str]
) -> tuple[Array, list[str]]:
    """For each scored row of the truth, the index of its id among `names`; and the notices."""
    truth.scored()
    known = dict(zip(truth.ids.tolist(), range(len(truth)), strict=True))
    ids = image_paths(names)
    if "/" in "".join(ids):
        ids = [known_id(path, known) for path in ids]
    rows = np.fromiter(map(known.get, ids, repeat(-1)), np.int64, len(ids))
    found = np.full(len(truth), -1)
    found[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    if np.count_nonzero(found >= 0) < len(ids):
        refuse_repeats(ids, place)

    train = truth.in_split("train")
    missing, surplus = sorted(truth.ids[(found < 0) & ~train]), np.flatnonzero(rows < 0)
    if missing or len(surplus):
        extra = [ids[row] for row in surplus]
        start = place(surplus[0]) if extra else name
        raise IdMismatch(f"{start}: {_mismatch(truth, found >= 0, missing, extra)}", frozenset(ids))
    ignored = int(np.count_nonzero(found[train] >= 0))
    notice = f"{name}: ignored the predictions for {counted(ignored, 'training image')}."
    return found[~train], [notice] if ignored else []


def _mismatch(truth: Truth, given: Array, missing: list[str], surplus: list[str]) -> str:
    faults = []
    if surplus:
        faults.append(f"{counted(len(surplus), 'surplus id')} ({examples(surplus)})")
    if missing:
        faults.append(f"{counted(len(missing), 'missing id')} ({examples(missing)})")
    hint = _spelling(missing, surplus) or (not surplus and _part_that_fits(truth, given)) or ""
    if not hint and not given.any():
        hint = "No id fits, so the file may be for another split or benchmark. "
    wanted = counted(len(truth.scored()), "scored image")
    return f"{' and '.join(faults)}. {hint}Give one prediction for each of the {wanted}."


def _part_that_fits(truth: Truth, given: Array) -> str:
    """Only an exact fit is named, so that no file can probe which rows are private."""
    train = truth.in_split("train")
    if not (given & ~train).any():
        return "The ids are those of the 'train' split, which is not scored. "
    for column in ("split", "fold"):
        if column in truth.columns:
            cells = truth.columns[column][~train]
            value = cells[given[~train].argmax()]
            if np.array_equal(cells == value, given[~train]):
                return f"The ids are those of the {quoted(value)} {column} alone. "
    return ""


def _spelling(missing: list[str], surplus: list[str]) -> str:
    slips: list[tuple[Callable[[str], str], str]] = [
        (str.casefold, "ids are case-sensitive"),
        (lambda image: image.removesuffix(".0").lstrip("0"), "save the ids as text, not numbers"),
        (lambda image: image.rpartition("/")[2], "here the folder is part of the id"),
        (lambda image: image.rpartition(".")[0] or image, "leave out that extension"),
    ]
    for loosely, advice in slips:
        meant = {loosely(image): image for image in missing}
        if wrong := next((image for image in surplus if loosely(image) in meant), None):
            return f"{quoted(wrong)} looks like {quoted(meant[loosely(wrong)])}: {advice}. "
    return ""
