"""`ccbench.score`: a file of predictions against the truth."""

import logging
from pathlib import Path
from typing import Any

from ccbench.scoring.bootstrap import around, interval, replicates
from ccbench.scoring.errors import Errors
from ccbench.scoring.figures import figures, geometric_means, slices_of
from ccbench.scoring.measures import SCORER_VERSION, nested
from ccbench.scoring.slips import likely_slip
from ccbench.scoring.tracks import errors_of, track_of
from ccbench.tables.groups import groups_of
from ccbench.tables.source import Source, as_file
from ccbench.tables.truth import Truth, read_truth

logger = logging.getLogger(__name__)

_SLOW_TO_RESAMPLE = 200_000


def score(
    truth: "Truth | Source", predictions: Source, *, intervals: bool = False
) -> dict[str, Any]:
    """Score predictions, and return what `ccbench score --json` prints.

    Args:
        truth: a table, a DataFrame or a data set folder.
        predictions: a table, bare or zipped, a DataFrame, or an archive of light maps.
        intervals: add each figure's 95% bootstrap interval, under "intervals".

    Raises:
        UserError: with the place, the cause and the remedy, if either cannot be scored.
    """
    labels = load_truth(truth)
    errors = errors_of(labels, predictions)
    for notice in errors.notices:
        logger.warning("%s", notice)
    scored = labels.scored()
    if slip := likely_slip(scored.lights, errors.estimates):
        logger.warning("%s", slip)
    return report(scored, errors, intervals=intervals)


def load_truth(source: "Truth | Source") -> Truth:
    """From a table or a data set folder."""
    if isinstance(source, Truth):
        return source
    file = as_file(source)
    if not (file and isinstance(file.content, Path) and file.content.is_dir()):
        return read_truth(source)

    from ccbench.data.dataset import open_dataset  # Image codecs are slow to import.

    return open_dataset(file.content).labels()


def report(truth: Truth, errors: Errors, *, intervals: bool = False) -> dict[str, Any]:
    """The scores, as JSON, of errors on the same rows as `truth`."""
    values = figures(errors)
    result: dict[str, Any] = {"n": len(errors), **nested(values)}
    if intervals:
        if len(errors) > _SLOW_TO_RESAMPLE:
            logger.info("Resampling this many images takes a while; --no-intervals skips it.")
        resampled = replicates(errors, groups_of(truth))
        bounds = {key: around(values[key], interval(resampled[key])) for key in values}
        result["intervals"] = nested({key: pair and list(pair) for key, pair in bounds.items()})

    slices = slices_of(truth)
    sliced = {
        column: {value: figures(errors.take(rows)) for value, rows in parts.items()}
        for column, parts in slices.items()
    }
    if len(sliced.get("camera", ())) > 1:
        result["camera_geometric_mean"] = nested(geometric_means(sliced["camera"]))
    result["slices"] = {
        column: {
            value: {"n": len(rows), **nested(sliced[column][value])}
            for value, rows in parts.items()
        }
        for column, parts in slices.items()
    }
    return result | {"track": track_of(truth).name, "scorer_version": SCORER_VERSION}
