"""Correct one photo: before and after, the light, how sure it is, and the controls."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np

from ccbench.pipeline.controls import STRENGTH, Controls, overall_light, temperature_of
from ccbench.pipeline.estimate import estimate_photo, method_for
from webapp import proofs
from webapp.darkroom import Opening
from webapp.page import MODELS, PREVIEWS, Page, Updates, any_of, clicked, on, panel
from webapp.photo_source import PhotoSource
from webapp.proofs import Work
from webapp.site import address
from webapp.tabs.correct_batch import BatchPart
from webapp.tabs.correct_saving import SavingPart

_SLIDERS = {
    "temperature": ("Temperature of the light (K)", 1800, 15000, 10, 6500),
    "tint": ("Tint of the light", -150, 150, 1, 0),
    "strength": ("Strength", *STRENGTH, 0.05, 1),
}


class CorrectTab:
    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.site, self.darkroom = page.site, page.site.darkroom
        self.work = gr.State()
        self.source = PhotoSource(page, tab)
        with gr.Row():
            with gr.Column(scale=5, min_width=320, elem_id="pictures"):
                self.viewer = panel(elem_id="viewer", min_height=240)
                self.others = panel(elem_id="others")
                self.density = panel(elem_id="density")
            with gr.Column(scale=3, min_width=320):
                self.light = panel(elem_id="light")
                self._controls()
                self.saving = SavingPart(self.site, self.work)
        self.batch = BatchPart(self.site, self.work, self.how, self.saving.options)
        self._wire()

    def _controls(self) -> None:
        self.sliders = {
            name: gr.Slider(low, high, usual, step=step, label=label, buttons=[], elem_id=name)
            for name, (label, low, high, step, usual) in _SLIDERS.items()
        }
        mixed = gr.Checkbox(
            label="Mixed light: correct each pixel for its own",
            visible=bool(self.darkroom.pixelwise),
        )
        with gr.Row():
            self.pick_button = gr.Button("Pick a grey", min_width=120)
            self.reset_button = gr.Button("Back to the estimate", min_width=180)
        with gr.Accordion("Choose the method", open=False):
            methods = [("The best one for the photo", ""), *((n, n) for n in self.darkroom.offered)]
            method = gr.Dropdown(methods, value="", label="Method", filterable=False)
            linear = gr.Checkbox(label="The file holds a sensor’s linear values")
        self.how: list[Any] = [method, mixed, linear]

    def _wire(self) -> None:
        shown = [self.work, self.viewer, self.light, *self.sliders.values()]
        opened = [*shown, self.others, self.density, self.saving.saved, self.saving.sidecars]
        slow = {**MODELS, "show_progress": "minimal", "show_progress_on": self.viewer}
        method, mixed, linear = self.how
        rechosen, photo = any_of(method.change, mixed.input, linear.change), self.source.photo
        offered = mixed if self.darkroom.pixelwise else None
        for step in (
            *self.source.wire(self.open, self.how, opened, offered, **slow),
            on(rechosen, self.reopen, [photo, *self.how], opened, **slow),
            on(
                self.batch.report.click,
                self.open_from_batch,
                [self.batch.photos, *self.how],
                [photo, *opened],
                **slow,
            ),
        ):
            on(step.success, self.explain, self.work, [self.others, self.density], **PREVIEWS)
        for name, slider in self.sliders.items():
            move = partial(self.move, name)
            on(slider.input, move, [self.work, slider], shown, preprocess=False, **PREVIEWS)
        on(self.pick_button.click, self.start_picking, self.work, shown, **PREVIEWS)
        on(self.reset_button.click, self.reset, self.work, shown, **PREVIEWS)
        for clickable in (self.viewer, self.others, self.light):
            on(clickable.click, self.choose_light, self.work, shown, **PREVIEWS)

    def open(self, path: Path | None, method: str, mixed: bool, linear: bool) -> Updates:
        if path is None:
            return {self.work: None}
        opening = Opening(path, method, mixed, linear)
        proof = self.darkroom.proof(opening)
        one_light = proof.estimate.light.ndim == 1
        editable = one_light and proof.photo.is_raw and proof.photo.encoding.matrix is not None
        return {
            **self._show(Work(opening, self.site.cache.new_folder())),
            **dict.fromkeys((self.others, self.density, self.saving.saved), ""),
            self.saving.sidecars: gr.update(visible=editable),
        }

    def reopen(self, request: gr.Request, path: Path | None, *how: Any) -> Updates:
        self.site.photos.spend(address(request))
        return self.open(path, *how)

    def open_from_batch(
        self, request: gr.Request, photos: list[Path], event: gr.EventData, *how: Any
    ) -> Updates:
        path = photos[int(clicked(event, "photo") or 0)]
        return {self.source.photo: path, **self.reopen(request, path, *how)}

    def explain(self, work: Work | None) -> tuple[str, str]:
        """What can follow the preview: the plot, and the other corrections."""
        work = Work.required(work)
        proof = self.darkroom.proof(work.opening)
        if proof.estimate.light.ndim == 1:
            return proofs.likely_corrections(proof, work), proofs.density_plot(proof)
        single = method_for(self.darkroom.source(None), False, self.darkroom.device)
        one_light = overall_light(estimate_photo(proof.photo, single).light)
        return proofs.mixed_light(proof, one_light, work), proofs.density_plot(proof)

    def move(self, name: str, work: Work | None, value: float | None) -> Updates:
        """A number that is still being typed may be out of range, or not yet there."""
        if work is None or value is None:
            return {self.work: work}
        _, low, high, *_ = _SLIDERS[name]
        moved: dict[str, Any] = {name: float(np.clip(value, low, high))}
        updates = self._show(replace(work, controls=replace(work.controls, **moved)))
        return {part: updates[part] for part in (self.work, self.viewer, self.light)}

    def start_picking(self, work: Work | None) -> Updates:
        work = Work.required(work)
        return self._show(replace(work, picking=not work.picking))

    def reset(self, work: Work | None) -> Updates:
        return self._show(replace(Work.required(work), controls=Controls(), picking=False))

    def choose_light(self, work: Work | None, event: gr.EventData) -> Updates:
        """From a grey spot, one of the likely corrections, or the camera."""
        work = Work.required(work)
        proof = self.darkroom.proof(work.opening)
        controls = Controls(strength=work.controls.strength)
        if spot := clicked(event, "pick"):
            controls = replace(controls, light=proof.pick(*map(float, spot.split(","))))
        elif candidate := clicked(event, "candidate"):
            controls = replace(controls, candidate=int(candidate))
        else:
            controls = replace(controls, light=proof.photo.encoding.as_shot)
        return self._show(replace(work, controls=controls, picking=False))

    def _show(self, work: Work) -> Updates:
        proof = self.darkroom.proof(work.opening)
        kelvin, tint = temperature_of(proof.correction(work.controls).light, proof.photo.encoding)
        values = {
            "temperature": round(kelvin),
            "tint": round(round(tint, 1)),  # As the card rounds the record.
            "strength": work.controls.strength,
        }
        return {
            self.work: work,
            self.viewer: proofs.viewer(proof, work),
            self.light: proofs.light_card(proof, work),
            **{self.sliders[name]: value for name, value in values.items()},
        }
