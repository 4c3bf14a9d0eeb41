import weakref

import numpy as np
import pytest
import torch

from ccbench.color.angles import angle
from ccbench.errors import UserError
from ccbench.estimators.chroma_density.estimator import ChromaDensity
from ccbench.methods.load import load_method
from ccbench.methods.registry import ESTIMATORS, is_installed, shipped_file
from tests.methods.scenes import scenes, write_folder

NETWORKS = [name for name, entry in ESTIMATORS.items() if entry.network and is_installed(name)]
FULL = [
    torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB."),
    RuntimeError("CUDA error: out of memory"),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_agrees_with_the_cpu():
    images, _ = scenes(40)
    for name in NETWORKS:
        cpu, gpu = (load_method(name, device).estimate(images) for device in ("cpu", "cuda"))
        for one, other in zip(cpu, gpu, strict=True):
            assert np.max(angle(one.light, other.light)) < 0.05, name
            assert other.radius90 == pytest.approx(one.radius90, abs=0.05), name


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
