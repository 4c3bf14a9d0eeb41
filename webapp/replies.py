"""Large JSON replies that are encoded once for all who ask.

Gradio walks a plain reply in Python several times on its event loop, and keeps a copy of it for
each session. It looks into no pydantic model, and serialises one only as it sends it.
"""

import threading
from dataclasses import dataclass, field
from typing import Any

import gradio as gr
import meteorjson
from pydantic import BaseModel, model_serializer

from ccbench.board.exports import records
from ccbench.board.views import Leaderboard


@dataclass
class SharedRanking:
    """The newest answer to one question. Whoever uses it holds its lock."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    standings: object = None
    encoded: bytes = b""

    def reply(self, ranking: Leaderboard, request: gr.Request) -> BaseModel:
        """For an event with `postprocess=False`."""
        if ranking.standings is not self.standings:
            self.standings, self.encoded = ranking.standings, meteorjson.dumps(records(ranking))
        return _Reply(shared=self, queued=request.url.path.endswith("/queue/join"))


class _Reply(BaseModel):
    shared: Any
    queued: bool

    @model_serializer
    def _content(self) -> Any:
        """Only the queue's route, which `gradio_client` takes, can send text that is encoded."""
        encoded = self.shared.encoded
        return meteorjson.Fragment(encoded) if self.queued else meteorjson.loads(encoded)
