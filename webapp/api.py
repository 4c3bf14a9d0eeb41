"""The endpoints that scripts are written against."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import gradio as gr

from ccbench.board import exports, history, visitor
from ccbench.board.memo import Memo
from ccbench.board.submitting import check_file
from ccbench.errors import UserError
from ccbench.pipeline.batch import Batch
from ccbench.pipeline.controls import Controls
from webapp.darkroom import saving
from webapp.failures import for_api
from webapp.page import MODELS, READING, SCORING
from webapp.replies import SharedRanking
from webapp.site import Site, address, caller
from webapp.submitting import submit, uploaded


class _Endpoints:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._rankings = Memo()

    def benchmarks(self) -> list[str]:
        """The names of the boards."""
        return [view.name for view in visitor.benchmarks(self._site.board)]

    def leaderboard(
        self,
        request: gr.Request,
        benchmark: str,
        measure: str | None = None,
        slice: str | None = None,
        protocol: str | None = None,
        training_data: str | None = None,
    ) -> object:
        """A board's entries, best first."""
        asked = (benchmark, measure, slice, protocol, training_data)
        shared = self._rankings.get(asked, 0, SharedRanking)
        with shared.lock:
            return shared.reply(visitor.leaderboard(self._site.board, *asked), request)

    def submit(
        self,
        request: gr.Request,
        benchmark: str,
        file: str,
        team: str,
        method: str,
        token: str | None = None,
        card: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Score a file of predictions. A new team leaves the token empty, and is given one once."""
        receipt = submit(self._site, request, benchmark, file, caller(team, token), method, card)
        return exports.receipt_record(receipt)

    def check(self, benchmark: str, file: str) -> dict[str, Any]:
        """Whether a file would be accepted. Nothing is scored or spent."""
        return asdict(check_file(self._site.board, benchmark, uploaded(file)))

    def history(self, benchmark: str, team: str, token: str) -> dict[str, Any]:
        """A team's own entries, newest first."""
        found = history.history(self._site.board, benchmark, caller(team, token))
        return exports.history_record(found)

    def withdraw(self, benchmark: str, team: str, token: str, entry_id: int) -> dict[str, Any]:
        """Take an entry off the board, and give the team's history."""
        found = history.withdraw(self._site.board, benchmark, caller(team, token), entry_id)
        return exports.history_record(found)

    def choose_finals(
        self, benchmark: str, team: str, token: str, entry_ids: list[int]
    ) -> dict[str, Any]:
        """Name the entries for the final ranking; none means the default. Gives the history."""
        if not isinstance(entry_ids, list) or not all(type(id_) is int for id_ in entry_ids):
            raise UserError("The entries are not a list of ids. Write them as in [12, 15].")
        found = history.choose_finals(self._site.board, benchmark, caller(team, token), entry_ids)
        return exports.history_record(found)

    def correct(
        self,
        request: gr.Request,
        file: str,
        method: str | None = None,
        mixed: bool = False,
        linear: bool = False,
        format: str | None = None,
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


def add_endpoints(site: Site) -> gr.Column:
    """Call it first: Gradio names every handler after its function, and numbers later namesakes."""
    endpoints = _Endpoints(site)
    with gr.Column(visible=False, render=False) as hidden:
        text, file, data = gr.Textbox, gr.File, gr.JSON
        _add(endpoints.benchmarks, [], data(), READING)
        encoded = READING | {"postprocess": False}
        _add(endpoints.leaderboard, [text() for _ in range(5)], data(), encoded)
        _add(endpoints.submit, [text(), file(), text(), text(), text(), data()], data(), SCORING)
        _add(endpoints.check, [text(), file()], data(), SCORING)
        _add(endpoints.history, [text(), text(), text()], data(), READING)
        _add(endpoints.withdraw, [text(), text(), text(), gr.Number(precision=0)], data(), SCORING)
        _add(endpoints.choose_finals, [text(), text(), text(), data()], data(), SCORING)
        how = [text(), gr.Checkbox(), gr.Checkbox(), text(), gr.Number(None, precision=0)]
        controls = [gr.Number(None), gr.Number(None), gr.Number(1.0)]
        _add(endpoints.correct, [file(), *how, *controls], [file(), data()], MODELS)
    return hidden


def _add(handler: Any, inputs: list[Any], outputs: Any, line: dict[str, Any]) -> None:
    gr.Button().click(for_api(handler), inputs, outputs, api_name=handler.__name__, **line)
