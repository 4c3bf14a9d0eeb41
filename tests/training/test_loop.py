from dataclasses import replace

import pytest
import torch
from torch import nn

from ccbench.errors import UserError
from ccbench.training import loop
from ccbench.training.loop import Plan, Run, fit

PLAN = Plan("toy", steps=30, learning_rate=0.05, weight_decay=0.01, clip=1.0, select_every=7)


class Stopped(Exception):
    pass


def network():
    torch.manual_seed(1)
    layers = nn.Conv2d(3, 4, 2), nn.BatchNorm2d(4), nn.Dropout(0.2), nn.Flatten(), nn.Linear(4, 1)
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


def make_batch(generator):
    inputs = torch.randn(16, 3, 2, 2, generator=generator)
    return inputs, inputs.mean((1, 2, 3))[:, None]


def loss(module, batch):
    return (module(batch[0]) - batch[1]).square().mean()


def score(module):
    return float(loss(module, make_batch(torch.Generator().manual_seed(5))))


def same(first, second):
    pairs = zip(first.state_dict().values(), second.state_dict().values(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


def counting(calls, stop_at=None):
    def counted(module, batch):
        if len(calls) == stop_at:
            raise Stopped
        calls.append(1)
        return loss(module, batch)

    return counted


def test_the_seed_decides_the_result():
    first, again, other = (fit(network(), make_batch, loss, PLAN, Run(s)) for s in (3, 3, 4))
    assert same(first, again)
    assert not same(first, other)
    with torch.no_grad():
        assert score(first) < 0.3 * score(network().eval())


def test_the_callers_random_numbers_are_left_alone():
    module = network()
    before = torch.get_rng_state()
    fit(module, make_batch, loss, PLAN, Run())
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("select", [None, score])
def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch, select):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    plan, run, calls = PLAN, Run(checkpoints=tmp_path), []
    with pytest.raises(Stopped):
        fit(network(), make_batch, counting([], stop_at=17), plan, run, select)
    resumed = fit(network(), make_batch, counting(calls), plan, run, select)
    assert len(calls) == 13
    assert same(resumed, fit(network(), make_batch, loss, plan, Run(), select))


@pytest.mark.parametrize("change", ["seed", "rate", "damage"])
def test_a_checkpoint_of_another_run_is_not_resumed(tmp_path, change):
    run, calls = Run(checkpoints=tmp_path), []
    fit(network(), make_batch, loss, PLAN, run)
    if change == "damage":
        (tmp_path / "toy.safetensors").write_bytes(b"half a file")
    plan = replace(PLAN, learning_rate=0.01) if change == "rate" else PLAN
    fit(network(), make_batch, counting(calls), plan, replace(run, seed=int(change == "seed")))
    assert len(calls) == PLAN.steps


def test_selection_returns_the_weights_that_scored_lowest():
    seen = []

    def second_is_best(module):
        seen.append(module[0].weight.clone())
        return abs(len(seen) - 2)

    assert torch.equal(
        fit(network(), make_batch, loss, PLAN, Run(), second_is_best)[0].weight, seen[1]
    )
    assert len(seen) == 5


def test_divergence_is_reported_at_the_next_checkpoint(monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    counted = counting(calls := [])
    with pytest.raises(UserError, match="diverged"):
        fit(network(), make_batch, lambda *given: counted(*given) * torch.nan, PLAN, Run())
    assert len(calls) == 1
