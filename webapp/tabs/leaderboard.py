"""The ranking of a benchmark, with its filters, its plot and its exports."""

from typing import Any, NamedTuple

import gradio as gr

from ccbench.board import visitor
from ccbench.board.views import BenchmarkView, Leaderboard
from ccbench.scoring.measures import DEFAULT_UNCERTAINTY_MEASURE, MEASURES
from webapp.page import Page, Updates, any_of, benchmark_chooser, clicked, on, panel
from webapp.ranking import ranking_plot, ranking_table
from webapp.render import render

_KINDS = ACCURACY, UNCERTAINTY = "Accuracy", "Uncertainty"


class _Asked(NamedTuple):
    """The arguments of `visitor.leaderboard`, in the order of the tab's controls."""

    measure: str
    slice: str = ""
    protocol: str = ""
    training_data: str = ""
    unseen_only: bool = False


class LeaderboardTab:
    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.page = page
        self.shown = gr.State()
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
        page, name, measures = self.page, self.benchmark, [self.kind, self.measure]
        asked: list[Any] = [self.measure, self.slice, self.protocol, self.training, self.unseen]
        typed = [self.find, *asked]
        everything = [self.shown, self.kind, *typed, self.about, self.table]
        opened = (page.arrived.then, tab.select)
        steps = page.follow_benchmark(opened, name, self.open, [self.shown, *typed], everything)
        for changed in (
            any_of(*(control.input for control in typed)),
            on(self.kind.input, self.choose_kind, [name, self.kind], measures).success,
            on(self.table.click, self.click, name, [*measures, page.entry, page.tabs]).success,
        ):
            steps.append(on(changed, self.rank, [name, *typed], self.table))
        for step in steps:
            on(step.success, self.plot, [name, *asked], self.notes)

    def open(self, view: BenchmarkView, shown: str | None, find: str, *values: Any) -> Updates:
        """Coming back to a board keeps the visitor's choices, and another board resets them."""
        asked = _Asked(*values)
        if view.name != shown or asked.slice not in ("", *view.slices):
            asked, find = _Asked(view.measure), ""
        ranking = self._ranking(view.name, asked)
        return {
            **self._measures(view, asked.measure),
            self.shown: view.name,
            self.slice: _choices("All images", view.slices, asked.slice),
            self.protocol: _choices("Any", ranking.protocols, asked.protocol),
            self.training: _choices("Any", ranking.training_sets, asked.training_data),
            self.unseen: asked.unseen_only,
            self.find: find,
            self.about: render("benchmark", view=view),
            self.table: ranking_table(ranking, find or "", asked._asdict()),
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

    def rank(self, name: str, find: str, *values: Any) -> str:
        asked = _Asked(*values)
        return ranking_table(self._ranking(name, asked), find or "", asked._asdict())

    def plot(self, name: str, *values: Any) -> str:
        ranking = self._ranking(name, _Asked(*values))
        view = ranking.benchmark
        key = (view.name, view.downloads_version, *values)
        return self.page.site.drawn.get(key, view.revision, lambda: ranking_plot(ranking))

    def _ranking(self, name: str, asked: _Asked) -> Leaderboard:
        return visitor.leaderboard(self.page.site.board, name, *asked)

    def _measures(self, view: BenchmarkView, chosen: str) -> Updates:
        kind = _kind(chosen)
        choices = [(MEASURES[key].title, key) for key in view.measures if _kind(key) == kind]
        return {self.kind: kind, self.measure: gr.update(choices=choices, value=chosen)}


def _kind(key: str) -> str:
    return UNCERTAINTY if MEASURES[key].group == "uncertainty" else ACCURACY


def _choices(everything: str, values: tuple[str, ...], chosen: str) -> object:
    """What was chosen stays on the list, even if its last entry has been withdrawn."""
    labels = {"": everything} | {value: value for value in (*values, chosen) if value}
    return gr.update(choices=[(label, value) for value, label in labels.items()], value=chosen)
