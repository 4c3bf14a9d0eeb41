import weakref
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch

from ccbench import train
from ccbench.color.angles import angle
from ccbench.errors import UserError
from ccbench.estimators.chroma_density.estimator import ChromaDensity
from ccbench.methods.load import load_method
from ccbench.methods.registry import ESTIMATORS, shipped_file
from tests.methods.scenes import CAMERA, scenes, write_folder
from tests.methods.simulated_gpu import simulated_gpu

NETWORKS = [
    f"{name}{kind}"
    for name, entry in ESTIMATORS.items()
    if entry.network or entry.stages
    for kind in ("", *(f"+{kind}" for kind in entry.kinds))
]
TRAININGS = [
    *((name, {}) for name, entry in ESTIMATORS.items() if "steps" in entry.options),
    ("chroma-density", {"domain": "photo"}),
    ("local-density", {"domain": "photo"}),
    ("local-density", {"from_scratch": True}),
    ("pwcc-v2", {"from_scratch": True}),
    ("conv-mean", {"paper": True, "runs": 1, "size": 48}),
]
FULL = [
    torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB."),
    RuntimeError("CUDA error: out of memory"),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
]


@pytest.fixture
def gpu():
    """The real one if there is one, and then this is None."""
    import torch._dynamo  # The optimisers import it, and it must find the true devices.

    with nullcontext() if torch.cuda.is_available() else simulated_gpu() as rules:
        yield rules


@pytest.mark.parametrize("name", NETWORKS)
def test_a_gpu_agrees_with_the_cpu(gpu, name):
    raw, _ = scenes(2 if gpu else 40)
    images = [*raw, replace(raw[0], matrix=CAMERA), replace(raw[0], domain="photo")]
    method = load_method(name, "cuda")
    if gpu:
        gpu.convolutions.clear()
    there = method.estimate(images)
    assert gpu is None or gpu.convolutions == {(True, torch.float32)}
    for one, other in zip(load_method(name, "cpu").estimate(images), there, strict=True):
        assert np.max(angle(one.light, other.light)) < 0.05
        assert other.uncertainty == pytest.approx(one.uncertainty, abs=0.05)


@pytest.mark.parametrize(("name", "options"), TRAININGS, ids=str)
def test_each_recipe_trains_on_a_gpu_in_mixed_precision(gpu, tmp_path, name, options):
    folders = [write_folder(tmp_path / "set", *scenes(6))]
    if options.get("domain") == "photo" or ESTIMATORS[name].recipe.unsupervised:
        folders.append(write_folder(tmp_path / "photos", scenes(3)[0]) / "images")
    kinds = [kind for kind in ESTIMATORS[name].kinds if kind != "aleatoric"]
    brief = {"steps": 2, "batch_size": 8, "device": "cuda", "uncertainty": kinds}
    train(name, folders, tmp_path / "model", **brief, **options)
    if gpu and ESTIMATORS[name].network:
        assert all(there for there, _ in gpu.convolutions)
        assert (True, torch.bfloat16) in gpu.convolutions or name == "local-density"
    assert load_method(tmp_path / "model", "cpu").estimate(scenes(1)[0])[0].light.min() > 0


def test_a_tensor_that_was_left_on_the_cpu_is_noticed(gpu):
    there = torch.ones(3).to("cuda")
    for mistake in (lambda: there[:2] * torch.ones(2), lambda: np.asarray(there + 1)):
        with pytest.raises((AssertionError, RuntimeError, TypeError)):
            mistake()


@pytest.mark.parametrize("step", ["to", "answers"])
@pytest.mark.parametrize("error", FULL)
def test_a_full_gpu_is_not_taken_for_a_damaged_model(monkeypatch, step, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(ChromaDensity, step, fail)
    with pytest.raises(UserError, match=r"^The GPU ran out of memory"):
        load_method(shipped_file("chroma-density"))


def test_a_failed_pass_lets_go_of_its_tensors_and_the_next_one_runs(monkeypatch):
    method, (images, _), held = load_method("chroma-density"), scenes(1), []

    def fail(self, planes, *_):
        held.append(weakref.ref(planes))
        raise torch.OutOfMemoryError

    with monkeypatch.context() as patch, pytest.raises(UserError) as refusal:
        patch.setattr(ChromaDensity, "answers", fail)
        method.estimate(images)
    assert refusal.value.__cause__ is not None
    assert held[0]() is None
    assert method.estimate(images)[0].uncertainty > 0


@pytest.mark.parametrize(
    "command",
    [
        ("predict", "set", "-o", "a.csv", "--method", "gray-world"),
        ("correct", "set/images", "-o", "out"),
        ("train", "cheng", "set", "-o", "a.safetensors"),
        ("study", "estimators", "set", "-o", "out"),
    ],
)
def test_an_absent_gpu_is_refused_once_before_any_work(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "set", *scenes(6))
    run = cli(*command, "--device", "cuda:99")
    assert (run.code, run.err.count("cuda:99 is not here")) == (2, 1)
    assert [each.name for each in tmp_path.iterdir()] == ["set"]
