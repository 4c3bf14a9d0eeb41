"""What a team can see and do with its own entries."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from ccbench.board import admission, log
from ccbench.board.database import Board
from ccbench.board.finals import finalists
from ccbench.board.listing import Listing
from ccbench.board.records import (
    LISTED,
    change_entry,
    entries_of,
    find_benchmark,
    find_entry,
    lock_benchmark,
)
from ccbench.board.schema import entries
from ccbench.board.sight import Sight, benchmark_view
from ccbench.board.teams import Caller, authenticate
from ccbench.board.views import History, OwnEntry
from ccbench.errors import UserError


def history(board: Board, name: str, caller: Caller) -> History:
    """Its figures are those of the public rows, after closing too."""
    with board.reading() as db:
        benchmark, team = find_benchmark(db, name), authenticate(db, caller)
        sight = Sight.before_closing(benchmark) if benchmark.closed else Sight.of(benchmark)
        own = entries.c.team_id == team.id
        rows = db.execute(entries_of(benchmark).where(own)).all()
        listed = Listing(board, db, benchmark, sight).entries(own)
        final = set(finalists(board, db, benchmark))
        shown = [
            OwnEntry(entry.view, status_of(row), row.hidden_because or "", row.id in final)
            for row, entry in zip(rows, listed, strict=True)
        ]
        return History(
            benchmark=benchmark_view(benchmark),
            team=team.name,
            entries=tuple(reversed(shown)),
            chosen=any(row.final and row.id in final for row in rows),
            quota_left=admission.quota_left(db, benchmark, team.id),
        )


def withdraw(board: Board, name: str, caller: Caller, entry_id: int) -> History:
    """Take an entry off the board, at any time before closing. Its quota stays spent."""
    with board.writing() as db:
        benchmark, team = lock_benchmark(db, name), authenticate(db, caller)
        admission.require_not_closed(benchmark)
        if not find_entry(db, benchmark, entry_id, entries.c.team_id == team.id).withdrawn:
            change_entry(db, entry_id, withdrawn=True, final=False)
            log.record(db, "withdraw", f"entry {entry_id}", name, team.name)
    return history(board, name, caller)


def choose_finals(board: Board, name: str, caller: Caller, entry_ids: Sequence[int]) -> History:
    """Choose the entries for the final ranking, until closing. With none, the default holds."""
    with board.writing() as db:
        benchmark, team = lock_benchmark(db, name, changing=False), authenticate(db, caller)
        admission.require_not_closed(benchmark)
        if not benchmark.rules.held_out:
            raise UserError(f"{name} is open: every entry stands, so there is nothing to choose.")
        if len(set(entry_ids)) > benchmark.rules.finals:
            raise UserError(
                f"A team's final entries on {name} number at most {benchmark.rules.finals}. "
                "Choose fewer."
            )
        own = sa.and_(entries.c.benchmark_id == benchmark.id, entries.c.team_id == team.id)
        db.execute(entries.update().where(own).values(final=False))
        for entry_id in entry_ids:
            change_entry(db, find_entry(db, benchmark, entry_id, own, LISTED).id, final=True)
        detail = ", ".join(f"entry {entry_id}" for entry_id in entry_ids) or "the default"
        log.record(db, "choose finals", detail, name, team.name)
    return history(board, name, caller)


def status_of(row: Any) -> str:
    if row.hidden_because is not None:
        return "hidden"
    return "withdrawn" if row.withdrawn else "listed"
