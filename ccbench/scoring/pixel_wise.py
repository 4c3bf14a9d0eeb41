"""The pixel-wise track: an image's error is the mean angle over its valid pixels."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ccbench.color.angles import angle, reproduction_angle, unit
from ccbench.color.arrays import Array
from ccbench.scoring.errors import Errors
from ccbench.scoring.heap import keep_heap
from ccbench.tables.archive import is_archive, open_archive
from ccbench.tables.lights import has_positive_sum
from ccbench.tables.maps import MapPrediction, holds_maps, index_maps
from ccbench.tables.predictions import read_predictions
from ccbench.tables.source import Source, as_file
from ccbench.tables.truth import Truth
from ccbench.tables.wording import counted, examples

# Refusing black only where it is scored would tell a visitor where held-out truth is valid.
BLACK_ERROR = 90.0
_BLOCK_PIXELS = 16_384
_SAMPLE_STEP = 17


@dataclass(frozen=True, eq=False)
class MapErrors:
    """Means over the valid pixels of one image. `light`, for plots, is of a sample of them."""

    recovery: float
    reproduction: float
    light: Array
    uncertainty: float | None


def pixel_wise_errors(truth: Truth, source: Source) -> Errors:
    """Of an archive of maps, or of a global method's table."""
    scored, file = truth.scored(), as_file(source)
    if file and is_archive(file):
        with open_archive(file) as archive:
            if holds_maps(archive, truth):
                maps = index_maps(archive, truth)
                return measure_maps(scored, maps.read, file.name, maps.notices)
    table = read_predictions(source, truth)
    rows = {image: row for row, image in enumerate(scored.ids)}

    def one_light(image: str, size: tuple[int, int]) -> MapPrediction:
        at = rows[image], None, None
        spread = None if table.uncertainty is None else table.uncertainty[at]
        return MapPrediction(table.lights[at], spread)

    return measure_maps(scored, one_light, None, table.notices)


def measure_maps(
    truth: Truth,
    predict: Callable[[str, tuple[int, int]], MapPrediction],
    name: str | None = None,
    notices: Iterable[str] = (),
) -> Errors:
    """Measure `predict(id, (height, width))` on each image. A named file's odd maps are noted."""
    assert truth.maps is not None
    keep_heap()
    black, negative, found = [], [], {}
    # In the order of the ids, so that the first refusal tells nothing of the truth's own order.
    for image in sorted(truth.ids):
        true = truth.maps(image)
        prediction = predict(image, true.shape[:2])
        found[image] = map_errors(true, prediction)
        if name and prediction.light.min() <= 0:
            black += [image] * (not has_positive_sum(prediction.light).all())
            negative += [image] * bool(prediction.light.min() < 0)
    odd = (
        (black, f"black pixels. Where one is scored, it counts as {BLACK_ERROR:g} degrees"),
        (negative, "negative values. They are scored as they stand"),
    )
    more = (
        f"{name}: in {counted(len(images), 'map')} ({examples(images)}) there are {what}."
        for images, what in odd
        if images
    )
    rows = [found[image] for image in truth.ids]
    kinds = {
        "recovery": np.array([row.recovery for row in rows]),
        "reproduction": np.array([row.reproduction for row in rows]),
    }
    spread = None if rows[0].uncertainty is None else np.array([row.uncertainty for row in rows])
    lights = np.array([row.light for row in rows])
    return Errors(truth.ids, kinds, lights, spread, (*notices, *more))


def map_errors(truth: Array, prediction: MapPrediction) -> MapErrors:
    """Against an H x W x 3 map that is black where it is not valid, and not black everywhere."""
    size, valid = truth.shape[:2], has_positive_sum(truth)
    count = np.count_nonzero(valid)
    recovery, reproduction, light, uncertainty = 0.0, 0.0, np.zeros(3), 0.0
    for rows in _blocks(size):
        kept = np.flatnonzero(valid[rows])
        true = _pixels(truth, size, rows, kept)
        estimate = _pixels(prediction.light, size, rows, kept)
        lit = has_positive_sum(estimate)
        recovery += np.where(lit, angle(true, estimate), BLACK_ERROR).sum()
        reproduction += np.where(lit, reproduction_angle(true, estimate), BLACK_ERROR).sum()
        light += unit(np.broadcast_to(estimate, true.shape)[::_SAMPLE_STEP]).sum(axis=0)
        if prediction.uncertainty is not None:
            spread = _pixels(prediction.uncertainty[..., None], size, rows, kept) / count
            uncertainty += np.broadcast_to(spread, (len(kept), 1)).sum()
    if prediction.uncertainty is not None:
        # Rounding must not part the uncertainties of maps that hold one and the same number.
        low, high = prediction.uncertainty.min(), prediction.uncertainty.max()
        uncertainty = min(max(uncertainty, float(low)), float(high))
    given = None if prediction.uncertainty is None else uncertainty
    return MapErrors(recovery / count, reproduction / count, unit(light), given)


def enlarged(values: Array, size: tuple[int, ...], rows: slice = slice(None)) -> Array:
    """Some rows of an h x w x c map at this size: bilinear between pixel centres, in float64."""
    if values.shape[:2] == size:
        return values[rows].astype(np.float64)
    above, below, weight = (part[rows] for part in _neighbours(values.shape[0], size[0]))
    tall = values[above] * (1 - weight[:, None, None]) + values[below] * weight[:, None, None]
    left, right, weight = _neighbours(values.shape[1], size[1])
    weight = weight[:, None]
    return np.asarray(tall.take(left, axis=1) * (1 - weight) + tall.take(right, axis=1) * weight)


def _neighbours(given: int, wanted: int) -> tuple[Array, Array, Array]:
    at = np.clip((np.arange(wanted) + 0.5) * given / wanted - 0.5, 0, given - 1)
    before = at.astype(np.intp)
    return before, np.minimum(before + 1, given - 1), at - before


def _blocks(size: tuple[int, ...]) -> Iterator[slice]:
    step = max(1, _BLOCK_PIXELS // size[1])
    return (slice(top, top + step) for top in range(0, size[0], step))


def _pixels(values: Array, size: tuple[int, ...], rows: slice, kept: Array) -> Array:
    """Pixels x channels, with each channel contiguous, which is quickest for the angles."""
    if values.shape[:2] == (1, 1) and len(kept):
        return values[0].astype(np.float64)
    pixels = enlarged(values, size, rows).reshape(-1, values.shape[2])
    return np.ascontiguousarray(pixels.take(kept, axis=0).T).T
