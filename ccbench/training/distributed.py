"""Training in several processes under torchrun. In a single process, all of this does nothing."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist
from torch import Tensor, nn

from ccbench.errors import UserError


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def is_leader() -> bool:
    """Whether this is the one process that reports and writes files."""
    return rank() == 0


@contextmanager
def joined(device: str) -> Iterator[bool]:
    """Join the processes that torchrun started, each on its own GPU. Gives `is_leader()`."""
    if not dist.is_torchelastic_launched() or dist.is_initialized():
        yield is_leader()
        return
    if device != "cpu":
        _take_own_gpu(device)
    dist.init_process_group("gloo" if device == "cpu" else "nccl")
    if not is_leader():
        logging.getLogger("ccbench").setLevel(logging.ERROR)
    try:
        yield is_leader()
    finally:
        dist.destroy_process_group()


def _take_own_gpu(device: str) -> None:
    processes, gpus = int(os.environ["LOCAL_WORLD_SIZE"]), torch.cuda.device_count()
    if device != "cuda" or processes > gpus:
        raise UserError(
            f"Under torchrun each process takes a GPU of its own, of the {gpus} here. Start no "
            "more than that, and choose them with CUDA_VISIBLE_DEVICES, not with --device cuda:N."
        )
    torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))


def wrap(module: nn.Module) -> nn.Module:
    """The module, with its gradients averaged over the processes."""
    if not dist.is_initialized():
        return module
    return nn.parallel.DistributedDataParallel(module, find_unused_parameters=True)


def share(batch: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """This process's rows of a batch."""
    if not dist.is_initialized():
        return batch
    processes = dist.get_world_size()
    if len(batch[0]) < processes:
        raise UserError(
            f"A batch of {len(batch[0])} cannot be shared by {processes} processes. Start fewer."
        )
    return tuple(tensor[rank() :: processes] for tensor in batch)
