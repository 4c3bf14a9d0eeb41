"""What a visitor is given. `visitor.py` fills these in; whatever they hold may be shown as it is.

Names and cards are users' own text. Measures go by their keys in `scoring.measures.MEASURES`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from ccbench.board.card import Card
from ccbench.board.rules import Phase, Rules
from ccbench.color.arrays import Array


@dataclass(frozen=True)
class BenchmarkView:
    name: str
    track: str
    rules: Rules
    phase: Phase
    measure: str
    """The measure that it ranks on by default."""
    measures: tuple[str, ...]
    """All that it can rank on."""
    images: int
    """How many images a submission must cover."""
    training_images: int
    shown_images: int
    """How many images stand behind the figures that are shown. Zero while it is blind."""
    rows: str
    """Which rows those are: "all", "public", "private", or "none" while it is blind."""
    slices: tuple[str, ...]
    """Each is written `column=value`."""
    downloads: tuple[str, ...]
    """What `downloads.download` gives now, of "template", "labels" and "images"."""
    downloads_version: str
    """Changes whenever one of those does."""
    data_version: int
    scorer_version: int
    revision: int
    """Grows with every change to the board, so it can key a cache."""


@dataclass(frozen=True)
class EntryView:
    id: int
    team: str
    method: str
    own: bool
    """One of this project's entries. No team can pass for these."""
    card: Card
    """Without its contact."""
    submitted: date
    figures: Mapping[str, float | None]
    intervals: Mapping[str, tuple[float, float] | None]
    camera_means: Mapping[str, float | None]
    """The geometric mean of each figure over the cameras. Empty unless there are several."""


@dataclass(frozen=True)
class Standing:
    entry: EntryView
    rank: int | None
    """None where the measure is undefined for this entry, and on a blind board."""
    rank_range: tuple[int, int] | None
    """The best and worst rank that the data allow."""
    tier: int | None = None
    """The rank of the best entry that the data cannot separate it from, or else its own."""
    tied: bool = False
    """Its tier holds another entry."""
    public_rank: int | None = None
    """In a final ranking: where it stood among the same entries on the public rows."""


@dataclass(frozen=True)
class Leaderboard:
    benchmark: BenchmarkView
    measure: str
    slice: str | None
    images: int
    standings: tuple[Standing, ...]
    """Best first."""
    protocols: tuple[str, ...]
    """The values that the filters can take."""
    training_sets: tuple[str, ...]


@dataclass(frozen=True)
class PerImage:
    """Given on open boards alone. Row i of each array belongs to `ids[i]`."""

    ids: tuple[str, ...]
    errors: Array
    uncertainty: Array | None
    truth: Array | None
    """n x 3, and a map's mean colour; None for two lights. The same holds for `estimates`."""
    estimates: Array | None


@dataclass(frozen=True)
class EntryDetails:
    """A curve is a pair of arrays, x and y. What may not be shown, or is undefined, is None."""

    benchmark: BenchmarkView
    entry: EntryView
    deciles: Array | None
    """10 x 5: Q5, Q25, median, Q75 and Q95 of the error by decile of uncertainty."""
    risk_coverage: tuple[Array, Array] | None
    """The share of images kept, surest first, and their mean error."""
    ideal_risk_coverage: tuple[Array, Array] | None
    """On open boards alone."""
    per_image: PerImage | None


@dataclass(frozen=True)
class Comparison:
    """Two entries on the same resamples of the same images."""

    first: EntryView
    second: EntryView
    measure: str
    difference: float | None
    """First minus second."""
    interval: tuple[float, float] | None
    better: EntryView | None
    """None where the data cannot separate them."""
    errors: tuple[Array, Array] | None
    """Both entries' errors per image, on open boards alone."""


@dataclass(frozen=True)
class FileCheck:
    """A file that would be accepted."""

    images: int
    has_uncertainty: bool
    notices: tuple[str, ...]


@dataclass(frozen=True)
class Receipt:
    benchmark: BenchmarkView
    entry: EntryView
    rank: int | None
    entries: int
    quota_left: int | None
    """For today. None where there is no quota."""
    repeated: bool
    """The team had sent this file before: it spent nothing, and `entry` is the earlier one."""
    token: str | None
    """A new team's token. It is shown this once."""
    notices: tuple[str, ...]


@dataclass(frozen=True)
class OwnEntry:
    entry: EntryView
    status: str
    """One of "listed", "withdrawn" and "hidden"."""
    reason: str
    """Why the organiser hid it."""
    final: bool
    """It will stand in the final ranking, by the team's choice or by default."""


@dataclass(frozen=True)
class History:
    """For the team itself."""

    benchmark: BenchmarkView
    team: str
    entries: tuple[OwnEntry, ...]
    """Newest first."""
    chosen: bool
    """The team has chosen its final entries itself."""
    quota_left: int | None
