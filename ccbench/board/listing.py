"""A board's entries as one sight shows them, and their order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ccbench.board import scores
from ccbench.board.database import Board
from ccbench.board.records import ENTRIES, LISTED, PRIVATE, PUBLIC, WHOLE, Benchmark
from ccbench.board.schema import entries
from ccbench.board.sight import NO_ROWS, Sight
from ccbench.board.views import EntryView, Standing
from ccbench.color.arrays import Array
from ccbench.scoring import ranking
from ccbench.scoring.measures import MEASURES, Figures


@dataclass(frozen=True)
class Listed:
    """An entry as it may be shown, and the figures that it may be ranked on."""

    view: EntryView
    ranked_on: Figures


@dataclass(frozen=True)
class Listing:
    """Reads one slice of one part, within a transaction.

    What a transaction that has written reads is not `committed`, and must not be remembered.
    """

    board: Board
    db: sa.Connection
    benchmark: Benchmark
    sight: Sight
    slice: str = WHOLE
    committed: bool = True

    @property
    def shown(self) -> Any:
        """The condition for an entry to be on the board."""
        return sa.and_(LISTED, entries.c.final) if self.sight.part == PRIVATE else LISTED

    def entries(self, condition: Any = None) -> list[Listed]:
        """Oldest first. Each process reads an entry once, so a new one costs only itself."""
        query = sa.select(entries.c.id, entries.c.edits).filter_by(benchmark_id=self.benchmark.id)
        query = query.where(self.shown if condition is None else condition).order_by(entries.c.id)
        keys = [tuple(row) for row in self.db.execute(query).all()]
        known: dict[tuple[int, ...], Listed] = self._remembered("entries")
        missing = [key[0] for key in keys if key not in known]
        summaries = scores.load_summaries(*self._place, missing)
        passing: dict[tuple[int, ...], Listed] = {}
        for row in scores.for_ids(self.db, ENTRIES, entries.c.id, missing):
            summary = summaries.get(row.id)
            lasting = self.committed and (summary or self.sight.part == NO_ROWS)
            (known if lasting else passing)[row.id, row.edits] = self._listed(row, summary)
        return [passing.get(key) or known[key] for key in keys]

    def replicates(self, measure: str, ids: Sequence[int]) -> dict[int, Array]:
        """By entry id. An entry without this figure has none."""
        known: dict[int, Array] = self._remembered("replicates", measure) if self.committed else {}
        missing = [entry_id for entry_id in ids if entry_id not in known]
        for entry_id, values in scores.load_replicates(*self._place, measure, missing).items():
            known[entry_id] = self.sight.to_rank_on(values)
        return known

    def standings(self, listed: Sequence[Listed], measure: str) -> list[Standing]:
        """Best first. Equal figures, and entries without one, go oldest first."""
        ids = [entry.view.id for entry in listed]
        replicates = self.replicates(measure, ids)
        values = [entry.ranked_on.get(measure) for entry in listed]
        places = ranking.standings(MEASURES[measure], values, list(map(replicates.get, ids)))
        return [
            Standing(listed[place.index].view, place.rank, place.rank_range, place.tier, place.tied)
            for place in places
        ]

    def _remembered(self, *what: str) -> dict[Any, Any]:
        key = (*what, self.benchmark.edition.id, self.sight.part, self.slice)
        return self.board.memo.get(key, 0, dict)

    @property
    def _place(self) -> tuple[sa.Connection, Any, str, str]:
        return self.db, self.benchmark.edition, self.sight.part, self.slice

    def _listed(self, row: Any, summary: dict[str, Any] | None) -> Listed:
        view = self.sight.entry(row, summary, self.slice)
        if summary is None or self.sight.part == PUBLIC:
            return Listed(view, view.figures)
        shown = (key for key, value in view.figures.items() if value is not None)
        return Listed(view, {key: summary["figures"][key] for key in shown})


def ranks(listed: Sequence[Listed], measure: str) -> dict[int, int]:
    """By entry id, for those with a figure. It needs no replicates, so it is quick."""
    places = ranking.ranks(MEASURES[measure], [entry.ranked_on.get(measure) for entry in listed])
    return {listed[index].view.id: rank for index, rank in places.items()}
