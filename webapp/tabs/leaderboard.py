"""The ranking of a benchmark, with its filters, its plot and its exports."""

from collections.abc import Iterable

import gradio as gr

from ccbench.board import visitor
from ccbench.board.views import BenchmarkView, Leaderboard
from ccbench.scoring.measures import DEFAULT_UNCERTAINTY_MEASURE, MEASURES
from webapp.page import Page, Updates, any_of, benchmark_chooser, clicked, on, panel
from webapp.ranking import ranking_plot, ranking_table
from webapp.render import render

_KINDS = ACCURACY, UNCERTAINTY = "Accuracy", "Uncertainty"


class LeaderboardTab:
    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.page = page
        with gr.Row():
            self.benchmark = benchmark_chooser()
            self.kind = gr.Radio(_KINDS, value=ACCURACY, label="Rank on", min_width=270)
            self.measure = gr.Dropdown(label="Measure", filterable=False, interactive=True)
            self.slice = gr.Dropdown(label="Slice", filterable=False, interactive=True)
        with gr.Accordion("Filter the entries", open=False), gr.Row():
            self.find = gr.Textbox(label="Team or method", placeholder="Find", max_lines=1)
            self.protocol = gr.Dropdown(label="Protocol", interactive=True)
            self.training = gr.Dropdown(label="Training data", interactive=True)
            self.unseen = gr.Checkbox(label="Hide entries that trained on the scored images")
        self.about = panel()
        self.table = panel(elem_id="ranking")
        self.notes = panel()
        self._wire(tab)

    def _wire(self, tab: gr.Tab) -> None:
        page = self.page
        filters = [self.slice, self.protocol, self.training, self.unseen]
        asked = [self.benchmark, self.measure, *filters]
        measures = [self.kind, self.measure]
        everything = [*measures, *filters, self.find, self.about, self.table]
        opened = (page.arrived.then, tab.select)
        shown = page.follow_benchmark(opened, self.benchmark, self.open, [], everything)
        choices = (self.measure, self.slice, self.protocol, self.training)
        changed = any_of(*(each.select for each in choices), self.unseen.input, self.find.input)
        shown.append(on(changed, self.rank, [self.find, *asked], self.table))
        for chosen in (
            on(self.kind.input, self.choose_kind, [self.benchmark, self.kind], measures),
            on(self.table.click, self.click, self.benchmark, [*measures, page.entry, page.tabs]),
        ):
            shown.append(on(chosen.success, self.rank, [self.find, *asked], self.table))
        for step in shown:
            on(step.success, self.plot, asked, self.notes)

    def open(self, view: BenchmarkView) -> Updates:
        ranking = visitor.leaderboard(self.page.site.board, view.name)
        return {
            **self._measures(view, view.measure),
            self.slice: _choices("All images", view.slices),
            self.protocol: _choices("Any", ranking.protocols),
            self.training: _choices("Any", ranking.training_sets),
            self.unseen: False,
            self.find: "",
            self.about: render("benchmark", view=view),
            self.table: ranking_table(ranking, "", {}),
        }

    def choose_kind(self, name: str, kind: str) -> Updates:
        view = visitor.benchmark(self.page.site.board, name)
        usual = DEFAULT_UNCERTAINTY_MEASURE if kind == UNCERTAINTY else view.measures[0]
        return self._measures(view, view.measure if _kind(view.measure) == kind else usual)

    def click(self, name: str, event: gr.EventData) -> Updates:
        """A heading ranks on its measure, and a row opens its entry."""
        if entry := clicked(event, "entry"):
            return {self.page.entry: entry, self.page.tabs: gr.Tabs(selected="entry")}
        view = visitor.benchmark(self.page.site.board, name)
        return self._measures(view, clicked(event, "measure") or view.measure)

    def rank(self, find: str, name: str, measure: str, *filters: str | bool) -> str:
        names = ("slice", "protocol", "training_data", "unseen_only")
        ranking = self._ranking(name, measure, *filters)
        return ranking_table(ranking, find or "", dict(zip(names, filters, strict=True)))

    def plot(self, name: str, measure: str, *filters: str | bool) -> str:
        return ranking_plot(self._ranking(name, measure, *filters))

    def _ranking(self, name: str, measure: str, *filters: str | bool) -> Leaderboard:
        *texts, unseen = filters
        slice, protocol, training = (str(text) if text else None for text in texts)
        board = self.page.site.board
        return visitor.leaderboard(board, name, measure, slice, protocol, training, bool(unseen))

    def _measures(self, view: BenchmarkView, chosen: str) -> Updates:
        kind = _kind(chosen)
        choices = [(MEASURES[key].title, key) for key in view.measures if _kind(key) == kind]
        return {self.kind: kind, self.measure: gr.update(choices=choices, value=chosen)}


def _kind(key: str) -> str:
    return UNCERTAINTY if MEASURES[key].group == "uncertainty" else ACCURACY


def _choices(everything: str, values: Iterable[str]) -> object:
    return gr.update(choices=[(everything, ""), *((value, value) for value in values)], value="")
