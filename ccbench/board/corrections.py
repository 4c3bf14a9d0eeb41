"""Correcting a board's truth."""

import logging
from dataclasses import replace

import numpy as np

from ccbench.board import admission
from ccbench.board.database import Board
from ccbench.board.editions import ground_of
from ccbench.board.parts import hold_out, outline_of
from ccbench.board.records import (
    Benchmark,
    find_benchmark,
)
from ccbench.board.rescoring import rescore
from ccbench.color.angles import angle
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.scoring.tracks import track_of
from ccbench.tables.truth import SPLITS, Truth
from ccbench.tables.wording import counted, examples

logger = logging.getLogger(__name__)

_SAME_DEGREES = 1e-4


def correct_truth(board: Board, name: str, truth: Truth, drop_missing: bool = False) -> int:
    """Replace a board's truth, and give the number of entries that were scored again.

    Images can be dropped, but none added. A split that was drawn in secret stays as it is.
    """
    with board.reading() as db:
        benchmark = find_benchmark(db, name)
        admission.require_scorer(benchmark)
        old = ground_of(board, db, benchmark.edition).truth
    _require_fit(benchmark, old, truth)
    retired = old.take(~_among(old, truth))
    gone = sorted(set(retired.ids) - set(benchmark.edition.outline.retired))
    if gone and not drop_missing:
        raise UserError(
            f"{truth.name} lacks {counted(len(gone), 'image')} of {name} ({examples(gone)}). "
            "Add them, or drop them from the board for good with --drop-missing."
        )
    if benchmark.rules.held_out:
        truth = hold_out(truth, earlier=old)
    changes = _changes(old, truth, len(gone))
    logger.info("%s: %s.", truth.name, changes)
    truth = _with_retired(truth, retired)
    outline = outline_of(truth, benchmark.rules, sorted(retired.ids))
    return rescore(board, benchmark, truth, outline, changes)


def _changes(old: Truth, new: Truth, dropped: int) -> str:
    """In words, so that the wrong file shows before its scores do."""
    row_of = dict(zip(old.ids, range(len(old)), strict=True))
    kept = new.take(_among(new, old))
    before = old.take([row_of[image] for image in kept.ids])
    moved = angle(before.lights, kept.lights).reshape(len(kept), -1).max(axis=1)
    changed = moved > _SAME_DEGREES
    if before.maps and kept.maps:
        changed = np.array([not np.array_equal(before.maps(i), kept.maps(i)) for i in kept.ids])
    words = [f"{changed.sum():,} of {counted(len(kept), 'label')} changed"]
    if changed.any():
        size = "" if kept.maps else f", by up to {moved.max():.3g} degrees"
        words[0] += f"{size} ({examples(kept.ids[changed])})"
    resplit = np.any([before.in_split(s) != kept.in_split(s) for s in SPLITS], axis=0).sum()
    lost = [column for column in old.columns if column not in (*new.columns, "split")]
    words += [f"{counted(resplit, 'image')} moved to another split"] * bool(resplit)
    words += [f"{counted(dropped, 'image')} dropped"] * bool(dropped)
    words += [f"{counted(len(lost), 'column')} lost ({examples(lost)})"] * bool(lost)
    return "; ".join(words)


def _among(truth: Truth, other: Truth) -> Array:
    ids = set(other.ids)
    return np.array([image in ids for image in truth.ids], dtype=bool)


def _require_fit(benchmark: Benchmark, old: Truth, new: Truth) -> None:
    if (track := track_of(new).name) != benchmark.track:
        raise UserError(
            f"{new.name} is of the {track} track, and {benchmark.name} of the {benchmark.track} "
            "track. Add a new board for it."
        )
    added = new.scored().ids[~_among(new.scored(), old.scored())].tolist()
    if added:
        raise UserError(
            f"{new.name}: {benchmark.name} does not score {counted(len(added), 'image')} of it "
            f"({examples(added)}), and no kept file has to cover them. Mark training rows train "
            "in a split column; new images need a new board."
        )


def _with_retired(truth: Truth, retired: Truth) -> Truth:
    """Marked train, they stay known: a file that still covers them is not refused."""
    if not len(retired):
        return truth
    cells = {"split": np.full(len(truth), "test", dtype=object), **truth.columns}
    columns = {
        name: np.append(column, ["train" if name == "split" else ""] * len(retired))
        for name, column in cells.items()
    }
    ids, lights = np.append(truth.ids, retired.ids), np.concatenate([truth.lights, retired.lights])
    whole = replace(truth, ids=ids, lights=lights, columns=columns)
    if (new_maps := truth.maps) and (old_maps := retired.maps):
        gone = set(retired.ids)
        return replace(whole, maps=lambda image: (old_maps if image in gone else new_maps)(image))
    return whole
