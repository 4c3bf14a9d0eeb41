"""What only the organiser does: hiding entries, removing a board, and exporting all its files."""

import re
from pathlib import Path
from typing import Any
from unicodedata import normalize

import sqlalchemy as sa

from ccbench.board import files, log, schema
from ccbench.board.card import NOT_STATED, Card, write_card
from ccbench.board.database import Board
from ccbench.board.editions import delete_editions
from ccbench.board.finals import finalists
from ccbench.board.history import status_of
from ccbench.board.names import PROJECT_TEAM, one_line
from ccbench.board.records import (
    change_entry,
    entries_of,
    find_benchmark,
    find_entry,
    lock_benchmark,
)
from ccbench.board.rules import spell_time
from ccbench.errors import UserError
from ccbench.files import new_folder
from ccbench.tables.export import Format, write_table
from ccbench.tables.wording import counted

MAX_REASON_CHARACTERS = 500

_COLUMNS = ("id", "team", "method", "submitted", "status", "final", "contact", "reason", "file")


def hide(board: Board, name: str, entry_id: int, reason: str) -> None:
    """Take an entry off the board. Its team sees the reason; other visitors do not."""
    reason = one_line(reason, "reason", MAX_REASON_CHARACTERS)
    with board.writing() as db:
        entry = find_entry(db, lock_benchmark(db, name), entry_id)
        change_entry(db, entry.id, hidden_because=reason)
        log.record(db, "hide", f"entry {entry.id}: {reason}", name)


def unhide(board: Board, name: str, entry_id: int) -> None:
    with board.writing() as db:
        benchmark = lock_benchmark(db, name)
        entry = find_entry(db, benchmark, entry_id)
        scored = sa.select(schema.image_errors.c.entry_id)
        if not db.scalar(scored.filter_by(edition_id=benchmark.edition.id, entry_id=entry.id)):
            raise UserError(f"Entry {entry.id} can no longer be scored. Submit a mended file.")
        change_entry(db, entry.id, hidden_because=None)
        log.record(db, "unhide", f"entry {entry.id}", name)


def remove_benchmark(board: Board, name: str, with_entries: bool = False) -> None:
    """Delete a board. Its log and its teams stay."""
    with board.writing() as db:
        benchmark = lock_benchmark(db, name)
        rows = db.execute(entries_of(benchmark)).all()
        if (theirs := sum(row.team != PROJECT_TEAM for row in rows)) and not with_entries:
            raise UserError(
                f"{name} holds {counted(theirs, 'submission')}. Keep them with `ccbench benchmark "
                "export`, and then delete them too with --with-entries."
            )
        delete_editions(db, schema.editions.c.benchmark_id == benchmark.id)
        db.execute(schema.entries.delete().filter_by(benchmark_id=benchmark.id))
        db.execute(schema.benchmarks.delete().filter_by(id=benchmark.id))
        for file_id in (benchmark.images_id, *(row.file_id for row in rows)):
            files.discard(db, file_id)
        log.record(db, log.REMOVAL, f"entries: {len(rows)}", name)


def entry_table(board: Board, name: str, format: Format) -> str:
    """Every entry, with its status and its contact."""
    with board.reading() as db:
        return _table(board, db, name, format)


def export_all(board: Board, name: str, target: Path) -> int:
    """Write every kept file with its card, and `entries.csv`. Gives the number of entries."""
    with board.reading() as db, new_folder(target, mode=0o700) as folder:
        rows = db.execute(entries_of(find_benchmark(db, name))).all()
        for row in rows:
            path = folder / _file_name(row)
            with path.open("xb") as file:
                files.copy_out(db, row.file_id, file)
            write_card(Card(**row.card, contact=row.contact), path)
        (folder / "entries.csv").write_text(_table(board, db, name, "csv"), encoding="utf-8")
    with board.writing() as db:
        log.record(db, "export files and contacts", f"entries: {len(rows)}", name)
    return len(rows)


def _table(board: Board, db: sa.Connection, name: str, format: Format) -> str:
    benchmark = find_benchmark(db, name)
    final = set(finalists(board, db, benchmark))
    query = entries_of(benchmark).add_columns(schema.teams.c.contact.label("team_contact"))
    rows = (
        (
            *(row.id, row.team, row.method, spell_time(row.submitted), status_of(row)),
            "yes" if row.id in final else "no",
            row.team_contact if row.contact == NOT_STATED else row.contact,
            row.hidden_because or "",
            _file_name(row),
        )
        for row in db.execute(query)
    )
    return write_table(_COLUMNS, rows, format)


def _file_name(row: Any) -> str:
    """Only letters and digits of a user's text go into a path."""
    unaccented = normalize("NFKD", f"{row.team} {row.method}").encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Za-z0-9]+", unaccented)
    return "-".join([f"{row.id:05}", *words])[:80] + str(row.suffix)
