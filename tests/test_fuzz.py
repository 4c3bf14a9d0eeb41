"""The quick, seeded form of `python -m benchmarks.fuzz`."""

from contextlib import closing
from itertools import islice

import pytest

from benchmarks.fuzz.runner import READ, REFUSED, fuzz

INPUTS = {"predictions": 300, "archives": 300, "datasets": 200, "models": 60}


@pytest.mark.parametrize("target", INPUTS)
def test_each_damaged_input_gets_a_result_or_a_refusal(target, tmp_path):
    with closing(fuzz(target, tmp_path / "input", seed=0, megabytes=3000, patience=120)) as endless:
        outcomes = list(islice(endless, INPUTS[target]))
    assert [outcome for outcome in outcomes if outcome.is_fault] == []
    assert {outcome.verdict for outcome in outcomes if not outcome.sound} >= {READ, REFUSED}
