"""The manual says that a new estimator is one file and one line. This file stands for that one."""

import sys

import numpy as np
import pytest
from torch import nn

from ccbench import train
from ccbench.data.dataset import open_dataset
from ccbench.estimators.featured import Linear
from ccbench.estimators.gray_edge import GrayEdge
from ccbench.estimators.network import LightNetwork, NetworkEstimator, Output
from ccbench.methods import registry
from ccbench.methods.load import load_method

MINE = GrayEdge(order=0, norm=2, sigma=0)


class Mapped(Linear):
    feature_count = 3
    describe = staticmethod(MINE.light)

    @classmethod
    def fit_features(cls, features, lights):
        return cls(np.linalg.pinv(features) @ lights)


class Layer(LightNetwork):
    def __init__(self, size):
        super().__init__(size)
        self.mix = nn.Conv2d(3, 4, 1)

    def forward(self, planes):
        local = self.mix(planes).float()
        return Output(local[:, :3].exp().mean((2, 3)), local[:, 3].mean((1, 2)), local[:, 3])


class Layered(NetworkEstimator):
    architecture = Layer


@pytest.mark.parametrize(
    "entry",
    [
        registry.Entry("estimators.mine:MINE", "Its idea"),
        registry._on_features("mine:Mapped", "Its idea"),
        registry._network("mine:Layered", "Its idea"),
    ],
    ids=lambda entry: entry.target,
)
def test_it_trains_and_runs_with_each_of_its_kinds(entry, scenes, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ccbench.estimators.mine", sys.modules[__name__])
    monkeypatch.setitem(registry.ESTIMATORS, "mine", entry)
    train("mine", scenes, tmp_path / "model", **({"steps": 2} if entry.network else {}))
    image = open_dataset(scenes).image("scenes0")
    for kind in entry.kinds:
        (estimate,) = load_method(tmp_path / "model", uncertainty=kind).estimate([image])
        assert estimate.light.min() > 0 and estimate.radius90 > estimate.uncertainty > 0
