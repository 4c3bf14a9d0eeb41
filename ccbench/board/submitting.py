"""Submitting a file. It is scored outside any lock, and stored in one transaction or not at all."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ccbench.board import admission, log, scores, teams
from ccbench.board.card import Card, card_beside
from ccbench.board.database import Board
from ccbench.board.editions import Ground, SupersededError, ground_of
from ccbench.board.entering import Offer, enter
from ccbench.board.listing import Listing, ranks
from ccbench.board.records import (
    Benchmark,
    all_benchmarks,
    change_entry,
    find_benchmark,
    lock_benchmark,
)
from ccbench.board.rules import now, spell_time
from ccbench.board.sight import Sight, benchmark_view, downloads
from ccbench.board.views import FileCheck, Receipt
from ccbench.errors import UserError
from ccbench.scoring.errors import Errors
from ccbench.scoring.tracks import errors_of
from ccbench.tables.matching import IdMismatch
from ccbench.tables.source import File


def submit(
    board: Board,
    name: str,
    path: Path,
    caller: teams.Caller,
    method: str,
    card: object = None,
    before_registering: Callable[[], object] | None = None,
) -> Receipt:
    """Submit as a visitor, under the board's rules. A free team name is registered.

    `before_registering` runs only if that is about to happen, and can veto it with a `UserError`.
    """
    offer = Offer.of(_upload(path), method, card)
    return _submit(board, name, offer, _Visitor(caller, now(), before_registering))


def submit_as_organiser(
    board: Board, name: str, path: Path, team: str, method: str, card: object = None
) -> Receipt:
    """Under no quota, and at any time before closing. The card defaults to that beside the file."""
    offer = Offer.of(File(str(path), Path(path)), method, card or card_beside(Path(path)))
    return _submit(board, name, offer, _Organiser(teams.usable_name(team)))


def check_file(board: Board, name: str, path: Path, organiser: bool = False) -> FileCheck:
    """Refuse the file as submitting would. Nothing is stored or spent, and no score is told."""
    with board.reading() as db:
        benchmark = find_benchmark(db, name)
        if (release := benchmark.rules.release) and not (organiser or downloads(benchmark)):
            raise UserError(f"Files for {name} can be checked from {spell_time(release)}.")
        ground = ground_of(board, db, benchmark.edition)
    errors = _read(board, ground, File(str(path), Path(path)) if organiser else _upload(path))
    return FileCheck(len(errors), errors.uncertainty is not None, errors.notices)


@dataclass(frozen=True)
class _Visitor:
    caller: teams.Caller
    arrived: datetime
    before_registering: Callable[[], object] | None

    def admit(self, db: sa.Connection, benchmark: Benchmark, offer: Offer) -> tuple[Any, Any]:
        """The team and its earlier entry of this file. Either is None if there is none yet."""
        admission.require_running(benchmark, self.arrived)
        team = admission.admitted_team(db, benchmark, self.caller)
        earlier = team and admission.earlier_entry(db, benchmark, team.id, offer.digest)
        if team and not earlier:
            admission.require_quota(db, benchmark, team)
        return team, earlier

    def register(self, db: sa.Connection, offer: Offer) -> tuple[Any, str | None]:
        if self.before_registering:
            self.before_registering()
        name, token = teams.usable_name(self.caller.team), teams.new_token()
        if not teams.create(db, name, False, token, self.caller.login, offer.card.contact):
            return teams.authenticate(db, self.caller), None
        log.record(db, "register", name, team=name)
        return teams.find(db, name), token


@dataclass(frozen=True)
class _Organiser:
    team: str

    def admit(self, db: sa.Connection, benchmark: Benchmark, offer: Offer) -> tuple[Any, Any]:
        admission.require_not_closed(benchmark)
        team = teams.find(db, self.team) and teams.find_exactly(db, self.team)
        earlier = team and admission.earlier_entry(
            db, benchmark, team.id, offer.digest, offer.method
        )
        return team, earlier

    def register(self, db: sa.Connection, offer: Offer) -> tuple[Any, str | None]:
        return teams.find_or_make(db, self.team), None


def _submit(board: Board, name: str, offer: Offer, sender: _Visitor | _Organiser) -> Receipt:
    while True:
        try:
            return _attempt(board, name, offer, sender)
        except SupersededError:
            continue


def _attempt(board: Board, name: str, offer: Offer, sender: _Visitor | _Organiser) -> Receipt:
    with board.reading() as db:
        before = find_benchmark(db, name)
        admission.require_scorer(before)
        _, earlier = sender.admit(db, before, offer)
        ground = ground_of(board, db, before.edition)
        # The receipt needs these, and reading them now keeps the lock short.
        Listing(board, db, before, Sight.of(before)).entries()
    scored = None if earlier else scores.work_out(ground, _read(board, ground, offer.file))

    visitor = isinstance(sender, _Visitor)
    with board.writing() as db:
        benchmark = lock_benchmark(db, name, changing=not earlier)
        if benchmark.edition.id != before.edition.id:
            raise SupersededError
        team, earlier = sender.admit(db, benchmark, offer)
        team, token = (team, None) if team else sender.register(db, offer)
        notices: tuple[str, ...]
        if earlier or not scored:
            entry_id, notices = earlier.id, (_repeat(db, name, earlier, offer, visitor),)
        else:
            entry_id = enter(db, benchmark.id, benchmark.edition, team.id, offer, scored, visitor)
            detail = f"entry {entry_id}: {offer.method}, of {team.name}"
            log.record(db, "submit", detail, name, team.name if visitor else None)
            notices = scored.errors.notices
        listed = Listing(board, db, benchmark, Sight.of(benchmark), committed=False).entries()
        return Receipt(
            benchmark=benchmark_view(benchmark),
            entry=next(entry.view for entry in listed if entry.view.id == entry_id),
            rank=ranks(listed, benchmark.measure).get(entry_id),
            entries=len(listed),
            quota_left=admission.quota_left(db, benchmark, team.id) if visitor else None,
            repeated=bool(earlier),
            token=token,
            notices=notices,
        )


def _repeat(db: sa.Connection, name: str, earlier: Any, offer: Offer, visitor: bool) -> str:
    """A repeated file spends nothing. It brings a withdrawn entry back, with a new card."""
    same = f"{offer.file.name} is the file of entry {earlier.id}"
    if earlier.hidden_because is not None:
        raise UserError(f"{same}, which the organiser has hidden: {earlier.hidden_because}")
    if not earlier.withdrawn and (visitor or offer.card == Card()):
        advice = " To change its name or card, withdraw it and send the file again." * visitor
        return f"{same} ({earlier.method}), so nothing was added or spent.{advice}"
    lock_benchmark(db, name)
    change_entry(db, earlier.id, withdrawn=False, edits=earlier.edits + 1, **offer.described)
    detail = f"entry {earlier.id}: {offer.method}"
    log.record(db, "submit again", detail, name, earlier.team if visitor else None)
    return f"{same}, which is now listed with this name and card. Nothing was spent."


def _upload(path: Path) -> File:
    """Messages name it without its folder."""
    return File(Path(path).name, Path(path))


def _read(board: Board, ground: Ground, file: File) -> Errors:
    try:
        return errors_of(ground.truth, file)
    except IdMismatch as mismatch:
        with board.reading() as db:
            for other in all_benchmarks(db):
                if other.edition.outline.images == len(mismatch.ids) and downloads(other):
                    ids = ground_of(board, db, other.edition).truth.scored().ids
                    if mismatch.ids.issuperset(ids):
                        raise UserError(f"{mismatch} The file fits {other.name}.") from None
        raise
