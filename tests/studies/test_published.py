"""The paper's prose gives averages of its tables, which check our copy of them."""

import numpy as np
import pytest

from ccbench.methods.registry import supported_kinds
from ccbench.studies.uncertainty.published import TABLE_2, TABLE_3, TABLE_4, TABLE_A6


@pytest.mark.parametrize(
    ("key", "stated"),
    [
        ("uncertainty.pcc", (0.3293, 0.3081, 0.4501, 0.4626)),
        ("uncertainty.srcc", (0.3748, 0.3708, 0.5224, 0.5359)),
    ],
)
def test_the_ablation_has_the_averages_that_the_paper_states(key, stated):
    means = [np.mean([cell[key] for cell in row.values()]) for row in TABLE_4.values()]
    assert means == pytest.approx(stated, abs=1e-4)


@pytest.mark.parametrize("table", [TABLE_2, TABLE_3, TABLE_A6])
def test_the_paper_fills_the_cells_that_ccbench_supports(table):
    assert {name: set(kinds) for name, kinds in table.items()} == {
        name: set(supported_kinds(name)) for name in table
    }
