"""A report of scores, as tables for a terminal."""

from collections.abc import Mapping
from typing import Any

from ccbench.scoring.measures import GROUPS, MEASURES, measures_of
from ccbench.scoring.tracks import TRACKS
from ccbench.tables.export import DASH, Cell, Column, write_table
from ccbench.tables.wording import counted


def report_text(report: Mapping[str, Any]) -> str:
    track = TRACKS[report["track"]]
    parts = [f"{counted(report['n'], 'image')}, {track.label.lower()} track\n"]
    parts += [_group_table(report, group) for group in track.groups if report.get(group)]
    group = MEASURES[track.default_measure].group
    parts += [_slice_table(column, slices, group) for column, slices in report["slices"].items()]
    return "\n".join(parts)


def _group_table(report: Mapping[str, Any], group: str) -> str:
    measures = measures_of(group)
    decimals = max(measure.decimals for measure in measures)
    columns = [Column(GROUPS[group]), Column("Value", decimals)]
    rows: list[list[Cell]] = [[measure.label, report[group][measure.name]] for measure in measures]
    if "intervals" in report:
        columns.append(Column("95% interval", decimals))
        for row, measure in zip(rows, measures, strict=True):
            bounds = report["intervals"][group][measure.name]
            row.append(" to ".join(f"{end:z.{decimals}f}" for end in bounds) if bounds else DASH)
    if means := report.get("camera_geometric_mean", {}).get(group):
        columns.append(Column("Geometric mean of cameras", decimals))
        for row, measure in zip(rows, measures, strict=True):
            row.append(means[measure.name])
    return write_table(columns, rows, "table")


def _slice_table(column: str, slices: Mapping[str, Any], group: str) -> str:
    measures = measures_of(group)
    columns = [Column(f"{GROUPS[group]} by {column}"), Column("Images")]
    columns += [Column(measure.label, measure.decimals) for measure in measures]
    rows = [
        [value, scores["n"], *(scores[group][measure.name] for measure in measures)]
        for value, scores in slices.items()
    ]
    return write_table(columns, rows, "table")
