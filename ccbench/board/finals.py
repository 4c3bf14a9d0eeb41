"""Which entries stand in the final ranking, the organiser's preview of it, and closing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import sqlalchemy as sa

from ccbench.board import admission, log, schema, scores, visitor
from ccbench.board.database import Board
from ccbench.board.editions import ground_of
from ccbench.board.listing import Listing, ranks
from ccbench.board.records import (
    LISTED,
    PRIVATE,
    WHOLE,
    Benchmark,
    change_entry,
    find_benchmark,
    lock_benchmark,
)
from ccbench.board.rules import now, spell_time
from ccbench.board.schema import entries
from ccbench.board.sight import Sight
from ccbench.board.views import Leaderboard
from ccbench.errors import UserError


def finalists(board: Board, db: sa.Connection, benchmark: Benchmark) -> list[int]:
    """Each team's choice or else its best public entries; on a blind board, its latest.

    All of the project's own entries stand, and so does every entry of an open board.
    """
    flagged = sa.select(entries.c.id).filter_by(benchmark_id=benchmark.id, final=True)
    chosen = set(db.scalars(flagged.where(LISTED)))
    if benchmark.closed:
        return sorted(chosen)
    listed = Listing(board, db, benchmark, Sight.of(benchmark)).entries()
    places = ranks(listed, benchmark.measure)
    views = [entry.view for entry in (listed[::-1] if benchmark.rules.blind else listed)]
    by_team = defaultdict(list)
    for view in sorted(views, key=lambda view: places.get(view.id, len(views) + 1)):
        by_team[view.team].append(view)
    final = []
    for team in by_team.values():
        if benchmark.rules.held_out and not team[0].own:
            team = ([view for view in team if view.id in chosen] or team)[: benchmark.rules.finals]
        final += [view.id for view in team]
    return sorted(final)


def preview(board: Board, name: str, measure: str | None = None) -> Leaderboard:
    """For the organiser: the ranking that closing would publish now."""
    with board.reading() as db:
        benchmark = find_benchmark(db, name)
    if benchmark.closed or not benchmark.rules.held_out:
        return visitor.leaderboard(board, name, measure)
    _score_ahead(board, name)
    with board.writing() as db:
        benchmark = lock_benchmark(db, name, changing=False)
        key, final = visitor.measure_of(benchmark, measure), _score_finalists(board, db, benchmark)
        log.record(db, "preview private ranking", "", name)
        closed = replace(benchmark, closed=now())
        listing = Listing(board, db, closed, Sight.of(closed), committed=False)
        listed = listing.entries(entries.c.id.in_(final))
        return visitor.ranked(listing, listed, listed, key)


def close(board: Board, name: str) -> None:
    """End submissions for good, and publish the final ranking, in one transaction."""
    with board.reading() as db:
        rules = find_benchmark(db, name).rules
    if rules.opens and now() < rules.opens:
        raise UserError(
            f"{name} opens only at {spell_time(rules.opens)}, and closing cannot be undone. "
            "Check the name, or first clear that time with `ccbench benchmark set --opens none`."
        )
    _score_ahead(board, name)
    with board.writing() as db:
        benchmark = lock_benchmark(db, name)
        final = _score_finalists(board, db, benchmark)
        db.execute(entries.update().filter_by(benchmark_id=benchmark.id).values(final=False))
        for entry_id in final:
            change_entry(db, entry_id, final=True)
        db.execute(schema.benchmarks.update().filter_by(id=benchmark.id).values(closed=now()))
        log.record(db, "close", f"final entries: {', '.join(map(str, final))}", name)


def _score_ahead(board: Board, name: str) -> None:
    """Do the slow part outside the lock, an entry at a time, so that a kill loses none of it."""
    with board.reading() as db:
        benchmark = find_benchmark(db, name)
        admission.require_not_closed(benchmark)
        final = finalists(board, db, benchmark)
        for entry_id, scored in _private_scores(board, db, benchmark, final):
            with board.writing() as writing:
                if lock_benchmark(writing, name, changing=False).edition != benchmark.edition:
                    return
                scores.store(writing, benchmark.edition, entry_id, scored)


def _score_finalists(board: Board, db: sa.Connection, benchmark: Benchmark) -> list[int]:
    """Under the lock, only those that came meanwhile are left to do."""
    admission.require_not_closed(benchmark)
    final = finalists(board, db, benchmark)
    for entry_id, scored in _private_scores(board, db, benchmark, final):
        scores.store(db, benchmark.edition, entry_id, scored)
    return final


def _private_scores(
    board: Board, db: sa.Connection, benchmark: Benchmark, ids: list[int]
) -> Iterator[tuple[int, scores.Scores]]:
    if not benchmark.rules.held_out:
        return
    admission.require_scorer(benchmark)
    ground = ground_of(board, db, benchmark.edition)
    done = scores.load_summaries(db, benchmark.edition, PRIVATE, WHOLE, ids)
    for entry_id in ids:
        if entry_id not in done:
            errors = scores.load_errors(db, benchmark.edition, ground, entry_id)
            yield entry_id, scores.work_out(ground, errors, private=True)
