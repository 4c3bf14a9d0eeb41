"""Several boards side by side in one table, as a paper would print it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from ccbench.board.exports import marked_method, marked_rank, marks_explained, usual_keys
from ccbench.board.published import Cited
from ccbench.board.views import Leaderboard, Standing
from ccbench.errors import UserError
from ccbench.scoring.measures import MEASURES, Figures, Measure
from ccbench.scoring.tracks import TRACKS
from ccbench.tables.export import Bold, Cell, Column, Format, write_table
from ccbench.tables.wording import examples, quoted

# A row stands for a method, its team or source, and its protocol.
_Key = tuple[str, str, str]


@dataclass(frozen=True)
class _Block:
    """One board's columns. Of a team's entries with one name and protocol, the best stands."""

    table: Leaderboard
    measures: Sequence[Measure]
    over_cameras: bool
    standings: Mapping[_Key, Standing]

    @classmethod
    def of(cls, table: Leaderboard, names: Sequence[str], over_cameras: bool) -> "_Block":
        standings: dict[_Key, Standing] = {}
        for place in table.standings:
            entry = place.entry
            standings.setdefault((marked_method(entry), entry.team, entry.card.protocol), place)
        keys = [TRACKS[table.benchmark.track].measure_key(name) for name in names]
        keys = keys or [*usual_keys(table), table.measure]
        if over_cameras and not all(place.entry.camera_means for place in table.standings):
            raise UserError(f"{table.benchmark.name} shows no cameras. Take it off --over-cameras.")
        return cls(table, [MEASURES[key] for key in dict.fromkeys(keys)], over_cameras, standings)

    def columns(self) -> list[Column]:
        name = self.table.benchmark.name
        kinds = {measure.group for measure in self.measures} - {"uncertainty"}
        figures = (
            Column(measure.title if len(kinds) > 1 else measure.label, measure.decimals, name)
            for measure in self.measures
        )
        return [Column("Rank", 0, name), *figures]

    def figures(self, place: Standing) -> Figures:
        return {**place.entry.figures, **(place.entry.camera_means if self.over_cameras else {})}

    def best(self, measure: Measure) -> float | None:
        """As printed, among the entries that did not train on the scored images."""
        fair = (p for p in self.standings.values() if not p.entry.card.trained_on_scored_images)
        values = (self.figures(place).get(measure.key) for place in fair)
        shown = (round(value, measure.decimals) for value in values if value is not None)
        return (max if measure.higher_is_better else min)(shown, default=None)

    def cells(self, keys: Iterable[_Key]) -> Iterable[list[Cell]]:
        bests = [self.best(measure) for measure in self.measures]
        for key in keys:
            place = self.standings.get(key)
            if place is None:
                yield self.unranked({})
                continue
            cells: list[Cell] = [marked_rank(place)]
            for measure, best in zip(self.measures, bests, strict=True):
                value = self.figures(place).get(measure.key)
                leads = value is not None and round(value, measure.decimals) == best
                cells.append(Bold(value) if leads else value)
            yield cells

    def unranked(self, figures: Figures) -> list[Cell]:
        return [None, *(figures.get(measure.key) for measure in self.measures)]

    def note(self) -> str:
        view = self.table.benchmark
        if view.rows == "none":
            return f"{view.name} shows no scores until it is closed."
        rows = "" if view.rows == "all" else f"{view.rows} "
        kinds = dict.fromkeys(m.group.replace("_", " ") for m in self.measures)
        cameras = " Errors are geometric means over the cameras." * self.over_cameras
        return (
            f"{view.name}: {', '.join(kinds)} figures on {self.table.images:,} {rows}images, "
            f"ranked on {self.table.measure}; data version {view.data_version}.{cameras}"
        )


def joined_table(
    tables: Sequence[Leaderboard],
    format: Format,
    measures: Sequence[str] = (),
    cited: Sequence[Cited] = (),
    over_cameras: Collection[str] = (),
) -> str:
    """Entries in the order of the first board, then the cited rows that concern these boards."""
    if unknown := set(over_cameras) - {table.benchmark.name for table in tables}:
        raise UserError(f"--over-cameras {examples(unknown)}: name a board of this table.")
    blocks = [_Block.of(table, measures, table.benchmark.name in over_cameras) for table in tables]
    keys = list(dict.fromkeys(key for block in blocks for key in block.standings))
    parts = zip(*(block.cells(keys) for block in blocks), strict=True)
    rows: list[list[Cell]] = [
        [*key, *(cell for part in cells for cell in part)]
        for key, cells in zip(keys, parts, strict=True)
    ]
    cited_rows, sources = _cited_rows(blocks, cited, numbered=format != "csv")
    columns = [Column(label) for label in ("Method", "Team or source", "Protocol")]
    columns += [column for block in blocks for column in block.columns()]

    notes = [block.note() for block in blocks]
    notes += marks_explained([place for block in blocks for place in block.standings.values()])
    if sources:
        notes.append("Cited rows are as published, on their authors' images, and are not ranked.")
        notes += [f"[{number}] {source}." for number, source in enumerate(sources, start=1)]
    return write_table(columns, rows + cited_rows, format, notes)


def only_methods(
    tables: Sequence[Leaderboard], cited: Sequence[Cited], patterns: Sequence[str]
) -> tuple[list[Leaderboard], list[Cited]]:
    """The rows whose method is named, outright or with wildcards. Ranks stay the boards' own."""
    names = {place.entry.method for table in tables for place in table.standings}
    names |= {row.method for row in cited}
    chosen: set[str] = set()
    for pattern in patterns:
        found = {pattern} & names or {name for name in names if fnmatchcase(name, pattern)}
        if not found:
            raise UserError(
                f"--method {quoted(pattern)} names no row. Give a name as the whole table prints "
                "it, or a part of one with *."
            )
        chosen |= found
    kept = [
        replace(table, standings=tuple(p for p in table.standings if p.entry.method in chosen))
        for table in tables
    ]
    return kept, [row for row in cited if row.method in chosen]


def _cited_rows(
    blocks: Sequence[_Block], cited: Sequence[Cited], numbered: bool
) -> tuple[list[list[Cell]], list[str]]:
    """The rows that have a figure to show, and their sources."""
    names = [block.table.benchmark.name for block in blocks]
    found: dict[_Key, dict[str, Figures]] = {}
    for row in cited:
        boards = found.setdefault((row.method, row.source, row.protocol), {})
        if boards.setdefault(row.benchmark.lower(), row.figures) != row.figures:
            raise UserError(
                f"{quoted(row.method)} is cited twice for {quoted(row.benchmark)}, with one source "
                "and protocol but other figures. Keep one, or tell them apart by protocol."
            )
    rows: list[list[Cell]] = []
    sources: dict[str, int] = {}
    for (method, source, protocol), boards in found.items():
        parts = (b.unranked(boards.get(n.lower(), {})) for b, n in zip(blocks, names, strict=True))
        cells = [cell for part in parts for cell in part]
        if any(cell is not None for cell in cells):
            number = sources.setdefault(source, len(sources) + 1)
            rows.append([method, f"[{number}]" if numbered else source, protocol, *cells])
    return rows, list(sources)
