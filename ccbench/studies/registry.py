"""The studies by name. Listing them imports none of them."""

from dataclasses import dataclass

from ccbench.errors import UserError
from ccbench.tables.wording import quoted

ALL = "all"


@dataclass(frozen=True)
class Study:
    """One table or figure of a paper.

    Attributes:
        target: `module:function` under `ccbench.studies`, from a `Workspace` to its findings.
        pixelwise: whether it needs a light map for each image, and not one light.
        compares: whether it also shows the methods that the user adds.
    """

    target: str
    title: str
    pixelwise: bool = False
    compares: bool = False


def _uncertainty(module: str, title: str) -> Study:
    return Study(f"uncertainty.{module}:study", title)


def _comparing(module: str, title: str) -> Study:
    return Study(f"uncertainty.{module}:study", title, compares=True)


def _pixel_wise(module: str, title: str) -> Study:
    return Study(f"pixel_wise.{module}:study", title, pixelwise=True)


STUDIES = {
    "estimators": _comparing("estimators", "Estimator by uncertainty (Tables 2 and 3)"),
    "most-uncertain": _comparing("most_uncertain", "The most uncertain images (Fig. 2)"),
    "deciles": _comparing("deciles", "Error by decile of uncertainty (Fig. 3, A.2)"),
    "cascade-budget": _uncertainty("cascade_budget", "The cascade under a FLOP budget (Fig. 5)"),
    "cascade-accuracy": _uncertainty("cascade_accuracy", "The most accurate cascade (Table 5)"),
    "perturbations": _uncertainty("perturbations", "The landscape of perturbations (A.1)"),
    "percentiles": _uncertainty("percentiles", "The landscape of percentiles (A.1)"),
    "mc-passes": _uncertainty("mc_passes", "The number of MC-dropout passes (A.3)"),
    "usability": _comparing("usability", "The usability of each uncertainty (A.4)"),
    "confidence-maps": _uncertainty("confidence_maps", "Confidence and weight maps (A.5)"),
    "ablation": _uncertainty("ablation", "The terms of the single-shot loss (Table 4)"),
    "loss-weights": _uncertainty("loss_weights", "The choice of loss weights (Fig. 4)"),
    "pixel-wise": _pixel_wise("comparison", "PWCC beside the U-Net (Table 2, Fig. 3)"),
    "label-smoothing": _pixel_wise("label_smoothing", "Raw and smoothed mixture weights (Fig. 2)"),
    "techniques": _pixel_wise("techniques", "What each of PWCC's three techniques adds"),
}


def check_name(name: str) -> None:
    if name != ALL and name not in STUDIES:
        raise UserError(f"There is no study {quoted(name)}. Use {ALL}, {', '.join(STUDIES)}.")


def chosen(name: str, pixelwise: bool) -> list[str]:
    """The studies that a name stands for, on a data set with or without light maps."""
    check_name(name)
    fitting = [each for each, study in STUDIES.items() if study.pixelwise == pixelwise]
    names = fitting if name == ALL else [name] if name in fitting else []
    if not names:
        has = "a light map" if pixelwise else "one light"
        raise UserError(
            f"This data set has {has} for each image, which does not suit the study {name}. "
            "Use another data set; `ccbench study --help` lists the studies."
        )
    return names


def check_compares(names: list[str]) -> None:
    """Refuse methods of the user's that none of these studies would show."""
    if not any(STUDIES[name].compares for name in names):
        able = ", ".join(name for name, study in STUDIES.items() if study.compares)
        raise UserError(f"--method adds a method only to the studies {able}. Leave it out here.")
