"""Teams, and who may act for one. A token is shown once; only its hash is stored."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from ccbench.board import log
from ccbench.board.card import NOT_STATED
from ccbench.board.database import Board, upsert
from ccbench.board.names import PROJECT_TEAM, one_line, poses_as_project, skeleton, team_name
from ccbench.board.rules import now
from ccbench.board.schema import teams
from ccbench.errors import UserError

MAX_CONTACT_CHARACTERS = 200


@dataclass(frozen=True)
class Caller:
    """A visitor who says that they act for a team."""

    team: str
    token: str = field(default="", repr=False)
    login: str | None = None
    """An account that the host has verified, such as a Space's. Never what a visitor typed."""


def add_team(board: Board, name: str, contact: str | None = None) -> str:
    """Make a team that may also enter invite-only boards, and give its token."""
    name, token = usable_name(name), new_token()
    if contact is not None:
        contact = one_line(contact, "contact", MAX_CONTACT_CHARACTERS)
    with board.writing() as db:
        if not create(db, name, invited=True, token=token, contact=contact):
            raise UserError(
                f"There is a team named {find(db, name).name!r} already. Choose a name that does "
                "not look like it, or use `ccbench team token` or `ccbench team invite`."
            )
        log.record(db, "add team", name)
    return token


def replace_token(board: Board, name: str) -> str:
    """The old token, and any login that stood in for it, stop working."""
    token = new_token()
    _change(board, name, "replace token", token_hash=_hash(token), login=None)
    return token


def invite(board: Board, name: str, invited: bool = True) -> None:
    """Let a team into the invite-only boards, or take that back."""
    _change(board, name, "invite team" if invited else "revoke invitation", invited=invited)


def list_teams(board: Board) -> list[sa.Row[Any]]:
    shown = sa.select(teams.c.name, teams.c.invited, teams.c.contact, teams.c.created)
    with board.reading() as db:
        return list(db.execute(shown.where(teams.c.name != PROJECT_TEAM).order_by(teams.c.id)))


def usable_name(name: object) -> str:
    clean = team_name(name)
    if poses_as_project(clean):
        raise UserError(
            f"The name {clean!r} could pass for the project's own entries. Choose another."
        )
    return clean


def find(db: sa.Connection, name: str) -> Any:
    """The team whose name is this one or looks like it, or None."""
    return db.execute(sa.select(teams).where(teams.c.skeleton == skeleton(name))).first()


def create(
    db: sa.Connection,
    name: str,
    invited: bool,
    token: str | None = None,
    login: str | None = None,
    contact: str | None = None,
) -> bool:
    """False if the name, or one that looks like it, is taken."""
    new = upsert(db, teams).values(
        name=name,
        skeleton=skeleton(name),
        token_hash=token and _hash(token),
        login=login,
        invited=invited,
        contact=contact or NOT_STATED,
        created=now(),
    )
    return db.execute(new.on_conflict_do_nothing().returning(teams.c.id)).first() is not None


def identify(db: sa.Connection, caller: Caller) -> Any:
    """The caller's team, or None if its name is free. Anyone else's team is refused."""
    name = usable_name(caller.team)
    token = str(caller.token or "").strip()
    team = find(db, name)
    if team is None:
        if token and db.scalar(sa.select(teams.c.id).where(teams.c.token_hash == _hash(token))):
            raise UserError(
                f"There is no team named {name!r}, and this token is another team's. "
                "Check the name's spelling, or leave the token out to register a new team."
            )
        return None
    if hmac.compare_digest(team.token_hash or "", _hash(token)):
        return team
    if caller.login and caller.login == team.login:
        return team
    if token:
        raise UserError(
            f"This is not the token of the team {name!r}. Check it; the organiser can replace "
            "one that is lost."
        )
    raise UserError(
        f"The name {name!r} is taken, or looks like one that is. If the team is yours, give its "
        "token (on the command line, in $CCBENCH_TOKEN); if not, choose another name."
    )


def authenticate(db: sa.Connection, caller: Caller) -> Any:
    team = identify(db, caller)
    if team is None:
        raise UserError(f"There is no team named {team_name(caller.team)!r}. Check its spelling.")
    return team


def find_or_make(db: sa.Connection, name: str) -> Any:
    """For the organiser. A team made so has no token until they give it one."""
    if create(db, name, invited=True) and name != PROJECT_TEAM:
        log.record(db, "add team", name)
    return find_exactly(db, name)


def new_token() -> str:
    """The prefix keeps it from passing for a command's option or a spreadsheet's formula."""
    return "ccb_" + secrets.token_hex(24)


def _hash(token: str) -> str:
    """A token is 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def find_exactly(db: sa.Connection, name: str) -> Any:
    team = find(db, name)
    if team is None:
        raise UserError(f"There is no team named {name!r}. `ccbench team list` shows them all.")
    if team.name.casefold() != name.casefold():
        raise UserError(
            f"The name {name!r} looks like that of the team {team.name!r}. "
            "Spell it so, or choose a name that differs more."
        )
    return team


def _change(board: Board, name: str, act: str, **values: Any) -> None:
    with board.writing() as db:
        team = find_exactly(db, usable_name(name))
        db.execute(teams.update().where(teams.c.id == team.id).values(**values))
        log.record(db, act, team.name)
