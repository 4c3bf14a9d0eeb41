"""Figures as papers print them, each with its protocol and its source. They are never ranked."""

from dataclasses import dataclass

from ccbench.errors import UserError
from ccbench.scoring.measures import MEASURES, Figures, measure_named
from ccbench.tables.header import Layout
from ccbench.tables.reader import read_table
from ccbench.tables.source import Source
from ccbench.tables.table import Table
from ccbench.tables.wording import quoted


@dataclass(frozen=True)
class Cited:
    """`source` is the paper whose table was read, which may be quoting another."""

    benchmark: str
    method: str
    protocol: str
    source: str
    figures: Figures


_GCC = (
    "Chang et al., GCC: Generative Color Constancy via Diffusing a Color Checker, CVPR 2025, "
    "arXiv 2502.17435"
)
_CCMNET = (
    "Kim et al., CCMNet: Leveraging Calibrated Color Correction Matrices for Cross-Camera Color "
    "Constancy, ICCV 2025, arXiv 2504.07959"
)
_UNCERTAINTY = (
    "Buzzelli and Bianco, Uncertainty estimation in color constancy, Pattern Recognition, "
    "doi 10.1016/j.patcog.2024.111175"
)
_TAILS = ("mean", "median", "trimean", "best25", "worst25")
_QUANTILES = ("mean", "median", "trimean", "q95", "q99")

# From a source, a protocol and the summaries that it gives, to each method's recovery errors.
_TABLES = {
    (_GCC, "3 folds", _TAILS): {
        ("C4", "gehler-shi"): (1.35, 0.88, 0.99, 0.28, 3.21),
        ("C4", "nus-8"): (1.96, 1.42, 1.53, 0.48, 4.40),
        ("CLCC", "gehler-shi"): (1.44, 0.92, 1.04, 0.27, 3.48),
        ("CLCC", "nus-8"): (1.84, 1.31, 1.42, 0.41, 4.20),
        ("FFCC", "gehler-shi"): (1.61, 0.86, 1.02, 0.23, 4.27),
        ("FFCC", "nus-8"): (1.99, 1.31, 1.43, 0.35, 4.75),
        ("FC4", "gehler-shi"): (1.65, 1.18, 1.27, 0.38, 3.78),
        ("GCC", "gehler-shi"): (1.91, 1.80, 1.84, 0.60, 3.46),
        ("GCC", "nus-8"): (2.10, 1.52, 1.69, 0.56, 4.38),
    },
    (_UNCERTAINTY, "3 folds, chosen on training data", _QUANTILES): {
        ("FC4", "gehler-shi"): (2.14, 1.44, 1.57, 6.50, 12.75),
        ("Cheng et al.", "gehler-shi"): (2.49, 1.53, 1.75, 8.34, 13.19),
        ("Convolutional Mean", "gehler-shi"): (2.50, 1.73, 1.90, 7.93, 12.42),
        ("Corrected Moments", "gehler-shi"): (2.84, 2.00, 2.23, 7.56, 12.38),
    },
    (_UNCERTAINTY, "train and test split", _QUANTILES): {
        ("FC4", "simplecube"): (1.11, 0.58, 0.66, 3.82, 9.59),
        ("Cheng et al.", "simplecube"): (1.39, 0.63, 0.72, 5.44, 12.61),
        ("Convolutional Mean", "simplecube"): (1.53, 0.76, 0.91, 5.67, 11.47),
        ("Corrected Moments", "simplecube"): (2.00, 1.32, 1.47, 6.39, 9.20),
    },
    (_CCMNET, "data set left out, with its matrices", _TAILS): {
        ("CCMNet", "gehler-shi"): (2.23, 1.53, 1.62, 0.36, 5.46),
        ("CCMNet", "cube-plus"): (1.68, 1.16, 1.26, 0.38, 3.89),
        ("CCMNet", "nus-8"): (2.32, 1.71, 1.83, 0.53, 5.18),
    },
    (_CCMNET, "data set left out, from 7 images", _TAILS): {
        ("C5", "gehler-shi"): (2.36, 1.61, 1.74, 0.44, 5.60),
        ("C5", "cube-plus"): (1.87, 1.27, 1.40, 0.41, 4.36),
        ("C5", "nus-8"): (2.68, 2.00, 2.14, 0.66, 5.90),
    },
    (_GCC, "no training", _TAILS): {
        ("Grayness Index", "gehler-shi"): (3.07, 1.87, 2.16, 0.43, 7.62),
        ("Grayness Index", "nus-8"): (2.91, 1.97, 2.13, 0.56, 6.67),
    },
    (_GCC, "trained on the other of Gehler-Shi and NUS-8", _TAILS): {
        ("GCC", "gehler-shi"): (2.35, 2.02, 2.06, 0.78, 4.57),
        ("GCC", "nus-8"): (2.38, 2.01, 2.10, 0.80, 4.58),
    },
}
PUBLISHED = tuple(
    Cited(
        benchmark,
        method,
        protocol,
        source,
        {f"recovery.{name}": value for name, value in zip(names, values, strict=True)},
    )
    for (source, protocol, names), rows in _TABLES.items()
    for (method, benchmark), values in rows.items()
)

_TEXTS = ("benchmark", "method", "protocol", "source")
_LAYOUT = Layout(
    keys=("method",),
    numbers={
        key: (measure.name,) if measure_named(measure.name) is measure else ()
        for key, measure in MEASURES.items()
    },
    example="benchmark,method,protocol,source,mean,median",
)


def read_cited(source: Source) -> list[Cited]:
    """A user's own table of `benchmark,method,protocol,source` and a column for each measure."""
    table = read_table(source, _LAYOUT)
    table.require(_TEXTS)
    texts = [table.text(column) for column in _TEXTS]
    for column, cells in zip(_TEXTS, texts, strict=True):
        table.refuse(cells == "", column, "the cell is blank", f"State each figure's {column}.")
    if unknown := [name for name in table.columns if name not in (*_TEXTS, *MEASURES)]:
        raise UserError(
            f"{table.name}: the column {quoted(unknown[0])} is not a measure. Name it like "
            "median, aurc or reproduction.worst25, or delete it."
        )
    columns = {key: _figures(table, key) for key in MEASURES if key in table.columns}
    return [
        Cited(benchmark, method, protocol, paper, {key: at.get(row) for key, at in columns.items()})
        for row, (benchmark, method, protocol, paper) in enumerate(zip(*texts, strict=True))
    ]


def _figures(table: Table, key: str) -> dict[int, float]:
    """By row. A paper leaves a figure out with a blank or a dash."""
    rows = [row for row, cell in enumerate(table.text(key)) if cell.strip("-–—")]
    return dict(zip(rows, table.take(rows).numbers([key])[:, 0].tolist(), strict=True))
