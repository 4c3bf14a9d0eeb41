"""`ccbench serve`: the leaderboard and the demos, in a browser."""

from typing import Annotated

import typer
from typer import Option

from ccbench.cli.methods import Device
from webapp.settings import Settings

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[
        str | None, Option(help="The address to listen on. [default: 127.0.0.1; on a Space, all]")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = Settings.port,
    root_path: Annotated[str, Option(help="The sub-path under which a proxy shows the app.")] = "",
    proxy: Annotated[
        list[str] | None,
        Option(help="A proxy's address or network, whose X-Forwarded-For is believed. Repeatable."),
    ] = None,
    method: Annotated[
        list[str] | None,
        Option(help="A method that visitors may run. Repeatable. [default: the built-in ones]"),
    ] = None,
    device: Device = Settings.device,
    upload_mb: Annotated[int, Option(min=1, help="The largest upload.")] = Settings.upload_mb,
    keep_minutes: Annotated[
        float, Option(min=0.01, help="When uploads and results are deleted.")
    ] = Settings.keep_minutes,
    photos_per_hour: Annotated[
        int, Option(min=1, help="Photos that one address may send.")
    ] = Settings.photos_per_hour,
    teams_per_hour: Annotated[
        int, Option(min=1, help="Teams that one address may register.")
    ] = Settings.teams_per_hour,
) -> None:
    """Run the web app. An empty home gets the starter boards."""
    from webapp import server
    from webapp.site import on_space

    settings = Settings(
        host=host or ("0.0.0.0" if on_space() else Settings.host),
        port=port,
        root_path=root_path,
        proxies=tuple(proxy or ()),
        methods=tuple(method or ()),
        device=device,
        upload_mb=upload_mb,
        keep_minutes=keep_minutes,
        photos_per_hour=photos_per_hour,
        teams_per_hour=teams_per_hour,
    )
    server.serve(settings)
