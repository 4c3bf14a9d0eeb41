"""A leaderboard as JSON and as text. It sees only what `visitor.py` has let through."""

import json
from collections.abc import Sequence
from typing import Any, cast

from ccbench.board.views import EntryView, History, Leaderboard, Receipt, Standing
from ccbench.errors import UserError
from ccbench.scoring.measures import MEASURES, nested
from ccbench.tables.export import Cell, Column, Format, write_table

FORMATS = ("table", "json", "csv", "markdown", "latex")

_TRAINED_MARK = "†"
_SUMMARIES = ("mean", "median", "trimean", "best25", "worst25")
_UNCERTAINTY = ("uncertainty.aurc", "uncertainty.pcc", "uncertainty.srcc")
_CARD_COLUMNS = ("protocol", "training_data", "trained_on_scored_images", "paper", "code")


def export(table: Leaderboard, format: str) -> str:
    """JSON and CSV hold every figure; the others, what a paper's table would."""
    if format not in FORMATS:
        raise UserError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    if format == "json":
        return json.dumps(records(table), indent=2) + "\n"
    if format == "csv":
        return _csv(table)
    return _printed(table, cast(Format, format))


def records(table: Leaderboard) -> list[dict[str, Any]]:
    final = table.benchmark.rows == "private"
    return [
        {
            "rank": place.rank,
            **entry_record(place.entry),
            "rank_range": place.rank_range and list(place.rank_range),
            "tied": place.tied,
            **({"public_rank": place.public_rank} if final else {}),
            "n": table.images,
        }
        for place in table.standings
    ]


def entry_record(entry: EntryView) -> dict[str, Any]:
    intervals = {key: bounds and list(bounds) for key, bounds in entry.intervals.items()}
    card = {key: value for key, value in vars(entry.card).items() if key != "contact"}
    return {
        "team": entry.team,
        "method": entry.method,
        "recovery": None,
        "reproduction": None,
        **nested(entry.figures),
        "intervals": nested(intervals),
        **({"camera_geometric_mean": nested(entry.camera_means)} if entry.camera_means else {}),
        "id": entry.id,
        "own": entry.own,
        "submitted": entry.submitted.isoformat(),
        "card": card,
    }


def receipt_record(receipt: Receipt) -> dict[str, Any]:
    return {
        "rank": receipt.rank,
        **entry_record(receipt.entry),
        "n": receipt.benchmark.shown_images,
        "benchmark": receipt.benchmark.name,
        "measure": receipt.benchmark.measure,
        "entries": receipt.entries,
        "quota_left": receipt.quota_left,
        "repeated": receipt.repeated,
        "token": receipt.token,
        "notices": list(receipt.notices),
    }


def history_record(history: History) -> dict[str, Any]:
    return {
        "benchmark": history.benchmark.name,
        "team": history.team,
        "measure": history.benchmark.measure,
        "quota_left": history.quota_left,
        "chosen": history.chosen,
        "entries": [
            entry_record(own.entry)
            | {"status": own.status, "reason": own.reason, "final": own.final}
            for own in history.entries
        ],
    }


def _csv(table: Leaderboard) -> str:
    keys = table.benchmark.measures
    cameras = list(dict.fromkeys(key for at in table.standings for key in at.entry.camera_means))
    final = table.benchmark.rows == "private"
    columns = ["rank", "team", "method", "best_rank", "worst_rank", "tied"]
    columns += ["public_rank"] * final + [*keys, f"{table.measure}.low", f"{table.measure}.high"]
    columns += [f"camera_geometric_mean.{key}" for key in cameras]
    columns += ["n", "id", "submitted", *_CARD_COLUMNS]

    def row(place: Standing) -> list[Cell]:
        entry = place.entry
        return [
            *(place.rank, entry.team, entry.method),
            *(place.rank_range or (None, None)),
            place.tied,
            *[place.public_rank] * final,
            *(entry.figures.get(key) for key in keys),
            *(entry.intervals.get(table.measure) or (None, None)),
            *(entry.camera_means.get(key) for key in cameras),
            *(table.images, entry.id, entry.submitted.isoformat()),
            *(getattr(entry.card, name) for name in _CARD_COLUMNS),
        ]

    return write_table(columns, map(row, table.standings), "csv")


def _printed(table: Leaderboard, format: Format) -> str:
    ranked = MEASURES[table.measure]
    entries = [place.entry for place in table.standings]
    keys = usual_keys(table)
    keys += [key for key in _UNCERTAINTY if any(key in entry.figures for entry in entries)]
    others = [MEASURES[key] for key in keys if key != ranked.key]
    final = table.benchmark.rows == "private"
    cameras = any(ranked.key in entry.camera_means for entry in entries)
    columns: list[Column | str] = ["Rank", "Range", *["Public rank"] * final, "Team", "Method"]
    columns += [Column(ranked.label, ranked.decimals), "95% interval"]
    columns += [Column("Over cameras", ranked.decimals)] * cameras
    columns += [*(Column(other.label, other.decimals) for other in others), "Protocol"]

    def row(place: Standing) -> list[Cell]:
        entry, bounds = place.entry, place.entry.intervals.get(ranked.key)
        best, worst = place.rank_range or (None, None)
        return [
            marked_rank(place),
            f"{best}–{worst}" if best != worst else best and str(best),
            *[place.public_rank] * final,
            entry.team,
            marked_method(entry),
            entry.figures.get(ranked.key),
            bounds and f"{bounds[0]:z.2f} to {bounds[1]:z.2f}",
            *[entry.camera_means.get(ranked.key)] * cameras,
            *(entry.figures.get(other.key) for other in others),
            entry.card.protocol,
        ]

    return write_table(columns, map(row, table.standings), format, _notes(table, cameras))


def _notes(table: Leaderboard, cameras: bool) -> list[str]:
    view, measure = table.benchmark, MEASURES[table.measure]
    if view.rows == "none":
        return [f"{view.name} shows no scores until it is closed."]
    images = f"{table.images:,} {'' if view.rows == 'all' else view.rows + ' '}images"
    notes = [
        f"{view.name}: {measure.title}{f' ({measure.unit})' if measure.unit else ''} on {images}"
        f"{f' with {table.slice}' if table.slice else ''}. "
        f"Data version {view.data_version}, scorer version {view.scorer_version}."
    ]
    notes += ["Over cameras: the geometric mean of each camera's own figure."] * cameras
    return notes + marks_explained(table.standings)


def usual_keys(table: Leaderboard) -> list[str]:
    """The summaries that papers print, of the error that the table is ranked on."""
    return [f"{MEASURES[table.measure].error}.{name}" for name in _SUMMARIES]


def marked_rank(place: Standing) -> str | int | None:
    return f"{place.rank} =" if place.tied else place.rank


def marked_method(entry: EntryView) -> str:
    return entry.method + f" {_TRAINED_MARK}" * entry.card.trained_on_scored_images


def marks_explained(places: Sequence[Standing]) -> list[str]:
    notes = []
    if any(place.tied for place in places):
        notes.append("Ranks with = are tied: the data cannot separate them from a neighbour.")
    if any(place.entry.card.trained_on_scored_images for place in places):
        notes.append(f"{_TRAINED_MARK} Trained on images that it is scored on.")
    return notes
