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
from webapp.submitting import uploaded


class PhotoSource:
    """`gr.Image` would cut 16 bits to 8 and fail on RAW and HEIC, so photos come as files.

    Attributes:
        photo: the state that holds the path of the chosen photo.
    """

    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.site, self.tab = page.site, tab
        with gr.Row(equal_height=True):
            label = "Your photo: JPEG, HEIC, RAW, PNG, TIFF, WebP or AVIF"
            self.file = gr.File(label=label, scale=2, min_width=300, elem_id=f"{tab.id}-photo")
            with gr.Column(scale=3, min_width=300):
                self.examples = panel()
        self.photo = gr.State()

    def wire(
        self, show: Callable[..., Updates], inputs: list[Any], outputs: list[Any], **options: Any
    ) -> list[Dependency]:
        """Call `show(path, *inputs)` for each photo. The tab first opens on an example."""

        def upload(request: gr.Request, file: str | None, *values: Any) -> Updates:
            self.site.photos.spend(address(request))
            return chosen(uploaded(file), *values)

        def example(event: gr.EventData, *values: Any) -> Updates:
            return chosen(self._clicked(event).path, *values)

        def first(photo: Path | None, *values: Any) -> Updates:
            if photo is not None:
                return {self.photo: photo}
            return chosen(_examples(self.site)[0].path, *values)

        def chosen(path: Path, *values: Any) -> Updates:
            return {self.photo: path, **show(path, *values)}

        outputs = [self.photo, *outputs]
        listed = on(self.tab.select, lambda: _strip(self.site), None, self.examples)
        opened = on(self.file.upload, upload, [self.file, *inputs], outputs, **options)
        # An emptied box is ready for the next photo.
        opened.then(None, None, self.file, js="() => null")
        return [
            opened,
            on(self.examples.click, example, inputs, outputs, **options),
            on(listed.success, first, [self.photo, *inputs], outputs, **options),
        ]

    def has_mixed_light(self, event: gr.EventData) -> bool:
        return self._clicked(event).mixed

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
