"""The rules of what a visitor may see. `visitor.py` puts everything that it gives through them.

An open board shows everything. A held-out board shows its public rows until it is closed, and then
its private ones; of either, only aggregates over at least 30 images, rounded to two decimals.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ccbench.board.card import Card
from ccbench.board.names import PROJECT_TEAM
from ccbench.board.records import ALL, PRIVATE, PUBLIC, WHOLE, Benchmark
from ccbench.board.rules import FEWEST_IMAGES, now
from ccbench.board.views import BenchmarkView, EntryView
from ccbench.color.arrays import Array
from ccbench.scoring.bootstrap import around
from ccbench.scoring.measures import Figures
from ccbench.scoring.tracks import TRACKS
from ccbench.scoring.uncertainty import BINS

DECIMALS = 2
NO_ROWS = "none"

_FROM_DECILES = ("uncertainty.usability_m", "uncertainty.usability_w")


@dataclass(frozen=True)
class Sight:
    """The part of the rows that may be seen, with the size of the whole and of each slice."""

    part: str
    sizes: Mapping[str, int]

    @classmethod
    def of(cls, benchmark: Benchmark) -> "Sight":
        if benchmark.closed and benchmark.rules.held_out:
            return cls(PRIVATE, benchmark.edition.outline.parts[PRIVATE])
        return cls(NO_ROWS, {WHOLE: 0}) if benchmark.rules.blind else cls.before_closing(benchmark)

    @classmethod
    def before_closing(cls, benchmark: Benchmark) -> "Sight":
        """As if it were not blind."""
        parts = benchmark.edition.outline.parts
        part = PUBLIC if benchmark.rules.held_out else ALL
        return cls(part, parts[part]) if part in parts else cls(NO_ROWS, {WHOLE: 0})

    @property
    def per_image(self) -> bool:
        return self.part == ALL

    @property
    def fewest(self) -> int:
        """The fewest images in a bin, or in a step of a curve."""
        return 1 if self.per_image else FEWEST_IMAGES

    def number(self, value: float) -> float:
        return value if self.per_image else round(value, DECIMALS) + 0.0

    def numbers(self, values: Array) -> Array:
        return values if self.per_image else values.astype(np.float64).round(DECIMALS) + 0.0

    def to_rank_on(self, values: Array) -> Array:
        """An order tells which of two figures is larger, however small the gap.

        So while files can still be sent, ranks and rank ranges come from rounded figures alone.
        """
        return self.numbers(values).astype(values.dtype) if self.part == PUBLIC else values

    def figures(self, exact: Figures, slice: str = WHOLE) -> dict[str, float | None]:
        barred = self.barred(slice)
        return {
            key: None if value is None or key in barred else self.number(value)
            for key, value in exact.items()
        }

    def barred(self, slice: str) -> tuple[str, ...]:
        """The measures whose bins would be too small."""
        return () if self.per_image or self.sizes[slice] >= BINS * FEWEST_IMAGES else _FROM_DECILES

    def interval(self, bounds: Any) -> tuple[float, float] | None:
        return bounds and (self.number(bounds[0]), self.number(bounds[1]))

    def entry(self, row: Any, summary: Mapping[str, Any] | None, slice: str = WHOLE) -> EntryView:
        """From an entry's row and its stored summary. The stored card has no contact."""
        summary = summary or {"figures": {}, "intervals": {}, "camera_means": {}}
        figures = self.figures(summary["figures"], slice)
        return EntryView(
            id=row.id,
            team=row.team,
            method=row.method,
            own=row.team == PROJECT_TEAM,
            card=Card(**row.card),
            submitted=row.submitted.date(),
            figures=figures,
            intervals={
                key: self.interval(around(value, summary["intervals"].get(key)))
                for key, value in figures.items()
            },
            camera_means=self.figures(summary["camera_means"]),
        )


def downloads(benchmark: Benchmark) -> tuple[str, ...]:
    """What may be downloaded now."""
    if benchmark.rules.release and now() < benchmark.rules.release:
        return ()
    offered = {
        "template": True,
        "labels": benchmark.edition.outline.training_images > 0,
        "images": benchmark.images_id is not None,
    }
    return tuple(name for name, there in offered.items() if there)


def benchmark_view(benchmark: Benchmark) -> BenchmarkView:
    sight, edition = Sight.of(benchmark), benchmark.edition
    return BenchmarkView(
        name=benchmark.name,
        track=benchmark.track,
        rules=benchmark.rules,
        phase=benchmark.phase,
        measure=benchmark.measure,
        measures=tuple(measure.key for measure in TRACKS[benchmark.track].measures),
        images=edition.outline.images,
        training_images=edition.outline.training_images,
        shown_images=sight.sizes[WHOLE],
        rows=sight.part,
        slices=tuple(name for name in sight.sizes if name != WHOLE),
        downloads=downloads(benchmark),
        downloads_version=f"{edition.id}-{benchmark.images_id or 0}",
        data_version=edition.data_version,
        scorer_version=edition.scorer_version,
        revision=benchmark.revision,
    )
