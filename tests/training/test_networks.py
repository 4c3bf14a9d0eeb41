import os

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch.utils.flop_counter import FlopCounterMode

from ccbench import UserError, train
from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset
from ccbench.estimators.conv_mean import ConvMean, ConvMeanNetwork
from ccbench.estimators.fc4 import FC4, FC4Network
from ccbench.methods.load import load_method
from ccbench.methods.model_file import read_model
from ccbench.training import networks

# Each Fire block of torchvision's squeezenet1_1, by index: inputs, squeezed, expanded.
FIRES = {3: (64, 16, 64), 4: (128, 16, 64), 6: (128, 32, 128), 7: (256, 32, 128)}
FIRES |= {9: (256, 48, 192), 10: (384, 48, 192), 11: (384, 64, 256), 12: (512, 64, 256)}


def squeezenet_state():
    shapes = {"features.0": (64, 3, 3, 3), "classifier.1": (1000, 512, 1, 1)}
    for index, (inputs, squeezed, expanded) in FIRES.items():
        shapes[f"features.{index}.squeeze"] = (squeezed, inputs, 1, 1)
        shapes[f"features.{index}.expand1x1"] = (expanded, squeezed, 1, 1)
        shapes[f"features.{index}.expand3x3"] = (expanded, squeezed, 3, 3)
    state = {f"{name}.weight": torch.randn(shape) / 20 for name, shape in shapes.items()}
    return state | {f"{name}.bias": torch.zeros(shape[0]) for name, shape in shapes.items()}


def light_parameters(network):
    return sum(each.numel() for name, each in network.named_parameters() if "score" not in name)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("conv-mean", {"steps": 60, "size": 48, "batch_size": 8}),
        ("conv-mean-ss", {"steps": 60, "size": 48, "batch_size": 8}),
        ("fc4", {"steps": 50, "size": 48, "batch_size": 6}),
        ("fc4-ss", {"steps": 50, "size": 48, "batch_size": 6, "correlation_weight": 0.5}),
        ("corrected-moments-ss", {"steps": 20}),
    ],
)
def test_each_learns_on_a_small_set(scenes, make_dataset, tmp_path, method, options):
    train(method, scenes, tmp_path / "model", uncertainty=[], **options)
    new = open_dataset(make_dataset("new", seed=9, count=24))
    estimates = load_method(tmp_path / "model").estimate([new.image(id_) for id_ in new.ids])
    error = angle([each.light for each in estimates], new.truth.lights).mean()
    constant = angle(np.median(new.truth.lights, axis=0), new.truth.lights).mean()
    assert error < 0.5 * constant
    assert (estimates[0].uncertainty is not None) == method.endswith("-ss")


def test_quasi_unsupervised_learns_which_pixels_are_grey(tmp_path, make_dataset):
    """In these photos only the bright half is grey, which a colour-blind network can see."""
    import cv2

    rng = np.random.default_rng(0)
    (tmp_path / "album").mkdir()
    for number in range(9):
        photo = np.full((64, 64, 3), 200.0) + rng.normal(0, 5, (64, 64, 1))
        photo[:, :32] *= rng.permutation([0.2, 0.5, 1.0])
        cv2.imwrite(str(tmp_path / "album" / f"{number}.png"), photo.astype(np.uint8))
    folders = [tmp_path / "album", make_dataset("labelled", count=12)]
    options = {"steps": 40, "size": 48, "batch_size": 4, "learning_rate": 0.01}
    (model,) = train(
        "quasi-unsupervised+epistemic", folders, tmp_path / "model", **options
    ).values()
    assert [each.name for each in model.training] == ["labelled", "album"]

    from ccbench.imaging.image import Image

    light = np.array([0.5, 1.0, 0.7])
    image = Image.of((photo / 255) ** 2.2 * light)
    (estimate,) = load_method(tmp_path / "model").estimate([image])
    assert angle(estimate.light, light) < 0.3 * angle(image.pixels.mean((0, 1)), light)


def test_the_networks_have_the_published_sizes():
    assert light_parameters(ConvMeanNetwork(200)) == 1137
    assert light_parameters(FC4Network(512)) == pytest.approx(1.71e6, rel=0.005)


def test_flops_are_those_that_pytorch_counts():
    for estimator in FC4(FC4Network(80), np.ones(3)), ConvMean(ConvMeanNetwork(50), np.ones(3)):
        size = estimator.framing.size
        with FlopCounterMode(display=False) as counter:
            estimator.network(torch.ones(1, 3, size, size))
        assert estimator.flops() == counter.get_total_flops()


def test_fc4s_small_head_equals_the_published_one_on_thumbnails():
    full, small = FC4Network(512).eval(), FC4Network(64).eval()
    weights = full.state_dict()
    small.load_state_dict(weights | {"head.weight": weights["head.weight"][..., 1:5, 1:5]})
    planes = torch.rand(2, 3, 64, 64)
    torch.testing.assert_close(small.trunk(planes), full.trunk(planes), atol=1e-5, rtol=1e-4)


def test_dropout_samples_spread_round_the_estimate_whatever_the_batch(scenes):
    network = FC4Network(64)
    network.initialise()
    dataset, estimator = open_dataset(scenes), FC4(network, np.ones(3))
    images = [dataset.image(id_) for id_ in dataset.ids[:3]]
    estimate, lights = estimator.sample(images, 400)[2]
    np.testing.assert_allclose(lights, estimator.sample(images[2:], 400)[0][1], atol=1e-5)
    np.testing.assert_allclose(estimate.light, estimator.estimate(images)[2].light, atol=1e-6)
    assert angle(lights.mean(0), estimate.light) < 0.3 * angle(lights, estimate.light).mean()


@pytest.mark.parametrize("suffix", [".pth", ".safetensors"])
def test_fc4_starts_from_an_imagenet_state_dict(scenes, tmp_path, suffix):
    state, file = squeezenet_state(), tmp_path / f"squeezenet{suffix}"
    torch.save(state, file) if suffix == ".pth" else save_file(state, file)
    options = {"steps": 1, "learning_rate": 1e-9, "holdout": 0, "batch_size": 2}
    train("fc4", scenes, tmp_path / "model", imagenet=file, **options)
    arrays = read_model(tmp_path / "model").state.arrays
    for name in ("features.0.weight", "features.11.expand3x3.weight"):
        np.testing.assert_allclose(arrays[name], state[name], atol=2e-4)
    np.testing.assert_allclose(arrays["centre"], [0.485, 0.456, 0.406], atol=1e-3)


def test_a_state_dict_is_refused_if_it_holds_code_or_another_network(scenes, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save(squeezenet_state() | {"extra": MakesAFolder()}, tmp_path / "code.pth")
    torch.save({"features.0.weight": torch.zeros(96, 3, 7, 7)}, tmp_path / "version-1-0.pth")
    for name, cause in (("code", "tensors alone"), ("version-1-0", "features.0.weight of shape")):
        with pytest.raises(UserError, match=cause):
            train("fc4", scenes, tmp_path / "model", imagenet=tmp_path / f"{name}.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("method", "size", "rate"), [("fc4-ss", 512, 3e-4), ("conv-mean-ss", 200, 5e-3)]
)
def test_paper_selects_the_published_schedule(
    make_dataset, tmp_path, monkeypatch, method, size, rate
):
    calls = []

    def record(module, make_batch, loss, plan, run, select):
        trained = {name.split(".")[0] for name, p in module.named_parameters() if p.requires_grad}
        calls.append((plan, run.seed, module.size, trained, select))

    monkeypatch.setattr(networks, "fit", record)
    train(method, make_dataset("few", count=4), tmp_path / "m.safetensors", paper=True, holdout=0)
    (main, _, side, _, select), (last, _, _, layers, _) = calls[:2]
    assert (side, main.learning_rate, main.weight_decay, main.decoupled) == (
        size,
        rate,
        5e-5,
        False,
    )
    assert (main.steps, last.steps) == (1000, 500)
    assert layers == {"score"}
    assert main.schedule(0.9) == 1 and select is not None
    assert [seed for _, seed, *_ in calls[::2]] == [0, 1, 2]
    assert {file.stem for file in tmp_path.glob("*.safetensors")} == {"m", "m-run2", "m-run3"}


def test_paper_settings_train(make_dataset, tmp_path):
    options = {"paper": True, "runs": 1, "epochs": 2, "batch_size": 3}
    few = make_dataset("few", count=8)
    (model,) = train("conv-mean+dual-shot", few, tmp_path / "model", **options).values()
    assert model.state.settings["size"] == 200
    assert list(model.uncertainties) == ["dual-shot"]
