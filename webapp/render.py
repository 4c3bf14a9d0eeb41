"""HTML from templates, which escape every value."""

from urllib.parse import quote, urlencode

import jinja2

from ccbench.board.card import NOT_STATED
from ccbench.board.rules import spell_time
from ccbench.scoring.measures import GROUPS, MEASURES
from ccbench.scoring.tracks import TRACKS
from ccbench.tables.wording import counted


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def _figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}".replace("-", "−")


def _board_url(benchmark: str, file: str, **query: object) -> str:
    """Relative to the page, so that it holds under any sub-path."""
    asked = urlencode({key: value for key, value in query.items() if value})
    return f"boards/{quote(benchmark, safe='')}/{quote(file)}{'?' if asked else ''}{asked}"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("webapp"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
)
_TEMPLATES.filters.update(figure=_figure, time=spell_time, counted=counted)
_TEMPLATES.globals.update(
    GROUPS=GROUPS, MEASURES=MEASURES, NOT_STATED=NOT_STATED, TRACKS=TRACKS, board_url=_board_url
)
