"""Table 4: FC4 with each uncertainty term of the single-shot loss, with both and with neither."""

from collections.abc import Iterator

from ccbench.studies.beside import contrast, contrast_table
from ccbench.studies.report import Finding
from ccbench.studies.uncertainty import grids
from ccbench.studies.uncertainty.published import CORRELATIONS, TABLE_4
from ccbench.studies.workspace import Workspace

_LOSS = "Loss terms"


def study(workspace: Workspace) -> Iterator[Finding]:
    orders = (
        workspace.order("fc4"),
        workspace.order("fc4-ss", correlation_weight=0.0),
        workspace.order("fc4-ss", l1_weight=0.0),
        workspace.order("fc4-ss"),
    )
    trainings = workspace.together(orders)
    ours = {terms: each.outcomes for terms, each in zip(TABLE_4, trainings, strict=True)}
    note = grids.source(workspace, "Table 4")
    yield grids.accuracy_table(_LOSS, ours, TABLE_4, note)
    for key in CORRELATIONS:
        yield grids.kind_table(key, _LOSS, ours, TABLE_4, note)

    _, l1_alone, correlation_alone, both = TABLE_4
    rows = [
        [
            term,
            *contrast(
                (ours[both]["single-shot"], ours[without]["single-shot"]),
                (TABLE_4[both]["single-shot"], TABLE_4[without]["single-shot"]),
                key,
            ),
        ]
        for term, without in (("correlation", l1_alone), ("L1", correlation_alone))
        for key in ("recovery.mean", *CORRELATIONS)
    ]
    yield contrast_table("terms", "What each term adds to the other two", "Term", rows)
