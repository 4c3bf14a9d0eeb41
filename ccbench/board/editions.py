"""An edition's truth: stored once, and read once by each process."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from tempfile import TemporaryFile
from typing import IO

import sqlalchemy as sa

from ccbench.board import files
from ccbench.board.database import Board, insert
from ccbench.board.parts import part_rows, slice_rows
from ccbench.board.records import WHOLE, Edition, Outline
from ccbench.board.schema import editions, image_errors, maps, replicates, scores
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.scoring.measures import SCORER_VERSION
from ccbench.tables.groups import groups_of
from ccbench.tables.maps import pack_map, unpack_map
from ccbench.tables.source import File
from ccbench.tables.truth import Truth, read_truth, write_truth

_NAME = "the benchmark's truth"


class SupersededError(UserError):
    """A correction has replaced the edition that some work began on."""

    def __init__(self) -> None:
        super().__init__("The board was corrected or closed meanwhile. Try again.")


@dataclass(frozen=True, eq=False)
class Rows:
    """Some of the scored rows, and their groups, which no other row has had a say in."""

    indices: Array
    groups: Array


@dataclass(frozen=True, eq=False)
class Ground:
    """What an entry is scored against. `rows` goes from part to slice.

    `cameras` lists each part's camera slices, unless one of them may not be shown.
    """

    truth: Truth
    rows: dict[str, dict[str, Rows]]
    cameras: dict[str, list[str]]

    @classmethod
    def of(cls, truth: Truth, outline: Outline) -> "Ground":
        scored, rows, cameras = truth.scored(), {}, {}
        for part, shown in outline.parts.items():
            whole = part_rows(scored, part)
            slices = slice_rows(scored.take(whole))
            chosen = {name: whole if name == WHOLE else whole[slices[name]] for name in shown}
            rows[part] = {name: Rows(at, groups_of(scored.take(at))) for name, at in chosen.items()}
            names = [name for name in slices if name.startswith("camera=")]
            cameras[part] = names if len(names) > 1 and set(names) <= set(shown) else []
        return cls(truth, rows, cameras)


def ground_of(board: Board, db: sa.Connection, edition: Edition) -> Ground:
    def read() -> Ground:
        packed = io.BytesIO()
        files.copy_out(db, edition.truth_id, packed)
        truth = read_truth(File(_NAME, packed.getvalue()))
        if db.scalar(sa.select(maps.c.image).filter_by(edition_id=edition.id).limit(1)):
            truth = replace(truth, maps=partial(_read_map, board, edition))
        return Ground.of(truth, edition.outline)

    return board.memo.get(("ground", edition.id), 0, read)


@dataclass(frozen=True)
class Draft:
    """An edition that is ready to be stored. `maps` holds the packed maps, of these sizes."""

    table: bytes
    outline: Outline
    maps: IO[bytes]
    sizes: dict[str, int]


@contextmanager
def drafted(board: Board, truth: Truth, outline: Outline) -> Iterator[Draft]:
    """Packing a large truth takes minutes, for which no submission should wait on a lock."""
    with TemporaryFile(dir=board.home) as spool:
        sizes = {i: spool.write(pack_map(truth.maps(i))) for i in truth.ids} if truth.maps else {}
        spool.seek(0)
        yield Draft(write_truth(truth).encode(), outline, spool, sizes)


def add_edition(db: sa.Connection, benchmark_id: int, draft: Draft, data_version: int) -> Edition:
    """A new edition is not live."""
    truth_id = files.keep(db, io.BytesIO(draft.table))
    edition_id = insert(
        db,
        editions,
        benchmark_id=benchmark_id,
        live=False,
        data_version=data_version,
        scorer_version=SCORER_VERSION,
        outline=asdict(draft.outline),
        truth_id=truth_id,
    )
    for image, size in draft.sizes.items():
        row = {"edition_id": edition_id, "image": image, "content": draft.maps.read(size)}
        db.execute(maps.insert(), row)
    return Edition(edition_id, data_version, SCORER_VERSION, draft.outline, truth_id)


def make_live(db: sa.Connection, benchmark_id: int, edition: Edition) -> None:
    """Show this edition in place of the benchmark's others."""
    delete_editions(db, editions.c.benchmark_id == benchmark_id, editions.c.id != edition.id)
    db.execute(editions.update().where(editions.c.id == edition.id).values(live=True))


def delete_editions(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> None:
    """With their truth and all their scores."""
    for old in db.execute(sa.select(editions.c.id, editions.c.truth_id).where(*conditions)).all():
        for table in (replicates, scores, image_errors, maps):
            db.execute(table.delete().where(table.c.edition_id == old.id))
        db.execute(editions.delete().where(editions.c.id == old.id))
        files.discard(db, old.truth_id)


def _read_map(board: Board, edition: Edition, image: str) -> Array:
    with board.reading() as db:
        content = db.scalar(sa.select(maps.c.content).filter_by(edition_id=edition.id, image=image))
    if content is None:
        raise SupersededError
    return unpack_map(content)
