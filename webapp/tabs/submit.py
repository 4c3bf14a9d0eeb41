"""Check a file, submit it, and see its rank."""

from typing import Any

import gradio as gr

from ccbench.board.submitting import check_file
from ccbench.board.views import BenchmarkView
from ccbench.errors import UserError
from webapp.failures import without_paths
from webapp.page import SCORING, Page, Updates, benchmark_chooser, clicked, on, panel
from webapp.render import render
from webapp.site import caller, has_login
from webapp.submitting import submit, uploaded

_CARD = {
    "description": ("Description", "What the method does, in a line"),
    "authors": ("Authors", ""),
    "paper": ("Paper", "https://"),
    "code": ("Code", "https://"),
    "training_data": ("Training data", "Data sets with commas between them, or none"),
    "protocol": ("Protocol", "Such as folds, or camera left out"),
    "contact": ("Contact", "For the organiser alone"),
}
_SAW_IMAGES = "trained_on_scored_images"


class SubmitTab:
    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.page = page
        with gr.Row():
            with gr.Column(scale=3):
                self._form()
            with gr.Column(scale=2):
                self.new_token = panel(elem_id="new-token")
                self.result = panel(elem_id="receipt")
                self.guide = panel()
        page.follow_benchmark([tab.select], self.benchmark, self.open, [], [self.guide])
        waiting = {**SCORING, "show_progress": "minimal", "trigger_mode": "once"}
        on(self.check_button.click, self.check, [self.benchmark, self.file], self.result, **waiting)
        fields = [
            self.benchmark,
            self.file,
            self.team,
            self.method,
            self.token,
            *self.card.values(),
        ]
        outputs = [self.result, self.new_token, self.token, page.caller]
        on(self.submit_button.click, self.submit, fields, outputs, **waiting)
        on(self.result.click, self.open_entry, None, [page.entry, page.tabs])

    def _form(self) -> None:
        self.benchmark = benchmark_chooser(scale=0)
        self.file = gr.File(label="Predictions", height=150, elem_id="predictions")
        with gr.Row():
            self.team = gr.Textbox(label="Team", max_lines=1)
            self.method = gr.Textbox(label="Method", max_lines=1)
            self.token = gr.Textbox(
                label="Token", type="password", placeholder="None for a new team"
            )
        if has_login():
            gr.LoginButton("Sign in with Hugging Face instead of using a token")
        self.card: dict[str, Any] = {}
        with gr.Accordion("Card: who made it, from what, and how", open=False):
            for key, (label, hint) in _CARD.items():
                self.card[key] = gr.Textbox(label=label, placeholder=hint, max_lines=3)
            self.card[_SAW_IMAGES] = gr.Checkbox(label="It trained on images that are scored here")
        with gr.Row():
            self.check_button = gr.Button("Check the file only")
            self.submit_button = gr.Button("Submit", variant="primary", elem_id="send")

    def open(self, view: BenchmarkView) -> Updates:
        return {self.guide: render("submit_guide", view=view)}

    def check(self, name: str, file: str | None) -> str:
        try:
            checked = check_file(self.page.site.board, name, uploaded(file))
        except UserError as error:
            return _refusal(error)
        return render("checked", checked=checked, notices=map(without_paths, checked.notices))

    def submit(
        self,
        request: gr.Request,
        profile: gr.OAuthProfile | None,
        name: str,
        file: str | None,
        team: str,
        method: str,
        token: str,
        *answers: str | bool,
    ) -> Updates:
        card = dict(zip(self.card, answers, strict=True))
        sender = caller(team, token, profile)
        try:
            receipt = submit(self.page.site, request, name, file, sender, method or "", card)
        except UserError as error:
            return {self.result: _refusal(error)}
        token = receipt.token or token
        notices = map(without_paths, receipt.notices)
        return {
            self.result: render("receipt", receipt=receipt, notices=notices),
            self.new_token: render("token", receipt=receipt) if receipt.token else gr.skip(),
            self.token: token,
            self.page.caller: caller(team, token, profile),
        }

    def open_entry(self, event: gr.EventData) -> tuple[str | None, gr.Tabs]:
        return clicked(event, "entry"), gr.Tabs(selected="entry")


def _refusal(error: UserError) -> str:
    return render("refusal", title="Not accepted", message=without_paths(str(error)))
