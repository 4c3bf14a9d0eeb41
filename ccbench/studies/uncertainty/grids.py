"""The layout that most of the paper's tables share: a row per estimator, a column per kind."""

from collections.abc import Mapping, Sequence

from ccbench.scoring.measures import MEASURES
from ccbench.studies.beside import Grid, beside, decimals_of, measure_columns
from ccbench.studies.outcome import Outcome, average
from ccbench.studies.report import Table
from ccbench.studies.uncertainty.published import (
    ESTIMATORS,
    KINDS,
    SUMMARIES,
    TABLE_2,
    TABLE_3,
    Results,
)
from ccbench.studies.workspace import OWN, Workspace
from ccbench.tables.export import Column

Outcomes = Mapping[str, Mapping[str, Outcome]]


def every_pair(workspace: Workspace) -> Outcomes:
    """The paper's estimators and the user's methods, with each kind that they can have."""
    return {name: trained.outcomes for name, trained in workspace.compared(ESTIMATORS).items()}


def estimator_table(workspace: Workspace) -> tuple[Results, str]:
    """The paper's Table 3 for SimpleCube++ and its Table 2 for any other data, with a note."""
    if _data_set(workspace) == "SimpleCube++":
        return TABLE_3, source(workspace, "Table 3", "SimpleCube++")
    return TABLE_2, source(workspace, "Table 2")


def source(workspace: Workspace, place: str, title: str = "Gehler-Shi") -> str:
    """A note on where the paper's figures stand, and on what they were measured."""
    note = f"Paper: {place} of Buzzelli and Bianco (2025), on {title} at full size"
    if _data_set(workspace) == title:
        return f"{note}."
    return f"{note}. Ours are from other images, so compare the patterns and not the figures."


def _data_set(workspace: Workspace) -> str | None:
    """Which of the paper's two data sets this is, or is a part of."""
    dataset = workspace.dataset
    name = dataset.publication.name if dataset.publication else dataset.name.lower()
    titles = {"gehler": "Gehler-Shi", "simplecube": "SimpleCube++"}
    return next((title for start, title in titles.items() if name.startswith(start)), None)


def accuracy_table(heading: str, ours: Outcomes, theirs: Results, note: str) -> Table:
    """The light is the same under every kind, so the first kind stands for all."""

    def grid(results: Results) -> Grid:
        return {name: next(iter(kinds.values())) for name, kinds in results.items()}

    grids = grid(_results(ours)), grid(theirs)
    columns = measure_columns(SUMMARIES)
    return beside("error", "Recovery error, in degrees", heading, columns, grids, [note])


def kind_table(
    key: str,
    heading: str,
    ours: Outcomes,
    theirs: Results,
    note: str,
    kinds: Sequence[str] = KINDS,
) -> Table:
    """One measure for each pair, and its average over the paper's methods down each column."""
    kinds = [*kinds, OWN] if any(OWN in pairs for pairs in ours.values()) else kinds

    def grid(results: Results) -> Grid:
        rows = {
            name: {kind: figures[key] for kind, figures in pairs.items()}
            for name, pairs in results.items()
        }
        means = {
            kind: average([rows[name][kind] for name in theirs if kind in rows[name]])
            for kind in kinds
        }
        return rows | {"average": means}

    measure = MEASURES[key]
    columns = {kind: Column(kind, decimals_of(key)) for kind in kinds}
    grids = grid(_results(ours)), grid(theirs)
    name = measure.name.replace("_", "-")
    return beside(name, measure.label, heading, columns, grids, [f"{measure.explanation} {note}"])


def _results(outcomes: Outcomes) -> Results:
    return {
        name: {kind: outcome.figures for kind, outcome in kinds.items()}
        for name, kinds in outcomes.items()
    }
