"""Table 2 and Fig. 3: the two PWCC models beside the U-Net and two global methods."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ccbench.color.angles import unit
from ccbench.color.arrays import Array
from ccbench.imaging.image import Image
from ccbench.imaging.preview import image_preview
from ccbench.methods.load import load_method
from ccbench.plots.gallery import gallery
from ccbench.studies.beside import DIFFERENCE, PAIRED, beside, measure_columns
from ccbench.studies.outcome import Outcome
from ccbench.studies.pixel_wise.runs import BASELINE, MEAN, MEASURES, order, rescored, source
from ccbench.studies.report import Finding, Picture, Table
from ccbench.studies.trained import Trained
from ccbench.studies.workspace import Workspace
from ccbench.tables.export import Cell, Column

_GLOBAL = ("gray-world", "white-point")
_NETWORKS = (BASELINE, "pwcc-v1", "pwcc-v2")
_TABLE_2 = {
    name: dict(zip(MEASURES, figures, strict=True))
    for name, figures in {
        "gray-world": (11.3, 8.8, 20.74, 4.93),
        "white-point": (12.8, 14.3, 23.49, 5.6),
        "lsmi-unet": (2.31, 1.91, 4.24, 1.01),
        "pwcc-v1": (2.08, 1.74, 3.8, 0.9),
        "pwcc-v2": (2.0, 1.7, 3.8, 0.86),
    }.items()
}
_SHOWN = {"easy": 0.1, "typical": 0.5, "hard": 0.9}
_SIDE = 320


def study(workspace: Workspace) -> Iterator[Finding]:
    trainings = workspace.together([order(workspace, name) for name in _NETWORKS])
    networks = dict(zip(_NETWORKS, trainings, strict=True))
    outcomes = {name: _global(name, networks[BASELINE]) for name in _GLOBAL}
    outcomes |= {name: each.outcomes[""] for name, each in networks.items()}
    ours = {name: outcome.figures for name, outcome in outcomes.items()}
    note = source(workspace.dataset.publication)
    columns = measure_columns(MEASURES)
    yield beside("error", "Recovery error (Table 2)", "Method", columns, (ours, _TABLE_2), [note])
    yield _gains(outcomes)
    title = "Three images, by the U-Net's error, from the first run (Fig. 3)"
    yield Picture("images", title, gallery(_pictures(workspace, networks)))


def _global(name: str, training: Trained) -> Outcome:
    return rescored(replace(training, runs=training.runs[:1]), lambda _: load_method(name))


def _gains(outcomes: Mapping[str, Outcome]) -> Table:
    baseline, rows = outcomes[BASELINE], []
    before = np.array([errors.recovery.mean() for errors in baseline.runs])
    for name in _NETWORKS[1:]:
        after = np.array([errors.recovery.mean() for errors in outcomes[name].runs])
        gain, by_run = 100 * (1 - after.mean() / before.mean()), 100 * (1 - after / before)
        published = 100 * (1 - _TABLE_2[name][MEAN] / _TABLE_2[BASELINE][MEAN])
        difference, low, high = outcomes[name].minus(baseline, MEAN)
        could_be = low is None or -100 * low / before.mean() >= published
        is_real = high is not None and high < 0
        verdict = "no" if not could_be else "yes" if is_real else "cannot tell"
        shares: list[Cell] = [float(each) for each in (gain, by_run.min(), by_run.max(), published)]
        rows.append([name, difference, low, high, *shares, verdict])
    labels = ("Gain %", "Worst run %", "Best run %", "Paper %")
    columns: list[Column | str] = [
        "Method",
        *DIFFERENCE,
        *(Column(each, 1) for each in labels),
        "Appears",
    ]
    meaning = "The paper's gain appears if the interval reaches it and excludes zero."
    return Table("gain", f"Mean error against {BASELINE}", columns, rows, [meaning, PAIRED])


def _pictures(
    workspace: Workspace, networks: Mapping[str, Trained]
) -> dict[str, list[tuple[Array, str]]]:
    truth = networks[BASELINE].truth
    assert truth.maps is not None
    ranked = np.argsort(networks[BASELINE].outcomes[""].runs[0].recovery)
    rows = {}
    for label, share in _SHOWN.items():
        row = ranked[int(share * len(ranked))]
        image = workspace.dataset.image(truth.ids[row], _SIDE)
        strip = [(image_preview(image), "input")]
        for name, training in networks.items():
            fold = next(fold for fold in training.runs[0] if row in fold.rows)
            (found,) = fold.estimator.estimate([image])
            error = training.outcomes[""].runs[0].recovery[row]
            strip.append((image_preview(image, found.light), f"{name}: {error:.2f}°"))
        known = Image.of(truth.maps(truth.ids[row])).reduced(_SIDE)
        light = np.where(known.mask[..., None], unit(known.pixels), truth.lights[row])
        rows[label] = [*strip, (image_preview(image, light), "truth")]
    return rows
