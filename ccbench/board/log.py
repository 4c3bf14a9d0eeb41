"""The append-only log of what organisers and teams did. It is for the organiser alone."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from ccbench.board.database import Board
from ccbench.board.rules import now
from ccbench.board.schema import log

ORGANISER = "organiser"
REMOVAL = "remove benchmark"


@dataclass(frozen=True)
class Act:
    time: datetime
    benchmark: str
    actor: str
    act: str
    detail: str


def record(
    db: sa.Connection, act: str, detail: str, benchmark: str = "", team: str | None = None
) -> None:
    """Note an act of a team or else of the organiser, in the transaction that does it."""
    actor = ORGANISER if team is None else f"team {team}"
    db.execute(
        log.insert(),
        {"time": now(), "benchmark": benchmark, "actor": actor, "act": act, "detail": detail},
    )


def read_log(board: Board, benchmark: str | None = None) -> list[Act]:
    """Oldest first. A benchmark's log includes the acts on teams, which all boards share."""
    query = sa.select(log).order_by(log.c.id)
    if benchmark is not None:
        query = query.where(log.c.benchmark.in_((benchmark, "")))
    with board.reading() as db:
        return [Act(*row[1:]) for row in db.execute(query)]
