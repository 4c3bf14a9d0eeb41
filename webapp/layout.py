"""The page as a whole: its head, and its tabs in order."""

from pkgutil import resolve_name

import gradio as gr

from webapp.api import add_endpoints
from webapp.page import Page, on, panel
from webapp.render import render
from webapp.site import Site

MAX_WAITING = 200
MAX_SESSIONS = 1000

# A tab's id is its module in `webapp.tabs`, whose class is called with the page and the `gr.Tab`.
TABS = {
    "leaderboard": ("Leaderboard", "LeaderboardTab"),
    "entry": ("Entry", "EntryTab"),
    "submit": ("Submit", "SubmitTab"),
    "correct": ("Correct", "CorrectTab"),
    "compare": ("Side by side", "CompareTab"),
    "team": ("My team", "TeamTab"),
    "rules": ("Rules and data", "RulesTab"),
}


def build_page(site: Site) -> gr.Blocks:
    with gr.Blocks(title="ccbench", analytics_enabled=False) as blocks:
        endpoints = add_endpoints(site)
        panel(render("head"))
        entry, tabs = gr.State(), gr.Tabs(elem_id="tabs")
        arrived = on(blocks.load, _arrive, None, [entry, tabs])
        page = Page(site, tabs, arrived, entry)
        with tabs:
            for name, (label, builder) in TABS.items():
                with gr.Tab(label, id=name, elem_id=name) as tab:
                    resolve_name(f"webapp.tabs.{name}:{builder}")(page, tab)
        endpoints.render()  # last, since the browser finds a component by searching from the top
    blocks.state_session_capacity = MAX_SESSIONS
    return blocks.queue(api_open=False, max_size=MAX_WAITING)


def _arrive(request: gr.Request) -> tuple[object, ...]:
    """Follow a link such as `?benchmark=starter&entry=3` or `?tab=correct`."""
    asked = dict(request.query_params)
    tab = asked.get("tab", "entry" if "entry" in asked else None)
    selected = gr.Tabs(selected=tab) if tab in TABS else gr.skip()
    return asked.get("entry"), selected
