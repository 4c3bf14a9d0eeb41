"""An open photo as the page shows it: its previews, its light, and what else it might be."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.imaging.decode import looks_like_counts
from ccbench.imaging.encoding import Encoding
from ccbench.imaging.preview import swatch
from ccbench.pipeline.controls import Controls, overall_light
from ccbench.pipeline.proof import Proof
from ccbench.pipeline.verdict import choices, mixture
from webapp.darkroom import Opening
from webapp.inline import file_url, picture, svg
from webapp.render import render

TILE_SIDE = 560
_KEPT_PREVIEWS = 4


@dataclass(frozen=True)
class Work:
    """What one visitor has done to one photo. Its previews lie in `folder`."""

    opening: Opening
    folder: Path
    controls: Controls = field(default_factory=Controls)
    picking: bool = False

    @staticmethod
    def required(work: "Work | None") -> "Work":
        if work is None:
            raise UserError("No photo is open. Upload one, or click an example.")
        return work


@dataclass(frozen=True)
class Tile:
    """A small picture. One with an `act` can be chosen."""

    src: str
    title: str
    lines: tuple[str, ...] = ()
    act: str = ""
    value: str = ""


def viewer(proof: Proof, work: Work) -> str:
    """Before and after. A slider makes many previews, so only the newest are kept."""
    before = work.folder / "before.jpg"
    if not before.exists():
        picture(proof.before(), work.folder, before.name)
    for path in sorted(work.folder.glob("after-*"))[:-_KEPT_PREVIEWS]:
        path.unlink(missing_ok=True)
    after = picture(proof.after(work.controls), work.folder, f"after-{time.time_ns()}.jpg")
    return render("viewer", work=work, before=file_url(before), after=after, proof=proof)


def light_card(proof: Proof, work: Work) -> str:
    correction = proof.correction(work.controls)
    record = correction.record(proof.path, None, ())
    encoding, controls = proof.photo.encoding, work.controls
    by_hand = (controls.light, controls.candidate, controls.temperature, controls.tint)
    return render(
        "light",
        record=record,
        color=css_color(record["illuminant"], encoding),
        shot_color=record["as_shot"] and css_color(record["as_shot"]["illuminant"], encoding),
        subject="The light" if correction.light.ndim == 1 else "The mean of the lights",
        adjusted=any(each is not None for each in by_hand),
        notices=_notices(proof, work.opening, record["spread"]),
    )


def _notices(proof: Proof, opening: Opening, spread: float | None) -> Iterator[str]:
    photo = proof.photo
    if not photo.encoding.is_calibrated:
        yield "This file has no colour matrix, so the sliders’ temperatures are only nominal."
    if looks_like_counts(photo):
        yield "It is very dark. If it holds a sensor’s values, say so under “Choose the method”."
    if photo.is_grey:
        yield "This photo has no colour, so it is left as it is."
    elif opening.mixed and proof.estimate.light.ndim == 1:
        yield f"{proof.method} finds one light for a whole photo, even in mixed light."
    elif spread is not None:
        yield mixture(spread)
    elif proof.estimate.light.ndim > 1:
        yield "One light now replaces the map of lights. “Back to the estimate” restores it."


def css_color(light: Any, encoding: Encoding) -> str:
    return "#" + swatch(np.asarray(light), encoding).tobytes().hex()


def density_plot(proof: Proof) -> str:
    from ccbench.plots.chromaticity import Mark, light_density

    found, as_shot = proof.estimate, proof.photo.encoding.as_shot
    if found.density is None:
        return ""
    marks = [Mark("estimate", overall_light(found.light), found.radius90)]
    if as_shot is not None:
        marks.append(Mark("as shot", as_shot))
    marks += [Mark(f"choice {n}", each.light) for n, each in enumerate(choices(found), 1)]
    plot = svg(light_density(found.density.lights, found.density.probability, marks))
    return render("density", plot=plot)


def likely_corrections(proof: Proof, work: Work) -> str:
    """Offered only where the method is not sure."""
    tiles = [
        Tile(
            picture(proof.after(Controls(each.light), TILE_SIDE), work.folder),
            f"Choice {number}",
            (f"{each.probability:.0%} likely",),
            "candidate",
            str(proof.estimate.candidates.index(each) + 1),
        )
        for number, each in enumerate(choices(proof.estimate), 1)
    ]
    return render("tiles", title="Which of these looks right?", tiles=tiles)


def mixed_light(proof: Proof, one_light: Array, work: Work) -> str:
    """The global and the pixel-wise result, with the maps behind the second."""
    found = proof.estimate
    result = proof.after(Controls(), TILE_SIDE)
    pictures = {
        ("One light for the whole photo", ""): proof.after(Controls(one_light), TILE_SIDE),
        ("A light for each pixel", ""): result,
        ("The map of lights", ""): _like(swatch(found.light, proof.photo.encoding), result),
    }
    if (unsure := found.maps.get("uncertainty")) is not None:
        scale = f"From black at 0° to yellow at {unsure.max():.1f}°"
        pictures["The map of uncertainty", scale] = heat(unsure, result)
    tiles = [
        Tile(picture(each, work.folder), title, (line,)) for (title, line), each in pictures.items()
    ]
    return render("tiles", title="Mixed light", tiles=tiles)


def heat(values: Array, photo: Array) -> Array:
    """A map in false colour, from zero to its maximum, over a faint copy of the photo."""
    shares = _like(values.astype(np.float32), photo) / max(float(values.max()), 1e-12)
    levels = np.clip(255 * shares, 0, 255).astype(np.uint8)
    colors = cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1]
    return np.asarray(0.7 * colors + 0.3 * photo.mean(axis=2, keepdims=True), np.uint8)


def _like(values: Array, photo: Array) -> Array:
    return cv2.resize(values, photo.shape[1::-1], interpolation=cv2.INTER_LINEAR)
