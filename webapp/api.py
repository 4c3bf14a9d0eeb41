"""The endpoints that scripts are written against."""

from pathlib import Path
from typing import Any

import gradio as gr

from ccbench.board import exports, visitor
from ccbench.board.teams import Caller
from ccbench.errors import UserError
from ccbench.pipeline.batch import Batch
from ccbench.pipeline.controls import Controls
from webapp.darkroom import saving
from webapp.failures import for_api
from webapp.page import MODELS, READING, SCORING
from webapp.site import Site, address
from webapp.submitting import submit, uploaded


class _Endpoints:
    def __init__(self, site: Site) -> None:
        self._site = site

    def benchmarks(self) -> list[str]:
        """The names of the boards."""
        return [view.name for view in visitor.benchmarks(self._site.board)]

    def leaderboard(
        self,
        benchmark: str,
        measure: str = "",
        slice: str = "",
        protocol: str = "",
        training_data: str = "",
    ) -> list[dict[str, Any]]:
        """A board's entries, best first."""
        asked = (value or None for value in (measure, slice, protocol, training_data))
        return exports.records(visitor.leaderboard(self._site.board, benchmark, *asked))

    def submit(
        self,
        request: gr.Request,
        benchmark: str,
        file: str,
        team: str,
        method: str,
        token: str = "",
        card: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Score a file of predictions. A new team leaves the token empty, and is given one once."""
        caller = Caller(team or "", token or "")
        receipt = submit(self._site, request, benchmark, file, caller, method, card)
        return exports.receipt_record(receipt)

    def correct(
        self,
        request: gr.Request,
        file: str,
        method: str = "",
        mixed: bool = False,
        linear: bool = False,
        format: str = "",
        quality: int | None = None,
        temperature: float | None = None,
        tint: float | None = None,
        strength: float = 1.0,
    ) -> tuple[str, dict[str, Any]]:
        """Correct a photo. Gives the full-size file, with no GPS position, and its light."""
        site, path = self._site, uploaded(file)
        controls = Controls(temperature=temperature, tint=tint, strength=strength)
        corrector = site.darkroom.corrector(method, mixed, controls)
        batch = Batch(corrector, saving(format, quality), linear)
        site.photos.spend(address(request))
        (outcome,) = batch.into_folder([path], site.cache.new_folder())
        if outcome.record is None:
            raise UserError(outcome.error)
        output = Path(outcome.record["output"])
        return str(output), outcome.record | {"input": path.name, "output": output.name}


def add_endpoints(site: Site) -> None:
    endpoints = _Endpoints(site)
    with gr.Column(visible=False):
        text, file, data = gr.Textbox, gr.File, gr.JSON
        _add(endpoints.benchmarks, [], data(), READING)
        _add(endpoints.leaderboard, [text() for _ in range(5)], data(), READING)
        _add(endpoints.submit, [text(), file(), text(), text(), text(), data()], data(), SCORING)
        how = [text(), gr.Checkbox(), gr.Checkbox(), text(), gr.Number(None, precision=0)]
        controls = [gr.Number(None), gr.Number(None), gr.Number(1.0)]
        _add(endpoints.correct, [file(), *how, *controls], [file(), data()], MODELS)


def _add(handler: Any, inputs: list[Any], outputs: Any, line: dict[str, Any]) -> None:
    gr.Button().click(for_api(handler), inputs, outputs, api_name=handler.__name__, **line)
