"""Appendix A.4, Table A.6: whether the errors and their spread rise with the uncertainty."""

from collections.abc import Iterator

from ccbench.studies.report import Finding
from ccbench.studies.uncertainty import grids
from ccbench.studies.uncertainty.published import TABLE_A6, USABILITY
from ccbench.studies.workspace import Workspace


def study(workspace: Workspace) -> Iterator[Finding]:
    ours, note = grids.every_pair(workspace), grids.source(workspace, "Table A.6")
    for key in USABILITY:
        yield grids.kind_table(key, "Estimator", ours, TABLE_A6, note)
