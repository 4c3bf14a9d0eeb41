"""What the tabs share: wiring a handler, choosing a benchmark, and HTML that can be clicked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import gradio as gr
from gradio.events import Dependency

from ccbench.board import visitor
from ccbench.errors import UserError
from webapp.failures import for_page
from webapp.site import Site
from webapp.theme import STATIC

Updates: TypeAlias = dict[Any, Any]

# Work of one kind waits in one line, so that photos never hold up the boards.
READING: dict[str, Any] = {"concurrency_id": "reading", "concurrency_limit": 8}
SCORING: dict[str, Any] = {"concurrency_id": "scoring", "concurrency_limit": 2}
MODELS: dict[str, Any] = {"concurrency_id": "models", "concurrency_limit": 1}
PREVIEWS: dict[str, Any] = {"concurrency_id": "previews", "concurrency_limit": 2}
FULL_SIZE: dict[str, Any] = {"concurrency_id": "full size", "concurrency_limit": 1}
BATCHES: dict[str, Any] = {"concurrency_id": "batches", "concurrency_limit": 1}


@dataclass(frozen=True)
class Page:
    """The states are each visitor's own, and stay on the server."""

    site: Site
    tabs: gr.Tabs
    arrived: Dependency
    """The page has loaded, and has gone to the tab and the entry that its address names."""
    entry: gr.State
    benchmark: gr.State = field(default_factory=gr.State)
    caller: gr.State = field(default_factory=gr.State)

    def follow_benchmark(
        self,
        opened: Sequence[Callable[..., Dependency]],
        chooser: gr.Dropdown,
        show: Callable[..., Updates],
        inputs: Sequence[Any],
        outputs: Sequence[Any],
    ) -> list[Dependency]:
        """Call `show(view, *inputs)` when a tab opens, and when its chooser names another board."""

        def choose(request: gr.Request, name: str | None, *values: Any) -> Updates:
            name = name or request.query_params.get("benchmark", "")
            views = {view.name: view for view in visitor.benchmarks(self.site.board)}
            if not views:
                raise UserError("There is no benchmark yet. `ccbench benchmark add` makes one.")
            view = views.get(str(name), next(iter(views.values())))
            listed = gr.update(choices=list(views), value=view.name)
            return {chooser: listed, self.benchmark: view.name, **show(view, *values)}

        outputs = [chooser, self.benchmark, *outputs]
        sources = [*((event, self.benchmark) for event in opened), (chooser.input, chooser)]
        return [on(event, choose, [name, *inputs], outputs) for event, name in sources]


def on(
    event: Callable[..., Dependency],
    handler: Callable[..., Any],
    inputs: Any = None,
    outputs: Any = None,
    **options: Any,
) -> Dependency:
    """Wire a handler for the page alone. It is an endpoint all the same, and must trust nothing."""
    usual = {**READING, "show_progress": "hidden", "trigger_mode": "always_last"}
    if "show_progress" not in options:
        # Once a component has been told of progress, even hidden, the browser copies it and all
        # that it holds on each message of every later call.
        usual["show_progress_on"] = []
    return event(for_page(handler), inputs, outputs, api_visibility="private", **usual | options)


def any_of(*events: Any) -> Callable[..., Dependency]:
    return lambda *args, **options: gr.on(events, *args, **options)


def benchmark_chooser(scale: int = 1) -> gr.Dropdown:
    return gr.Dropdown(label="Benchmark", filterable=False, interactive=True, scale=scale)


def panel(value: str = "", script: str = "panel.js", **options: Any) -> gr.HTML:
    """HTML whose `data-act` elements raise its click event, with their `act` and `value`."""
    code = (STATIC / script).read_text(encoding="utf-8")
    return gr.HTML(value, js_on_load=code, apply_default_css=False, **options)


def clicked(event: gr.EventData, act: str) -> str | None:
    """The value of what was clicked in a panel, if it was meant for this act."""
    return str(event.value) if event.act == act else None
