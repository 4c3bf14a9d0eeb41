"""What all handlers of one server share."""

import os
from dataclasses import dataclass, field

import gradio as gr

from ccbench.board.database import Board
from ccbench.board.memo import Memo
from ccbench.board.teams import Caller
from webapp.cache import Cache
from webapp.darkroom import Darkroom
from webapp.rates import HourlyLimit
from webapp.settings import Settings


@dataclass(frozen=True)
class Site:
    settings: Settings
    board: Board
    cache: Cache
    darkroom: Darkroom
    photos: HourlyLimit
    teams: HourlyLimit
    drawn: Memo = field(default_factory=Memo)
    """The boards' plots, which all visitors share until a board changes."""

    @classmethod
    def of(cls, settings: Settings, board: Board, cache: Cache) -> "Site":
        photos = HourlyLimit(settings.photos_per_hour, "photos")
        teams = HourlyLimit(settings.teams_per_hour, "new teams")
        return cls(settings, board, cache, Darkroom(settings), photos, teams)


def address(request: gr.Request) -> str:
    """The visitor's address. Uvicorn takes it from X-Forwarded-For for trusted proxies alone."""
    return str(request.client.host)


def on_space() -> bool:
    return gr.utils.get_space() is not None


def has_login() -> bool:
    """Off a Space, Gradio's login is a mock that signs everyone in as the host."""
    return on_space() and bool(os.environ.get("OAUTH_CLIENT_ID"))


def caller(team: str, token: str | None, profile: gr.OAuthProfile | None = None) -> Caller:
    """An account goes by its id: its name can be changed, and then taken by someone else."""
    login = f"huggingface:{profile['sub']}" if profile and has_login() else None
    return Caller(team or "", token or "", login)
