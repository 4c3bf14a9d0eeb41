"""The one table of measures. It drives the command line, the store and the page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.scoring import summaries, uncertainty
from ccbench.scoring.samples import Samples

Figures: TypeAlias = Mapping[str, float | None]

GROUPS = {
    "two_lights": "Two-light error",
    "recovery": "Recovery error",
    "reproduction": "Reproduction error",
    "uncertainty": "Uncertainty",
}
_ERRORS = {
    "recovery": ("°", "the angle between the estimated and the true light"),
    "reproduction": ("°", "the angle from grey of a white surface after correction"),
    "two_lights": ("°²", "the two squared reproduction errors, summed under the better pairing"),
}


@dataclass(frozen=True)
class Measure:
    """One figure. Its key is "group.name", and JSON holds it at `[group][name]`.

    Attributes:
        of: its value on each sample, from `Samples` of errors or from `uncertainty.Paired`.
        version: the scorer's version that brought it, or last changed it.
    """

    group: str
    of: Callable[[Any], Array]
    label: str
    unit: str
    explanation: str
    higher_is_better: bool = False
    decimals: int = 2
    version: int = 1

    @property
    def name(self) -> str:
        return self.of.__name__

    @property
    def key(self) -> str:
        return f"{self.group}.{self.name}"

    @property
    def title(self) -> str:
        """A label that needs no group beside it."""
        if self.group == "uncertainty":
            return self.label
        return f"{self.label} {GROUPS[self.group].lower()}"

    @property
    def error(self) -> str:
        """The kind of error that it is of. Uncertainty is judged against the recovery error."""
        return "recovery" if self.group == "uncertainty" else self.group


def _summary(of: Callable[[Samples], Array], label: str, text: str, **more: Any) -> list[Measure]:
    """One measure for each kind of error."""
    kinds = _ERRORS.items()
    return [Measure(k, of, label, unit, text.format(what), **more) for k, (unit, what) in kinds]


def _cost(of: Callable[[Any], Array], label: str, text: str, **more: Any) -> list[Measure]:
    return [Measure("uncertainty", of, label, "°", text, **more)]


def _correlation(of: Callable[[Any], Array], label: str, text: str, **more: Any) -> list[Measure]:
    return [Measure("uncertainty", of, label, "", text, higher_is_better=True, **more)]


# A new line says `version=` one more than any other: boards then score every entry again.
_TABLE = (
    _summary(summaries.mean, "Mean", "The mean over images of {}."),
    _summary(summaries.median, "Median", "The median over images of {}."),
    _summary(summaries.trimean, "Trimean", "(Q1 + 2 Q2 + Q3) / 4 of {}."),
    _summary(summaries.best25, "Best 25%", "The mean, over the best quarter of the images, of {}."),
    _summary(
        summaries.worst25, "Worst 25%", "The mean, over the worst quarter of the images, of {}."
    ),
    _summary(summaries.q95, "Q95", "The 95th percentile of {}."),
    _summary(summaries.q99, "Q99", "The 99th percentile of {}."),
    _cost(
        uncertainty.aurc, "AURC", "The mean error of the k surest images, averaged over every k."
    ),
    _cost(
        uncertainty.ause,
        "AUSE",
        "How far AURC is above that of a perfect ordering of the same errors.",
    ),
    _cost(
        uncertainty.mae,
        "MAE",
        "The mean gap between the uncertainty, read as degrees, and the error.",
    ),
    _correlation(uncertainty.pcc, "PCC", "Pearson's correlation of uncertainty and error."),
    _correlation(uncertainty.srcc, "SRCC", "Spearman's rank correlation of uncertainty and error."),
    _correlation(
        uncertainty.usability_m,
        "Usability M",
        "How steadily the median error rises over uncertainty deciles.",
    ),
    _correlation(
        uncertainty.usability_w,
        "Usability W",
        "How steadily the error's spread rises over those deciles.",
    ),
)

MEASURES: Mapping[str, Measure] = {
    measure.key: measure
    for group in (*_ERRORS, "uncertainty")
    for line in _TABLE
    for measure in line
    if measure.group == group
}
DEFAULT_UNCERTAINTY_MEASURE = "uncertainty.aurc"
# Raise the 1 above every measure's version with any change to the errors or to the resamples.
SCORER_VERSION = max(1, *(measure.version for measure in MEASURES.values()))


def measures_of(*groups: str) -> list[Measure]:
    return [measure for group in groups for measure in MEASURES.values() if measure.group == group]


def measure_named(text: str) -> Measure:
    """By key. A bare summary, such as "median", is of the recovery error; "aurc" needs no group."""
    for key in (text, f"recovery.{text}", f"uncertainty.{text}"):
        if key in MEASURES:
            return MEASURES[key]
    raise UserError(f"There is no measure {text!r}. Choose from {', '.join(MEASURES)}.")


def nested(values: Mapping[str, object]) -> dict[str, dict[str, object] | None]:
    """Values by key, in the shape of the JSON. "uncertainty" is None where there is none."""
    groups: dict[str, dict[str, object]] = {}
    for key, measure in MEASURES.items():
        if key in values:
            groups.setdefault(measure.group, {})[measure.name] = values[key]
    return {**groups, "uncertainty": groups.get("uncertainty")}
