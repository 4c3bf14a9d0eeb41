"""What each of the three techniques does alone, and all together. The paper has no such table."""

from collections.abc import Iterator
from dataclasses import replace

from ccbench.studies.beside import DIFFERENCE, PAIRED, measure_columns
from ccbench.studies.outcome import Outcome
from ccbench.studies.pixel_wise.runs import BASELINE, MEAN, MEASURES, order, rescored, source
from ccbench.studies.report import Finding, Table
from ccbench.studies.trained import Trained
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Column
from ccbench.training.mixed.pwcc import PUBLISHED


def study(workspace: Workspace) -> Iterator[Finding]:
    settings = PUBLISHED["pwcc-v2"]
    plain, smooth, noisy, full = workspace.together(
        [
            order(workspace, BASELINE),
            order(workspace, BASELINE, tv_weight=settings.tv_weight),
            order(workspace, BASELINE, label_noise=settings.label_noise),
            order(workspace, "pwcc-v2"),
        ]
    )
    outcomes = {
        f"none ({BASELINE})": plain.outcomes[""],
        "total variation": smooth.outcomes[""],
        "label smoothing": noisy.outcomes[""],
        "filter on the light map": _filtered(plain, "light"),
        "filter on the balanced image": _filtered(plain, "image"),
        "total variation and label smoothing": _filtered(full, "none"),
        "all three (pwcc-v2)": full.outcomes[""],
    }
    rows = [
        [name, *(each.figures[key] for key in MEASURES), *each.minus(plain.outcomes[""], MEAN)]
        for name, each in outcomes.items()
    ]
    columns: list[Column | str] = ["Techniques", *measure_columns(MEASURES).values(), *DIFFERENCE]
    notes = ["Differences are in the mean, from the first row.", PAIRED]
    notes.append(source(workspace.dataset.publication))
    yield Table("error", "Recovery error, at the settings of pwcc-v2", columns, rows, notes)


def _filtered(training: Trained, quantity: str) -> Outcome:
    return rescored(training, lambda fold: replace(fold.estimator, filtered=quantity))
