"""The Correct tab's batches: many photos into one archive, the least sure listed first."""

import zipfile
from pathlib import Path
from typing import Any

import gradio as gr

from ccbench.errors import UserError
from ccbench.pipeline.batch import Batch, least_sure_first
from ccbench.pipeline.controls import Controls, overall_light
from ccbench.pipeline.correction import Corrector
from ccbench.pipeline.inputs import without_companions
from webapp.darkroom import saving
from webapp.failures import without_paths
from webapp.inline import file_url
from webapp.page import BATCHES, on, panel
from webapp.proofs import Work
from webapp.render import render
from webapp.site import Site, address
from webapp.tabs.correct_saving import SIDECARS

MOST_PHOTOS = 200
_LIGHTS = [("Estimated for each photo", "each"), ("That of the photo above", "series")]


class BatchPart:
    """`photos` holds the paths of the last batch, which a click on its `report` counts in."""

    def __init__(self, site: Site, work: gr.State, how: list[Any], options: list[Any]) -> None:
        self.site = site
        self.photos = gr.State([])
        with gr.Accordion("Many photos at once", open=False):
            label = f"Up to {MOST_PHOTOS} photos. The method, format and quality above apply."
            files = gr.File(label=label, file_count="multiple", height=180, elem_id="batch-files")
            with gr.Row():
                light = gr.Radio(_LIGHTS, value="each", label="The light", scale=2, min_width=280)
                kinds = [("None", ""), *((label, kind) for kind, label in SIDECARS.items())]
                sidecar = gr.Dropdown(kinds, value="", label="Sidecars for RAW", filterable=False)
            button = gr.Button("Correct them all", variant="primary", elem_classes="fitted")
            self.report = panel(render("batch", records=None), elem_id="batch")
        inputs = [files, work, light, sidecar, *how, *options]
        slow = {**BATCHES, "show_progress": "full", "trigger_mode": "once"}
        on(button.click, self.run, inputs, [self.report, self.photos], **slow)

    def run(
        self,
        request: gr.Request,
        files: list[str] | None,
        work: Work | None,
        light: str,
        sidecar: str,
        method: str,
        mixed: bool,
        linear: bool,
        format: str,
        quality: int,
        progress: gr.Progress = gr.Progress(),  # noqa: B008
    ) -> tuple[str, list[Path]]:
        uploads = without_companions([Path(file) for file in files or ()])
        if not uploads or len(uploads) > MOST_PHOTOS:
            raise UserError(f"A batch takes from 1 to {MOST_PHOTOS} photos. Choose that many.")
        if light == "series":
            corrector = self._series(Work.required(work))
        else:
            corrector = self.site.darkroom.corrector(method, mixed, Controls())
        batch = Batch(corrector, saving(format, quality), linear, sidecar or None)
        self.site.photos.spend(address(request), len(uploads))
        photos = [self._own_link(upload) for upload in uploads]
        folder = self.site.cache.new_folder()
        outcomes = []
        for outcome in batch.into_folder(photos, folder):
            outcomes.append(outcome)
            progress((len(outcomes), len(photos)), unit="photos")
        records = least_sure_first(
            outcome.record | {"index": index, "name": outcome.source.name}
            for index, outcome in enumerate(outcomes)
            if outcome.record
        )
        errors = [without_paths(outcome.error) for outcome in outcomes if outcome.error]
        url = file_url(_archive(records, folder))
        return render("batch", records=records, errors=errors, url=url), photos

    def _series(self, work: Work) -> Corrector:
        proof = self.site.darkroom.proof(work.opening)
        light = overall_light(proof.correction(work.controls).light)
        controls = Controls(light, strength=work.controls.strength)
        return Corrector(controls=controls, series=proof.photo.encoding)

    def _own_link(self, upload: Path) -> Path:
        """A sidecar is written beside its photo, so each needs a folder that no other run has."""
        link = self.site.cache.new_folder() / upload.name
        link.hardlink_to(upload)
        return link


def _archive(records: list[dict[str, Any]], folder: Path) -> Path:
    """Photos of one name get numbered outputs; their sidecars go into folders of those names."""
    path = folder / "corrected.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for record in records:
            output = Path(record["output"])
            archive.write(output, output.name)
            output.unlink()
            if "sidecar" in record:
                renamed = output.stem != Path(record["input"]).stem
                place = Path(output.stem if renamed else "", Path(record["sidecar"]).name)
                archive.write(record["sidecar"], place)
    return path
