"""Running studies by name, and saying under which conditions their figures were measured."""

import logging
import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ccbench.data.sources import open_source
from ccbench.errors import UserError
from ccbench.methods.device import device_memory
from ccbench.methods.load import MethodSource
from ccbench.methods.naming import short_name
from ccbench.pipeline.cluster import connected
from ccbench.studies.registry import STUDIES, check_compares, check_name, chosen
from ccbench.studies.report import Report, Table, write_report
from ccbench.studies.workspace import Workspace
from ccbench.training.options import Options

logger = logging.getLogger(__name__)


def run_studies(
    name: str,
    folder: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    methods: Sequence[MethodSource] = (),
    scheduler: str | None = None,
    **options: Any,
) -> Iterator[Report]:
    """Write each study that `name` stands for to the folder `output`, and yield its report.

    `options` are the fields of `Options`. Each estimator gets those that it has a use for.
    `methods` are set beside the paper's estimators, and can be any that `evaluate` takes.
    With the address of a Dask `scheduler`, its workers do the training.
    """
    check_name(name)
    settings, out = Options(**options), Path(output).expanduser()
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Name a folder for the results.")
    dataset = open_source(os.fspath(folder))
    names = chosen(name, pixelwise=dataset.truth is not None and bool(dataset.truth.maps))
    if methods:
        check_compares(names)
    with connected(scheduler) as cluster, device_memory():
        workspace = Workspace(dataset, out, settings, cluster, methods)
        for each in names:
            study = STUDIES[each]
            logger.info("%s: %s", each, study.title)
            workspace.cards.clear()
            findings = list(resolve_name(f"ccbench.studies.{study.target}")(workspace))
            words = [each, Path(folder).resolve().name, "-o", out.resolve().name, *settings.words()]
            for method in methods if study.compares else ():
                words += ["--method", short_name(method)]
            setting = _setting(workspace, shlex.join(["ccbench", "study", *words]))
            report = Report(out / f"{each}.md", study.title, setting, findings)
            write_report(report)
            yield report


def _setting(workspace: Workspace, command: str) -> Table:
    dataset, cards = workspace.dataset, list(workspace.cards.values())
    height, width = dataset.image(dataset.ids[0]).mask.shape
    facts = {
        "Data set": f"{dataset.name}: {len(dataset):,} images, the first of {width} x {height}",
        "Protocol": ", ".join(dict.fromkeys(card.protocol for card in cards)),
        "Trained on": ", ".join(sorted({name for card in cards for name in card.training_sets})),
        "Schedule": "the paper's" if workspace.options.paper else "shorter than the paper's",
        "Runs averaged": str(len(workspace.options.seeds)),
        "Command": command,
    }
    warning = "A model to start from had trained on scored images, so these figures flatter it."
    notes = [warning] * any(card.trained_on_scored_images for card in cards)
    return Table("setting", "Setting", ["Setting", "Value"], list(facts.items()), notes)
