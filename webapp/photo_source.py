"""Where a tab gets its photo: from an upload, or from an example."""

import base64
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.events import Dependency

from ccbench.errors import UserError
from ccbench.starter.examples import Example, ensure_examples
from webapp.page import Page, Updates, clicked, on, panel
from webapp.render import render
from webapp.site import Site, address


class PhotoSource:
    """The box is our own: `gr.Image` would cut 16 bits to 8 and fail on RAW and HEIC, and
    `gr.File` would redraw itself several times before the photo is even opened.

    Attributes:
        photo: the state that holds the path of the chosen photo.
    """

    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.site, self.tab = page.site, tab
        with gr.Row():
            with gr.Column(scale=2, min_width=300):
                box = render("upload", megabytes=self.site.settings.upload_mb)
                self.box = panel(box, "upload.js", elem_id=f"{tab.id}-photo")
            with gr.Column(scale=3, min_width=300):
                self.examples = panel()
        self.photo = gr.State()

    def wire(
        self,
        show: Callable[..., Updates],
        inputs: list[Any],
        outputs: list[Any],
        mixed: gr.Checkbox | None = None,
        **options: Any,
    ) -> list[Dependency]:
        """Call `show(path, *inputs)` for each photo. The tab first opens on an example.

        An example sets `mixed`, which is one of the inputs, to whether its light is mixed.
        """

        def upload(request: gr.Request, event: gr.EventData, *values: Any) -> Updates:
            path = str(getattr(event, "path", ""))
            if not self.site.cache.holds(path):
                raise UserError("The photo did not arrive. Upload it again.")
            self.site.photos.spend(address(request))
            return chosen(Path(path), *values)

        def example(event: gr.EventData, *values: Any) -> Updates:
            found = self._clicked(event)
            ticked = dict.fromkeys(boxes, found.mixed)
            return chosen(found.path, *map(ticked.get, inputs, values)) | ticked

        def first(photo: Path | None, *values: Any) -> Updates:
            if photo is not None:
                return {self.photo: photo}
            return chosen(_examples(self.site)[0].path, *values)

        def chosen(path: Path, *values: Any) -> Updates:
            return {self.photo: path, **show(path, *values)}

        boxes, outputs = [mixed] if mixed else [], [self.photo, *outputs]
        listed = on(self.tab.select, lambda: _strip(self.site), None, self.examples)
        return [
            on(self.box.upload, upload, inputs, outputs, **options),
            on(self.examples.click, example, inputs, [*outputs, *boxes], **options),
            on(listed.success, first, [self.photo, *inputs], outputs, **options),
        ]

    def _clicked(self, event: gr.EventData) -> Example:
        for example in _examples(self.site):
            if example.title == clicked(event, "example"):
                return example
        raise UserError("There is no such example. Load the page again.")


def _examples(site: Site) -> list[Example]:
    return ensure_examples(site.board.home / "examples")


def _strip(site: Site) -> str:
    examples = [
        (each, base64.b64encode(each.thumbnail.read_bytes()).decode()) for each in _examples(site)
    ]
    return render("examples", examples=examples, minutes=site.settings.keep_minutes)
