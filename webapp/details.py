"""One entry's figures and plots, and its comparison with another, as far as a board shows them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from ccbench.board.views import Comparison, EntryDetails, EntryView, PerImage
from ccbench.color.arrays import Array
from ccbench.plots import errors
from ccbench.plots.chromaticity import estimates_against_truth
from ccbench.scoring.measures import MEASURES
from webapp.inline import svg
from webapp.render import render

_LISTED_IMAGES = 8


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    svg: Markup


def entry_plots(details: EntryDetails) -> str:
    plots = [Plot(title, caption, svg(figure)) for title, caption, figure in _figures(details)]
    return render("entry_plots", details=details, plots=plots, lists=_lists(details.per_image))


def comparison_panel(comparison: Comparison) -> str:
    plot = svg(errors.paired_errors(*comparison.errors)) if comparison.errors else None
    return render("comparison", it=comparison, measure=MEASURES[comparison.measure], plot=plot)


def _figures(details: EntryDetails) -> Iterator[tuple[str, str, Figure]]:
    images = details.per_image
    if images:
        caption = "A long tail marks the scenes that fool the method."
        yield "Error distribution", caption, errors.error_histogram(images.errors)
    elif summaries := _summaries(details.entry):
        caption = "In summary, since the errors of single images would give the truth away."
        yield "Error distribution", caption, errors.error_summary(summaries)
    if images and images.truth is not None and images.estimates is not None:
        caption = "A line joins each estimate to its true light. The cross is grey."
        figure = estimates_against_truth(images.truth, images.estimates)
        yield "Estimates against truth", caption, figure
    if details.deciles is not None:
        caption = "Quartiles, with whiskers from Q5 to Q95. A useful uncertainty makes them rise."
        yield "Error by uncertainty", caption, errors.decile_boxes(details.deciles)
    if details.risk_coverage:
        caption = "The error that is left when the least sure images are set aside."
        curves = {"by its uncertainty": details.risk_coverage}
        yield (
            "Risk and coverage",
            caption,
            errors.risk_coverage(curves, details.ideal_risk_coverage),
        )


def _summaries(entry: EntryView) -> dict[str, float]:
    return {
        MEASURES[key].label: figure
        for key, figure in entry.figures.items()
        if MEASURES[key].group == "recovery" and figure is not None
    }


def _lists(images: PerImage | None) -> dict[str, list[int]]:
    """The rows of the images to list, under their headings."""
    if images is None:
        return {}
    lists = {"The worst images": _largest(images.errors)}
    if images.uncertainty is not None:
        lists["The most uncertain images"] = _largest(images.uncertainty)
    return lists


def _largest(values: Array) -> list[int]:
    return list(np.argsort(-values, kind="stable")[:_LISTED_IMAGES])
