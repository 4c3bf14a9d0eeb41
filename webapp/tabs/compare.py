"""One photo through several methods, side by side."""

from pathlib import Path
from typing import cast

import gradio as gr
import numpy as np

from ccbench.color.arc import from_arc
from ccbench.color.arrays import Array
from ccbench.errors import UserError
from ccbench.estimators.base import Estimate
from ccbench.estimators.camera import conversion
from ccbench.imaging.photo import Photo
from ccbench.imaging.preview import preview
from ccbench.imaging.sample import linear_copy
from ccbench.methods.assembly import uncertainty_of
from ccbench.methods.model_file import read_model
from ccbench.methods.registry import shipped_file
from ccbench.pipeline.controls import overall_light, temperature_of
from ccbench.pipeline.estimate import estimate_photo, method_for
from ccbench.uncertainty.epistemic import Epistemic
from webapp.darkroom import Opening
from webapp.inline import picture, svg
from webapp.page import MODELS, Page, Updates, on, panel
from webapp.photo_source import PhotoSource
from webapp.proofs import TILE_SIDE, Tile, heat
from webapp.render import render
from webapp.site import address

MOST_METHODS = 8
_USUAL = ("chroma-density", "fc4", "cheng", "gray-world")


class CompareTab:
    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.site, self.darkroom = page.site, page.site.darkroom
        source = PhotoSource(page, tab)
        offered = self.darkroom.offered
        usual = [name for base in _USUAL for name in offered if name.partition("+")[0] == base]
        methods = gr.Dropdown(
            offered,
            value=list(dict.fromkeys([*usual, *offered]))[:4],
            multiselect=True,
            max_choices=MOST_METHODS,
            label=f"Methods (up to {MOST_METHODS})",
        )
        self.result = panel(elem_id="side-by-side", min_height=240)
        slow = {**MODELS, "show_progress": "minimal", "show_progress_on": self.result}
        source.wire(self.show, [methods], [self.result], **slow)
        on(methods.input, self.show_again, [source.photo, methods], [self.result], **slow)

    def show_again(self, request: gr.Request, path: Path | None, names: list[str]) -> Updates:
        self.site.photos.spend(address(request))
        return self.show(path, names)

    def show(self, path: Path | None, names: list[str]) -> Updates:
        from ccbench.plots.chromaticity import Mark, marked_lights

        if path is None or not names:
            return {self.result: ""}
        if len(names) > MOST_METHODS:
            raise UserError(f"That is {len(names)} methods. Choose at most {MOST_METHODS}.")
        photo = self.darkroom.proof(Opening(path)).photo
        estimates = {name: self._estimate(photo, name) for name in names}
        marks = [
            Mark(name, overall_light(found.light), found.radius90 and found.uncertainty)
            for name, found in estimates.items()
        ]
        plot = svg(marked_lights(marks, _training_lights(photo)))
        tiles = _tiles(photo.reduced(TILE_SIDE), estimates, self.site.cache.new_folder())
        return {self.result: render("side_by_side", plot=plot, tiles=tiles)}

    def _estimate(self, photo: Photo, name: str) -> Estimate:
        method = method_for(self.darkroom.source(name), False, self.darkroom.device)
        return estimate_photo(photo, method)


def _tiles(photo: Photo, estimates: dict[str, Estimate], folder: Path) -> list[Tile]:
    before = preview(photo)
    results, maps = [Tile(picture(before, folder), "As it came")], []
    for name, found in estimates.items():
        results.append(
            Tile(picture(preview(photo, found.light), folder), name, _facts(photo, found))
        )
        maps += [
            Tile(picture(heat(values, before), folder), name, (f"Its {kind} map: bright is high",))
            for kind, values in found.maps.items()
        ]
    return results + maps


def _facts(photo: Photo, found: Estimate) -> tuple[str, ...]:
    kelvin, tint = temperature_of(found.light, photo.encoding)
    facts = [f"{kelvin:,.0f} K, tint {tint:+.0f}"] if photo.encoding.is_calibrated else []
    if found.radius90 is not None:
        facts.append(f"expected error {found.uncertainty:.1f}°")
    elif found.uncertainty is not None:
        facts.append(f"uncertainty {found.uncertainty:.3g}")
    return tuple(facts)


def _training_lights(photo: Photo) -> Array:
    """The lights that the shipped methods were fitted on, as this photo's RGB would show them."""
    known = cast(
        Epistemic, uncertainty_of(read_model(shipped_file("gray-world")), "epistemic").kind
    )
    to_camera = conversion(linear_copy(photo, 8), known.camera)
    return np.linalg.solve(to_camera, from_arc(known.points).T).T
