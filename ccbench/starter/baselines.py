"""The entries with which a starter board opens, made by running the methods."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ccbench.board.card import card_beside, write_card
from ccbench.data.dataset import Dataset
from ccbench.methods.registry import ESTIMATORS
from ccbench.pipeline.predict import predict

_GRAY_EDGE_FAMILY = (
    *("gray-world", "white-point", "shades-of-gray"),
    *("general-gray-world", "gray-edge-1", "gray-edge-2"),
)


def run_baselines(dataset: Dataset, folder: Path) -> list[Path]:
    """A prediction file and a card for each. They learn from the training rows alone."""
    files = []
    for estimator in _GRAY_EDGE_FAMILY:
        method = f"{estimator}+epistemic"
        file = folder / f"{method}.csv"
        with _without_notices():
            predict(dataset, file, method, device="cpu")
        description = f"{ESTIMATORS[estimator].summary}. A baseline, run when the board was made."
        write_card(replace(card_beside(file), description=description, authors="ccbench"), file)
        files.append(file)
    return files


@contextmanager
def _without_notices() -> Iterator[None]:
    """They are meant for someone who typed `ccbench predict`."""
    logger = logging.getLogger("ccbench.pipeline")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        logger.setLevel(level)
