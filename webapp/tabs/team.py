"""A team's own entries: their history, withdrawing one, and choosing the final ones."""

import gradio as gr

from ccbench.board import history
from ccbench.board.teams import Caller
from ccbench.board.views import BenchmarkView
from ccbench.errors import UserError
from webapp.page import SCORING, Page, Updates, any_of, benchmark_chooser, clicked, on, panel
from webapp.render import render
from webapp.site import caller


class TeamTab:
    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.page = page
        with gr.Row():
            chooser = benchmark_chooser()
            self.team = gr.Textbox(label="Team", max_lines=1)
            self.token = gr.Textbox(label="Token", type="password")
        button = gr.Button("Show our entries", variant="primary", elem_classes="fitted")
        self.entries = panel(elem_id="history")
        outputs = [self.team, self.token, self.entries]
        page.follow_benchmark([tab.select], chooser, self.open, [page.caller], outputs)
        asked = any_of(button.click, self.token.submit)
        inputs = [page.caller, chooser, self.team, self.token]
        on(asked, self.sign_in, inputs, [page.caller, self.entries])
        on(self.entries.click, self.act, [chooser, page.caller], self.entries, **SCORING)

    def open(self, view: BenchmarkView, known: Caller | None) -> Updates:
        if known is None:
            return {self.entries: render("history", history=None)}
        return {
            self.team: known.team,
            self.token: gr.update(placeholder="Remembered until you leave the page"),
            self.entries: self._history(view.name, known),
        }

    def sign_in(
        self,
        profile: gr.OAuthProfile | None,
        known: Caller | None,
        name: str,
        team: str,
        token: str,
    ) -> tuple[Caller, str]:
        asking = (
            known if known and known.team == team and not token else caller(team, token, profile)
        )
        return asking, self._history(name, asking)

    def act(self, name: str, known: Caller | None, event: gr.EventData) -> str:
        if known is None:
            raise UserError("Give your team's name and token first.")
        board = self.page.site.board
        if entry := clicked(event, "withdraw"):
            history.withdraw(board, name, known, int(entry))
        elif (finals := clicked(event, "finals")) is not None:
            history.choose_finals(board, name, known, [int(each) for each in finals.split()])
        return self._history(name, known)

    def _history(self, name: str, asking: Caller) -> str:
        try:
            return render("history", history=history.history(self.page.site.board, name, asking))
        except UserError as error:
            return render("refusal", title="Not shown", message=str(error))
