"""Whether a board takes a file from a team now. Asked again under the board's lock, it is exact."""

from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from ccbench.board import teams
from ccbench.board.records import Benchmark, entries_of
from ccbench.board.rules import Phase, now, spell_time
from ccbench.board.schema import entries, files
from ccbench.errors import UserError
from ccbench.scoring.measures import SCORER_VERSION
from ccbench.tables.wording import counted


def require_not_closed(benchmark: Benchmark) -> None:
    if benchmark.closed:
        raise UserError(f"{benchmark.name} is closed, and its ranking is final.")


def require_scorer(benchmark: Benchmark) -> None:
    """Another process, of another release, may share the database."""
    if benchmark.edition.scorer_version != SCORER_VERSION:
        raise UserError(
            f"{benchmark.name} is scored by scorer version {benchmark.edition.scorer_version}, "
            f"and this ccbench has version {SCORER_VERSION}. Upgrade ccbench, and start it again."
        )


def require_running(benchmark: Benchmark, arrived: datetime) -> None:
    """A file that came in time counts, however long its scoring takes."""
    require_not_closed(benchmark)
    rules, phase = benchmark.rules, benchmark.rules.phase(False, arrived)
    if rules.opens and phase == Phase.UPCOMING:
        raise UserError(f"{benchmark.name} opens at {spell_time(rules.opens)}. Submit then.")
    if rules.deadline and phase == Phase.ENDED:
        raise UserError(f"The deadline of {benchmark.name} was {spell_time(rules.deadline)}.")


def admitted_team(db: sa.Connection, benchmark: Benchmark, caller: teams.Caller) -> Any:
    """The caller's team, or None for one that may register."""
    team = teams.identify(db, caller)
    if benchmark.rules.invite_only and not (team and team.invited):
        raise UserError(f"{benchmark.name} is for invited teams. Ask its organiser for a token.")
    return team


def earlier_entry(
    db: sa.Connection, benchmark: Benchmark, team_id: int, digest: str, method: str | None = None
) -> Any:
    """The team's own entry with the same file. Another team's is never looked at."""
    query = entries_of(benchmark).join(files, files.c.id == entries.c.file_id)
    query = query.where(entries.c.team_id == team_id, files.c.sha256 == digest)
    return db.execute(query if method is None else query.where(entries.c.method == method)).first()


def quota_left(db: sa.Connection, benchmark: Benchmark, team_id: int) -> int | None:
    """For this UTC day. Withdrawing an entry gives nothing back: its scores were seen."""
    quota = benchmark.rules.daily_quota
    if quota is None:
        return None
    midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
    query = sa.select(sa.func.count()).select_from(entries).where(entries.c.submitted >= midnight)
    spent = db.scalar(query.filter_by(benchmark_id=benchmark.id, team_id=team_id, spent_quota=True))
    return max(0, quota - (spent or 0))


def require_quota(db: sa.Connection, benchmark: Benchmark, team: Any) -> None:
    if quota_left(db, benchmark, team.id) == 0:
        quota = counted(benchmark.rules.daily_quota or 0, "scored submission")
        raise UserError(
            f"The team {team.name!r} has spent today's quota of {quota} on {benchmark.name}. "
            f"It starts again on {now().date() + timedelta(days=1)} at 00:00 UTC."
        )
