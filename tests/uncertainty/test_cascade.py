import pickle

import pytest

from ccbench.data.dataset import open_dataset
from ccbench.imaging.image import Image
from ccbench.methods.load import load_method
from ccbench.uncertainty.cascade import ACCURACY, BUDGET, Cascade, Stage


@pytest.mark.parametrize(
    ("rule", "expected"), [(BUDGET, [1, 2, 4, 4]), (ACCURACY, [1, 2, 3, 4])], ids=str
)
def test_the_second_runs_only_where_the_first_is_unsure(rule, expected):
    consulted = []

    def second(pixels):
        consulted.append(pixels.max())
        return [1, 2, 3], 4

    first = Stage(load_method(lambda pixels: ([3, 2, 1], pixels.max())), 10)
    cascade = Cascade(first, Stage(load_method(second), 500), rule, threshold=2)
    estimates = cascade.estimate([Image.of([[[doubt] * 3]]) for doubt in (1, 2, 3, 5)])
    assert consulted == [3, 5]
    assert [each.uncertainty for each in estimates] == expected
    assert [each.light.argmax() for each in estimates] == [2 * (u == 4) for u in expected]
    assert [each.flops for each in estimates] == [10, 10, 510, 510]


def test_the_shipped_budget_cascade_answers_as_one_of_its_stages(real_data):
    dataset = open_dataset(real_data / "nus-8")
    images = [dataset.image(id_) for id_ in dataset.ids[::25]]
    names = "cascade-budget", "conv-mean-ss", "fc4-ss"
    answers = list(zip(*(load_method(name).estimate(images) for name in names), strict=True))
    cheap, dear = sorted({cascade.flops for cascade, *_ in answers})
    for cascade, *stages in answers:
        assert cascade.light == pytest.approx(stages[cascade.flops == dear].light, abs=1e-5)
        assert len(pickle.dumps(cascade)) < 1000, "a worker's answer must not carry its networks"
    assert dear > 10 * cheap
    assert 0.05 < sum(cascade.flops == dear for cascade, *_ in answers) / len(images) < 0.5
