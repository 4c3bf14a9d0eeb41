"""The one table of measures. It drives the command line, the store and the page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from ccbench.errors import UserError

# Raise it with any change to a figure or to the resamples: boards then score every entry again.
SCORER_VERSION = 1

Figures: TypeAlias = Mapping[str, float | None]


@dataclass(frozen=True)
class Measure:
    """One figure. Its key is "group.name", and JSON holds it at `[group][name]`."""

    group: str
    name: str
    label: str
    unit: str
    explanation: str
    higher_is_better: bool = False
    decimals: int = 2

    @property
    def key(self) -> str:
        return f"{self.group}.{self.name}"

    @property
    def title(self) -> str:
        """A label that needs no group beside it."""
        if self.group == "uncertainty":
            return self.label
        return f"{self.label} {GROUPS[self.group].lower()}"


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
_SUMMARIES = {
    "mean": ("Mean", "The mean over images of {}."),
    "median": ("Median", "The median over images of {}."),
    "trimean": ("Trimean", "(Q1 + 2 Q2 + Q3) / 4 of {}."),
    "best25": ("Best 25%", "The mean, over the best quarter of the images, of {}."),
    "worst25": ("Worst 25%", "The mean, over the worst quarter of the images, of {}."),
    "q95": ("Q95", "The 95th percentile of {}."),
    "q99": ("Q99", "The 99th percentile of {}."),
}
_COSTS = {
    "aurc": ("AURC", "The mean error of the k surest images, averaged over every k."),
    "ause": ("AUSE", "How far AURC is above that of a perfect ordering of the same errors."),
    "mae": ("MAE", "The mean gap between the uncertainty, read as degrees, and the error."),
}
_CORRELATIONS = {
    "pcc": ("PCC", "Pearson's correlation of uncertainty and error."),
    "srcc": ("SRCC", "Spearman's rank correlation of uncertainty and error."),
    "usability_m": ("Usability M", "How steadily the median error rises over uncertainty deciles."),
    "usability_w": ("Usability W", "How steadily the error's spread rises over those deciles."),
}

MEASURES: Mapping[str, Measure] = {
    measure.key: measure
    for measure in (
        *(
            Measure(group, name, label, unit, sentence.format(error))
            for group, (unit, error) in _ERRORS.items()
            for name, (label, sentence) in _SUMMARIES.items()
        ),
        *(Measure("uncertainty", name, label, "°", text) for name, (label, text) in _COSTS.items()),
        *(
            Measure("uncertainty", name, label, "", text, higher_is_better=True)
            for name, (label, text) in _CORRELATIONS.items()
        ),
    )
}
DEFAULT_UNCERTAINTY_MEASURE = "uncertainty.aurc"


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
