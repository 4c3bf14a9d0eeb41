"""`ccbench team`: the organiser's commands for teams, which all boards share."""

from typing import Annotated

import typer

from ccbench.cli.board_options import opened

app = typer.Typer(help="Make teams, and replace their tokens.", no_args_is_help=True)

Team = Annotated[str, typer.Argument(help="The team.")]


@app.command()
def add(
    name: Team, contact: Annotated[str | None, typer.Option(help="No visitor sees it.")] = None
) -> None:
    """Make a team that may enter every board, and print its token."""
    from ccbench.board.teams import add_team

    with opened() as board:
        print(add_team(board, name, contact))


@app.command()
def token(name: Team) -> None:
    """Print a new token for a team. The old one stops working."""
    from ccbench.board.teams import replace_token

    with opened() as board:
        print(replace_token(board, name))


@app.command()
def invite(
    name: Team,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the invitation back.")] = False,
) -> None:
    """Let a team that registered itself into the invite-only boards."""
    from ccbench.board import teams

    with opened() as board:
        teams.invite(board, name, not revoke)


@app.command("list")
def list_teams() -> None:
    """List the teams, with their contacts."""
    from ccbench.board import teams
    from ccbench.board.rules import spell_time
    from ccbench.tables.export import write_table

    with opened() as board:
        rows = [
            (team.name, "yes" if team.invited else "no", team.contact, spell_time(team.created))
            for team in teams.list_teams(board)
        ]
    print(write_table(("Team", "Invited", "Contact", "Since"), rows, "table"), end="")
