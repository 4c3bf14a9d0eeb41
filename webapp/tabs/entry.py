"""One entry in depth, and beside another."""

import gradio as gr

from ccbench.board import visitor
from ccbench.board.views import BenchmarkView
from webapp.page import Page, Updates, benchmark_chooser, on, panel
from webapp.render import render


class EntryTab:
    """Matplotlib is imported with the first plot, so that the server starts sooner."""

    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.page = page
        with gr.Row():
            chooser = benchmark_chooser()
            self.entry = gr.Dropdown(label="Entry", interactive=True, scale=2, min_width=260)
        self.card = panel(elem_id="card")
        plots = panel(elem_id="entry-plots")
        self.other = gr.Dropdown(label="Compare with", interactive=True)
        comparison = panel(elem_id="comparison")
        outputs = [self.entry, self.other, self.card, page.entry]
        shown = page.follow_benchmark([tab.select], chooser, self.open, [page.entry], outputs)
        shown.append(on(self.entry.input, self.choose, [chooser, self.entry], outputs))
        pair = [chooser, self.entry, self.other]
        for step in shown:
            drawn = on(step.success, self.plots, [chooser, self.entry], plots)
            on(drawn.success, self.compare, pair, comparison)
        on(self.other.input, self.compare, pair, comparison)

    def open(self, view: BenchmarkView, wanted: str | None) -> Updates:
        """The wanted entry, else the best; beside it the best, else the second."""
        ranking = visitor.leaderboard(self.page.site.board, view.name)
        standings = {str(each.entry.id): each for each in ranking.standings}
        chosen = wanted if wanted in standings else next(iter(standings), None)
        choices = [
            (f"{each.rank or '–'}. {each.entry.method} ({each.entry.team})", key)
            for key, each in standings.items()
        ]
        others = [choice for choice in choices if choice[1] != chosen and view.shown_images]
        rival = others[0][1] if others else None
        return {
            self.entry: gr.update(choices=choices, value=chosen),
            self.other: gr.update(choices=others, value=rival, visible=bool(others)),
            self.card: render("entry", ranking=ranking, standing=standings.get(chosen or "")),
            self.page.entry: chosen,
        }

    def choose(self, name: str, entry: str) -> Updates:
        return self.open(visitor.benchmark(self.page.site.board, name), entry)

    def plots(self, name: str, entry: str | None) -> str:
        from webapp.details import entry_plots

        if not entry:
            return ""
        site = self.page.site
        details = visitor.entry(site.board, name, int(entry))
        view = details.benchmark
        key = (view.name, details.entry.id, view.downloads, view.downloads_version)
        return site.drawn.get(key, view.revision, lambda: entry_plots(details))

    def compare(self, name: str, entry: str | None, other: str | None) -> str:
        from webapp.details import comparison_panel

        if not (entry and other):
            return ""
        return comparison_panel(visitor.compare(self.page.site.board, name, int(entry), int(other)))
