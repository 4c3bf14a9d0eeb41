"""Cutting a truth into the parts and slices that get scores."""

import logging
import secrets
from collections.abc import Sequence

import numpy as np

from ccbench.board.overlap import safe_slices
from ccbench.board.records import ALL, PRIVATE, PUBLIC, WHOLE, Outline
from ccbench.board.rules import FEWEST_IMAGES, Rules
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.scoring.figures import slices_of
from ccbench.tables.groups import groups_of, split_groups
from ccbench.tables.truth import Truth
from ccbench.tables.wording import counted, examples

logger = logging.getLogger(__name__)

MAX_SLICES = 100


def hold_out(truth: Truth, earlier: Truth | None = None, blind: bool = False) -> Truth:
    """With every scored row public or private: as named, else as `earlier`, else in secret.

    A blind board shows no running scores, so it spends no row on them unless told to.
    Rows are sorted by id, so that nothing which follows their order can betray the file's.
    """
    truth = truth.take(np.argsort(truth.ids))
    split = truth.columns.get("split", np.full(len(truth), "test")).astype(object)
    unnamed = split == "test"
    if earlier is not None:
        before = dict(zip(earlier.ids, earlier.columns["split"], strict=True))
        split[unnamed] = [before[image] for image in truth.ids[unnamed]]
    elif blind:
        split[unnamed] = PRIVATE
    elif unnamed.any():
        private = split_groups(groups_of(truth)[unnamed], 0.5, secrets.randbits(128))
        split[unnamed] = np.where(private, PRIVATE, PUBLIC).tolist()
    truth = truth.with_column("split", split)
    _warn_of_shared_scenes(truth)
    return truth


def part_rows(scored: Truth, part: str) -> Array:
    return np.arange(len(scored)) if part == ALL else np.flatnonzero(scored.in_split(part))


def slice_rows(part: Truth) -> dict[str, Array]:
    """Every slice of a part by its name, whether or not it may be shown."""
    return {
        f"{column}={value}": rows
        for column, values in slices_of(part).items()
        for value, rows in values.items()
    }


def outline_of(truth: Truth, rules: Rules, retired: Sequence[str] = ()) -> Outline:
    """Each part's slices are chosen from that part's rows alone."""
    scored = truth.scored()
    parts = {}
    for name in _scored_parts(scored, rules):
        part = scored.take(part_rows(scored, name))
        parts[name] = {WHOLE: len(part), **_slice_sizes(part, name)}
    return Outline(len(scored), len(truth) - len(scored) - len(retired), parts, list(retired))


def _scored_parts(scored: Truth, rules: Rules) -> tuple[str, ...]:
    if not rules.held_out:
        return (ALL,)
    public = int(scored.in_split(PUBLIC).sum())
    if public == len(scored):
        raise UserError(
            f"{scored.name}: no row is private, so nothing would be held out. "
            "Mark some rows private, or add the board with --open."
        )
    if public >= FEWEST_IMAGES:
        return PUBLIC, PRIVATE
    if rules.blind:
        return (PRIVATE,)
    raise UserError(
        f"{scored.name}: {counted(public, 'row')} would be public, and scores on fewer than "
        f"{FEWEST_IMAGES} give their labels away. Add images, or use --open if the truth is no "
        "secret, or --blind to show no scores until closing."
    )


def _slice_sizes(part: Truth, name: str) -> dict[str, int]:
    slices = slice_rows(part)
    shown = set(sorted(slices, key=lambda key: -len(slices[key]))[:MAX_SLICES])
    if name != ALL:
        images = np.arange(len(part))
        masks = {key: np.isin(images, rows) for key, rows in slices.items() if key in shown}
        shown = set(safe_slices(masks, FEWEST_IMAGES))
    if left_out := [key for key in slices if key not in shown]:
        logger.info(
            "%s: left out %s of %s rows (%s). A board has at most %d, and on a held-out one "
            "neither a slice nor a difference of slices has under %d images.",
            *(part.name, counted(len(left_out), "slice"), name, examples(left_out)),
            *(MAX_SLICES, FEWEST_IMAGES),
        )
    return {key: len(rows) for key, rows in slices.items() if key in shown}


def _warn_of_shared_scenes(truth: Truth) -> None:
    groups, private = groups_of(truth), truth.in_split(PRIVATE)
    shared = truth.ids[private & np.isin(groups, groups[~private])].tolist()
    if shared:
        logger.warning(
            "%s: the scene or label of %s is also among the train or public rows (%s). "
            "Their truth is not held out: keep each scene in one split.",
            *(truth.name, counted(len(shared), "private image"), examples(shared)),
        )
