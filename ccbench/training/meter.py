"""Progress as a log line now and then, which suits a terminal and a cluster's log file alike."""

import logging
import time
from datetime import timedelta

import torch
from torch import Tensor

logger = logging.getLogger(__name__)

REPORT_SECONDS = 10.0


class Meter:
    """Reports the step, the mean loss since the last report, and the time left."""

    def __init__(self, name: str, step: int, steps: int) -> None:
        self.name, self.step, self.steps = name, step, steps
        self.losses: list[Tensor] = []
        self.reported = time.monotonic()

    def add(self, loss: Tensor) -> None:
        self.step += 1
        self.losses.append(loss)
        elapsed = time.monotonic() - self.reported
        if elapsed < REPORT_SECONDS and self.step < self.steps:
            return
        left = timedelta(seconds=round(elapsed / len(self.losses) * (self.steps - self.step)))
        mean = torch.stack(self.losses).mean().item()
        logger.info(
            "%s: step %d of %d, loss %.3f, %s left", self.name, self.step, self.steps, mean, left
        )
        self.losses = []
        self.reported = time.monotonic()
