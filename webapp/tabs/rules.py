"""A benchmark's rules, times and downloads."""

import gradio as gr

from ccbench.board.rules import FEWEST_IMAGES
from ccbench.board.views import BenchmarkView
from webapp.page import Page, Updates, benchmark_chooser, panel
from webapp.render import render


class RulesTab:
    def __init__(self, page: Page, tab: gr.Tab) -> None:
        chooser = benchmark_chooser()
        self.facts = panel()
        self.text = gr.Markdown(visible=False, container=True, elem_classes="organiser")
        page.follow_benchmark([tab.select], chooser, self.open, [], [self.facts, self.text])

    def open(self, view: BenchmarkView) -> Updates:
        return {
            self.facts: render("rules", view=view, fewest=FEWEST_IMAGES),
            self.text: gr.update(value=view.rules.text, visible=bool(view.rules.text)),
        }
