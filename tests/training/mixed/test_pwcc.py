"""The U-Net, its three techniques, and its way through `train` and `evaluate`."""

import json
from functools import partial

import cv2
import numpy as np
import pytest
import torch

import ccbench
from ccbench.color.angles import angle
from ccbench.estimators.pixel_wise.pwcc import bilateral
from ccbench.estimators.pixel_wise.unet import PAPER_SHAPE, UNet
from ccbench.training.loop import Plan, Run, fit
from ccbench.training.mixed.pwcc import (
    late_decay,
    plan_of,
    pwcc_loss,
    smoothed_alpha,
    total_variation,
)
from ccbench.training.options import Options
from tests.training.mixed.rooms import room

TINY = ("--width", 4, "--depth", 2, "--size", 16)


def test_the_papers_network_has_its_size_and_takes_a_step():
    network = UNet(PAPER_SHAPE)
    assert round(sum(each.numel() for each in network.parameters()) / 1e6, 1) == 55.8
    # The narrowest image that leaves the deepest level two values to normalise.
    planes = torch.rand(1, 3, 128, 256, generator=torch.Generator().manual_seed(0))
    batch = planes, torch.zeros(1, 2, 128, 256), torch.ones(1, 1, 128, 256)
    watched = [network.down[0][0][0].weight, network.down[-1][0][0].weight, network.last.weight]
    before = [each.clone() for each in watched]
    fit(network, lambda _: batch, partial(pwcc_loss, 2e-3), Plan("step", 1, 1e-4), Run())
    assert not any(map(torch.equal, before, watched))


def test_the_papers_schedule():
    plan = plan_of("pwcc-v2", Options(paper=True), 1770, 32, adapting=False)
    assert (plan.steps, plan.learning_rate, plan.betas) == (2000 * 56, 1e-4, (0.5, 0.999))
    assert [late_decay(0.6), late_decay(1)] == pytest.approx([1, 0.37], abs=0.005)


def test_total_variation_counts_each_step_once_per_pixel():
    maps = torch.zeros(1, 2, 4, 5)
    maps[0, 0, :, 2:], maps[0, 1, 3:] = 1, -2
    assert total_variation(maps).item() == pytest.approx((4 * 1 + 5 * 2) / 20)


def test_label_noise_is_a_tenth_of_each_weight_and_stays_in_range():
    alpha = torch.tensor([0.0, 0.2, 0.5, 1.0]).expand(20_000, 4)
    smoothed = smoothed_alpha(torch.Generator().manual_seed(0), alpha, 0.1)
    assert smoothed.std(0)[:3].tolist() == pytest.approx([0, 0.02, 0.05], abs=1e-3)
    assert smoothed.max() == 1


def test_the_filter_is_opencvs_on_ten_bit_counts_and_keeps_an_edge():
    values = np.random.default_rng(0).normal(0.3, 0.01, (256, 256, 3)).astype(np.float32)
    values[:, 128:] += 0.4
    published = cv2.bilateralFilter(1023 * values[..., 0], 9, 75, 75) / 1023
    assert bilateral(values)[..., 0] == pytest.approx(published, abs=1e-4)
    assert bilateral(values)[:, 127:129].mean((0, 2)) == pytest.approx([0.3, 0.7], abs=0.005)


def test_a_tiny_network_learns_where_the_lamp_is(cli, rooms, tmp_path):
    model = tmp_path / "tiny.safetensors"
    run = cli("train", "pwcc-v2", rooms, "-o", model, *TINY, "--steps", 150, "--json")
    assert json.loads(run.out)["held_out"]["mean"] < 3.5
    pixels, light = room(101, height=16, width=16)
    assert angle(ccbench.estimate(pixels, model).light, light).mean() < 3.5
    assert angle(light.mean(axis=(0, 1)), light).mean() > 7


def test_each_technique_changes_the_model(rooms, tmp_path):
    def light(**options):
        model = tmp_path / "model.safetensors"
        ccbench.train("lsmi-unet", rooms, model, width=4, depth=2, size=16, steps=4, **options)
        return ccbench.estimate(room(0)[0], model).light

    plain = light()
    assert np.array_equal(plain, light())
    for option in (
        {"tv_weight": 1},
        {"label_noise": 0.5},
        {"filtered": "light"},
        {"filtered": "image"},
    ):
        assert angle(plain, light(**option)).max() > 1e-3


def test_evaluate_adapts_the_shipped_model_and_writes_maps(cli, rooms, tmp_path):
    (result,) = json.loads(
        cli("evaluate", "pwcc-v1", rooms, "-o", tmp_path, "--steps", 2, "--json").out
    )
    assert (result["protocol"], result["trained_on_scored_images"]) == ("folds", False)
    assert ccbench.score(rooms, tmp_path / "pwcc-v1.npz")["recovery"] == result["recovery"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--depth", 6, "--size", 48], "multiple of 32"),
        (["--filtered", "map"], "light, image, none"),
        (["--from", "pwcc-v2", "--width", 4], "keeps its width"),
        (["--from", "chroma-density"], "cannot start from"),
    ],
)
def test_settings_that_cannot_work_are_refused(cli, rooms, tmp_path, options, cause):
    run = cli("train", "pwcc-v2", rooms, "-o", tmp_path / "model.safetensors", *options)
    assert (run.code, cause in run.err) == (2, True)
