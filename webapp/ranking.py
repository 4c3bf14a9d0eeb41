"""A ranking, arranged as the table and the plot that the page shows."""

from dataclasses import dataclass

import numpy as np

from ccbench.board.views import Leaderboard, Standing
from ccbench.scoring.measures import DEFAULT_UNCERTAINTY_MEASURE, MEASURES, Measure
from webapp.inline import svg
from webapp.render import render

MOST_ROWS = 100

_BESIDE_ERRORS = ("uncertainty.aurc", "uncertainty.pcc", "uncertainty.srcc")


@dataclass(frozen=True)
class Whisker:
    """An interval and its figure, as percentages of the span that all shown intervals cover."""

    low: float
    value: float
    high: float


def ranking_table(ranking: Leaderboard, find: str, asked: dict[str, object]) -> str:
    """The first rows whose team or method holds `find`. The exports' links repeat `asked`."""
    words = find.strip().casefold()
    found = [s for s in ranking.standings if words in f"{s.entry.method} {s.entry.team}".casefold()]
    shown = found[:MOST_ROWS]
    columns = _columns(ranking)
    return render(
        "ranking",
        ranking=ranking,
        measure=MEASURES[ranking.measure],
        columns=columns,
        best={measure.key: _best(ranking, measure) for measure in columns},
        rows=list(zip(shown, _whiskers(shown, ranking.measure), strict=True)),
        found=len(found),
        asked=asked,
    )


def ranking_plot(ranking: Leaderboard) -> str:
    """Accuracy against the quality of the uncertainty, for the entries that state one."""
    from ccbench.plots.tradeoff import tradeoff

    if MEASURES[ranking.measure].group == "uncertainty":
        x, y = MEASURES[ranking.benchmark.measure], MEASURES[ranking.measure]
    else:
        x, y = MEASURES[ranking.measure], MEASURES[DEFAULT_UNCERTAINTY_MEASURE]
    entries = [
        entry
        for entry in (standing.entry for standing in ranking.standings)
        if None not in (entry.figures.get(x.key), entry.figures.get(y.key))
    ][:MOST_ROWS]
    plot = None
    if entries:
        points = np.array([[entry.figures[x.key], entry.figures[y.key]] for entry in entries])
        labels = (axis_label(x), axis_label(y))
        higher = (x.higher_is_better, y.higher_is_better)
        names = [entry.method[:32] for entry in entries]
        plot = svg(tradeoff(points, names, labels, higher, (5.2, 3.7)))
    return render("ranking_notes", ranking=ranking, plot=plot, columns=_columns(ranking))


def axis_label(measure: Measure) -> str:
    return f"{measure.title} ({measure.unit})" if measure.unit else measure.title


def _columns(ranking: Leaderboard) -> list[Measure]:
    """The ranked measure, the chief figures of its group, and those of the other kind."""
    ranked = MEASURES[ranking.measure]
    group = [key for key, measure in MEASURES.items() if measure.group == ranked.group]
    if ranked.group == "uncertainty":
        keys = [*group, ranking.benchmark.measure]
    else:
        keys = [*(key for key in group if ".q9" not in key), *_BESIDE_ERRORS]
    stated = {key for standing in ranking.standings for key in standing.entry.figures}
    return [ranked, *(MEASURES[key] for key in keys if key != ranked.key and key in stated)]


def _best(ranking: Leaderboard, measure: Measure) -> float | None:
    figures = (standing.entry.figures.get(measure.key) for standing in ranking.standings)
    stated = [figure for figure in figures if figure is not None]
    return (max if measure.higher_is_better else min)(stated, default=None)


def _whiskers(standings: list[Standing], key: str) -> list[Whisker | None]:
    spans = [(each.entry.intervals.get(key), each.entry.figures.get(key)) for each in standings]
    ends = [end for interval, value in spans if interval and value for end in (*interval, value)]
    scale = (min(ends, default=0), max(ends, default=1))
    return [
        Whisker(*np.interp((interval[0], value, interval[1]), scale, (0, 100)).round(1))
        if interval and value is not None
        else None
        for interval, value in spans
    ]
