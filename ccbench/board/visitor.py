"""All that a visitor can learn of a board. The page, the API and the exports come through here.

Nothing leaves but through a `Sight`, which holds the rules of what may be seen.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from ccbench.board import scores
from ccbench.board.database import Board
from ccbench.board.editions import ground_of
from ccbench.board.listing import Listed, Listing, ranks
from ccbench.board.records import (
    PRIVATE,
    WHOLE,
    Benchmark,
    all_benchmarks,
    find_benchmark,
    find_entry,
)
from ccbench.board.schema import entries
from ccbench.board.sight import NO_ROWS, Sight, benchmark_view
from ccbench.board.views import (
    BenchmarkView,
    Comparison,
    EntryDetails,
    Leaderboard,
    PerImage,
    Standing,
)
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.scoring import curves, ranking
from ccbench.scoring.errors import Errors
from ccbench.scoring.measures import MEASURES
from ccbench.scoring.samples import Order
from ccbench.scoring.tracks import TRACKS
from ccbench.scoring.uncertainty import BINS
from ccbench.tables.wording import quoted


def benchmarks(board: Board) -> list[BenchmarkView]:
    """Oldest first."""
    with board.reading() as db:
        return [benchmark_view(found) for found in all_benchmarks(db)]


def benchmark(board: Board, name: str) -> BenchmarkView:
    with board.reading() as db:
        return benchmark_view(find_benchmark(db, name))


def leaderboard(
    board: Board,
    name: str,
    measure: str | None = None,
    slice: str | None = None,
    protocol: str | None = None,
    training_data: str | None = None,
    unseen_only: bool = False,
) -> Leaderboard:
    """Ranks count only the entries that pass the filters.

    `unseen_only` leaves out entries whose card says that they trained on the scored images.
    """

    def passes(entry: Listed) -> bool:
        card = entry.view.card
        return (
            (not protocol or card.protocol.lower() == protocol.lower())
            and (not training_data or training_data.lower() in card.training_sets)
            and not (unseen_only and card.trained_on_scored_images)
        )

    def make() -> Leaderboard:
        listed = listing.entries()
        return ranked(listing, listed, list(filter(passes, listed)), key)

    with board.reading() as db:
        found = find_benchmark(db, name)
        listing, key = _listing(board, db, found, slice), measure_of(found, measure)
        asked = (listing.sight.part, listing.slice, key, protocol, training_data, unseen_only)
        table = board.memo.get(("leaderboard", found.edition.id, *asked), found.revision, make)
    return replace(table, benchmark=benchmark_view(found))


def ranked(
    listing: Listing, listed: list[Listed], chosen: list[Listed], measure: str
) -> Leaderboard:
    """The table of the `chosen` among the `listed`."""
    standings = listing.standings(chosen, measure)
    if listing.sight.part == PRIVATE:
        standings = _with_public_ranks(listing, standings, measure)
    cards = {entry.view.card for entry in listed}
    return Leaderboard(
        benchmark=benchmark_view(listing.benchmark),
        measure=measure,
        slice=listing.slice or None,
        images=listing.sight.sizes[listing.slice],
        standings=tuple(standings),
        protocols=tuple(sorted({card.protocol.lower() for card in cards})),
        training_sets=tuple(sorted({name for card in cards for name in card.training_sets})),
    )


def entry(board: Board, name: str, entry_id: int) -> EntryDetails:
    with board.reading() as db:
        listing = _listing(board, db, find_benchmark(db, name))
        view, sight = _one(listing, entry_id).view, listing.sight
        details = EntryDetails(benchmark_view(listing.benchmark), view, None, None, None, None)
        if sight.part == NO_ROWS:
            return details
        errors = _errors(listing, entry_id)
        lights = ground_of(board, db, listing.benchmark.edition).truth.scored().lights
    boxes = [(d.q5, d.q25, d.median, d.q75, d.q95) for d in curves.deciles(errors, sight.fewest)]
    details = replace(details, deciles=sight.numbers(np.array(boxes)) if boxes else None)
    if not sight.per_image:
        return replace(details, risk_coverage=_coarse_risk(errors, sight))
    if curve := curves.risk_coverage(errors):
        details = replace(
            details,
            risk_coverage=(curve.coverage, curve.risk),
            ideal_risk_coverage=(curve.coverage, curve.oracle),
        )
    colors: Any = (lights, errors.estimates) if lights.ndim == 2 else (None, None)
    per_image = PerImage(tuple(errors.ids), errors.recovery, errors.uncertainty, *colors)
    return replace(details, per_image=per_image)


def compare(
    board: Board, name: str, first_id: int, second_id: int, measure: str | None = None
) -> Comparison:
    with board.reading() as db:
        listing = _listing(board, db, find_benchmark(db, name))
        key, sight = measure_of(listing.benchmark, measure), listing.sight
        first, second = _one(listing, first_id), _one(listing, second_id)
        replicates = listing.replicates(key, [first_id, second_id])
        errors = None
        if sight.per_image:
            kind = MEASURES[key].error
            errors = _errors(listing, first_id).kinds[kind], _errors(listing, second_id).kinds[kind]
    result = Comparison(first.view, second.view, key, None, None, None, errors)
    ours, theirs = first.ranked_on.get(key), second.ranked_on.get(key)
    if ours is None or theirs is None:
        return result
    pair = replicates[first_id], replicates[second_id]
    gap = ranking.compare(MEASURES[key], (ours, theirs), pair)
    return replace(
        result,
        difference=sight.number(gap.difference),
        interval=sight.interval(gap.interval),
        better=(first if gap.wins > 0.5 else second).view if gap.separated else None,
    )


def measure_of(found: Benchmark, measure: str | None) -> str:
    return TRACKS[found.track].measure_key(measure) if measure else found.measure


def _listing(
    board: Board, db: sa.Connection, found: Benchmark, slice: str | None = None
) -> Listing:
    """A slice that is not shown gets the same answer as one that does not exist."""
    sight = Sight.of(found)
    if slice and slice not in sight.sizes:
        names = ", ".join(name for name in sight.sizes if name != WHOLE)
        remedy = f"Choose from {names}." if names else "It has none."
        raise UserError(f"{found.name} shows no slice {quoted(slice)}. {remedy}")
    return Listing(board, db, found, sight, slice or WHOLE)


def _one(listing: Listing, entry_id: int) -> Listed:
    find_entry(listing.db, listing.benchmark, entry_id, listing.shown)
    return listing.entries(entries.c.id == entry_id)[0]


def _errors(listing: Listing, entry_id: int) -> Errors:
    """Only those of the rows in sight."""
    edition = listing.benchmark.edition
    ground = ground_of(listing.board, listing.db, edition)
    errors = scores.load_errors(listing.db, edition, ground, entry_id)
    return errors.take(ground.rows[listing.sight.part][WHOLE].indices)


def _coarse_risk(errors: Errors, sight: Sight) -> tuple[Array, Array] | None:
    """Ties go by id. Shared across a step, they would let two steps single out one image."""
    if errors.uncertainty is None or (errors.uncertainty == errors.uncertainty[0]).all():
        return None
    untied = replace(errors, uncertainty=Order.of(errors.uncertainty, errors.ids).positions())
    curve = curves.risk_coverage(untied, max(sight.fewest, len(errors) // BINS))
    return (sight.numbers(curve.coverage), sight.numbers(curve.risk)) if curve else None


def _with_public_ranks(listing: Listing, standings: list[Standing], measure: str) -> list[Standing]:
    sight = Sight.before_closing(listing.benchmark)
    if listing.slice not in sight.sizes:
        return standings
    ids = {standing.entry.id for standing in standings}
    public = replace(listing, sight=sight).entries()
    before = ranks([other for other in public if other.view.id in ids], measure)
    return [replace(place, public_rank=before.get(place.entry.id)) for place in standings]
