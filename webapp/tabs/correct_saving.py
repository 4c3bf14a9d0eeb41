"""The Correct tab's downloads: the full-size photo, and a RAW editor's sidecar."""

from functools import partial
from pathlib import Path

import gradio as gr

from ccbench.imaging.encode import FORMATS
from ccbench.pipeline.sidecar import write_sidecar
from webapp.darkroom import saving
from webapp.inline import file_url
from webapp.page import FULL_SIZE, on, panel
from webapp.proofs import Work
from webapp.render import render
from webapp.site import Site, address

SIDECARS = {"pp3": "RawTherapee (.pp3)", "xmp": "Lightroom (.xmp)"}
_QUALITIES = [("Automatic", 0), *((str(each), each) for each in (100, 95, 90, 80, 70, 50))]
_FOLLOW_LINK = "() => { setTimeout(() => document.querySelector('#saved a')?.click(), 100); }"


class SavingPart:
    def __init__(self, site: Site, work: gr.State) -> None:
        self.site = site
        formats = [("Automatic", ""), *((name.upper(), name) for name in FORMATS)]
        with gr.Row():
            self.options = [
                gr.Dropdown(formats, value="", label="Format", filterable=False, min_width=130),
                gr.Dropdown(_QUALITIES, value=0, label="Quality", filterable=False, min_width=130),
            ]
        button = gr.Button("Download at full size", variant="primary")
        with gr.Row(visible=False) as self.sidecars:
            editors = {kind: gr.Button(label, min_width=130) for kind, label in SIDECARS.items()}
        self.saved = panel(elem_id="saved")
        slow = {**FULL_SIZE, "show_progress": "minimal", "trigger_mode": "once"}
        steps = [on(button.click, self.save, [work, *self.options], self.saved, **slow)]
        for kind, editor in editors.items():
            steps.append(on(editor.click, partial(self.sidecar, kind), work, self.saved, **slow))
        for step in steps:
            step.success(None, js=_FOLLOW_LINK)

    def save(self, request: gr.Request, work: Work | None, format: str, quality: int) -> str:
        work = Work.required(work)
        self.site.photos.spend(address(request))
        proof = self.site.darkroom.proof(work.opening)
        record = proof.save(self.site.cache.new_folder(), work.controls, saving(format, quality))
        return _link(Path(record["output"]), record["dropped"])

    def sidecar(self, kind: str, work: Work | None) -> str:
        work = Work.required(work)
        correction = self.site.darkroom.proof(work.opening).correction(work.controls)
        path = write_sidecar(work.opening.path, correction, kind, self.site.cache.new_folder())
        return _link(path, [])


def _link(path: Path, dropped: list[str]) -> str:
    size = path.stat().st_size
    return render("saved", name=path.name, url=file_url(path), size=size, dropped=dropped)
