"""Plain HTTP: the health check, and each board's exports and files."""

import threading
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse

from ccbench.board import downloads, exports, visitor
from ccbench.board.database import UnavailableError
from ccbench.errors import UserError
from ccbench.imaging.preview import image_preview
from webapp.failures import explain
from webapp.inline import jpeg
from webapp.site import Site

_PREVIEW_SIDE = 320
_EXPORTS = {
    "csv": ("csv", "text/csv"),
    "md": ("markdown", "text/markdown"),
    "tex": ("latex", "text/x-tex"),
    "json": ("json", "application/json"),
}


class _Routes:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._files: dict[tuple[str, str, str], Path] = {}
        self._writing = threading.Lock()

    def health(self) -> dict[str, str]:
        self._site.board.check()
        return {"status": "ok"}

    def export(
        self,
        name: str,
        suffix: str,
        measure: str | None = None,
        slice: str | None = None,
        protocol: str | None = None,
        training_data: str | None = None,
        unseen_only: bool = False,
    ) -> Response:
        if suffix not in _EXPORTS:
            raise UserError(f"There is no such export. Choose from {', '.join(_EXPORTS)}.")
        form, media_type = _EXPORTS[suffix]
        filters = (slice, protocol, training_data, unseen_only)
        ranking = visitor.leaderboard(self._site.board, name, measure, *filters)
        return Response(exports.export(ranking, form), media_type=media_type)

    def download(self, name: str, kind: str) -> Response:
        """A file is written once for all visitors, but its release is checked for each."""
        view = visitor.benchmark(self._site.board, name)
        if kind not in view.downloads:
            raise UserError(f"{view.name} does not offer that file now. See its rules.")
        key = (view.name, kind, view.downloads_version)
        with self._writing:
            if key not in self._files or not self._files[key].exists():
                folder = self._site.cache.new_folder()
                self._files[key] = downloads.download(self._site.board, name, kind, folder)
        return FileResponse(self._files[key], filename=self._files[key].name)

    def preview(self, name: str, image: str) -> Response:
        """A small picture of one of the images that can be downloaded."""
        small = downloads.image(self._site.board, name, image).reduced(_PREVIEW_SIDE)
        return Response(jpeg(image_preview(small)), media_type="image/jpeg")


def add_routes(app: FastAPI, site: Site) -> None:
    routes = _Routes(site)
    app.add_api_route("/healthz", routes.health, methods=["GET", "HEAD"])
    app.add_api_route("/boards/{name}/leaderboard.{suffix}", routes.export)
    app.add_api_route("/boards/{name}/preview", routes.preview)
    app.add_api_route("/boards/{name}/{kind}", routes.download)
    for kind in (UserError, OSError):
        app.add_exception_handler(kind, _refuse)


def _refuse(_: Request, error: Exception) -> Response:
    status = 503 if isinstance(error, UnavailableError | OSError) else 404
    return JSONResponse({"detail": explain(error)}, status)
