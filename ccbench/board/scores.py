"""An entry's scores: worked out before a write begins, and stored at full precision.

Private rows get their figures only when the organiser previews or closes the board.
"""

import io
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa

from ccbench.board import schema
from ccbench.board.database import upsert
from ccbench.board.editions import Ground
from ccbench.board.records import PRIVATE, WHOLE, Edition
from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.scoring.bootstrap import interval, pack_replicates, replicates, unpack_replicates
from ccbench.scoring.errors import Errors
from ccbench.scoring.figures import figures, geometric_means

_IDS_A_QUERY = 5000


@dataclass(frozen=True, eq=False)
class Scores:
    """An entry's errors, and its rows for the tables of scores and replicates."""

    errors: Errors
    summaries: list[dict[str, Any]]
    replicates: list[dict[str, Any]]


def work_out(ground: Ground, errors: Errors, private: bool = False) -> Scores:
    """The scores on the private rows, or else on those that visitors see from the start."""
    scores = Scores(errors, [], [])
    for part, slices in ground.rows.items():
        if (part == PRIVATE) != private:
            continue
        values = {name: figures(errors.take(rows.indices)) for name, rows in slices.items()}
        cameras = {name: values[name] for name in ground.cameras[part]}
        for name, rows in slices.items():
            resampled = replicates(errors.take(rows.indices), rows.groups)
            defined = [key for key, value in values[name].items() if value is not None]
            summary = {
                "figures": values[name],
                "intervals": {key: interval(resampled[key]) for key in defined},
                "camera_means": geometric_means(cameras) if cameras and name == WHOLE else {},
            }
            place = {"part": part, "slice": name}
            scores.summaries.append(place | {"summary": summary})
            scores.replicates.extend(
                {**place, "measure": key, "content": pack_replicates(resampled[key])}
                for key in defined
            )
    return scores


def store(db: sa.Connection, edition: Edition, entry_id: int, scores: Scores) -> None:
    """Rows that are there already are the same, and stay."""
    owner = {"edition_id": edition.id, "entry_id": entry_id}
    for table, rows in (
        (schema.image_errors, [{"content": _pack(scores.errors)}]),
        (schema.scores, scores.summaries),
        (schema.replicates, scores.replicates),
    ):
        if rows:
            db.execute(upsert(db, table).on_conflict_do_nothing(), [row | owner for row in rows])


def load_errors(db: sa.Connection, edition: Edition, ground: Ground, entry_id: int) -> Errors:
    table = schema.image_errors
    query = sa.select(table.c.content).filter_by(edition_id=edition.id, entry_id=entry_id)
    with np.load(io.BytesIO(db.execute(query).scalar_one()), allow_pickle=False) as packed:
        arrays = dict(packed)
    estimates, uncertainty = arrays.pop("estimates"), arrays.pop("uncertainty", None)
    return Errors(ground.truth.scored().ids, arrays, estimates, uncertainty)


def load_summaries(
    db: sa.Connection, edition: Edition, part: str, slice: str, ids: Collection[int]
) -> dict[int, dict[str, Any]]:
    query = sa.select(schema.scores.c.entry_id, schema.scores.c.summary)
    query = query.filter_by(edition_id=edition.id, part=part, slice=slice)
    return dict(for_ids(db, query, schema.scores.c.entry_id, ids))


def load_replicates(
    db: sa.Connection, edition: Edition, part: str, slice: str, measure: str, ids: Collection[int]
) -> dict[int, Array]:
    table = schema.replicates
    query = sa.select(table.c.entry_id, table.c.content)
    query = query.filter_by(edition_id=edition.id, part=part, slice=slice, measure=measure)
    rows = for_ids(db, query, table.c.entry_id, ids)
    return {entry_id: unpack_replicates(content) for entry_id, content in rows}


def for_ids(
    db: sa.Connection, query: sa.Select[Any], column: Any, ids: Collection[int]
) -> Iterable[Any]:
    """A query's rows with these ids. A database takes only so many parameters at once."""
    wanted = list(ids)
    for start in range(0, len(wanted), _IDS_A_QUERY):
        yield from db.execute(query.where(column.in_(wanted[start : start + _IDS_A_QUERY]))).all()


def _pack(errors: Errors) -> bytes:
    arrays: dict[str, Any] = {**errors.kinds, "estimates": unit(errors.estimates).astype("<f4")}
    if errors.uncertainty is not None:
        arrays["uncertainty"] = errors.uncertainty
    packed = io.BytesIO()
    np.savez(packed, **arrays)
    return packed.getvalue()
