import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ccbench.board import files, schema
from ccbench.board.database import SCHEMA_REVISION, UnavailableError
from ccbench.board.log import read_log
from ccbench.board.store import open_board
from ccbench.board.teams import add_team
from ccbench.errors import UserError


def test_the_migrations_make_the_schema(contest):
    with contest.board.reading() as db:
        context = MigrationContext.configure(db)
        assert context.get_current_revision() == SCHEMA_REVISION
        assert compare_metadata(context, schema.metadata) == []


def test_an_open_that_needs_no_migration_loads_nothing_heavy(home):
    open_board().close()
    code = (
        "import sys; from ccbench.board import exports, store, visitor; store.open_board();"
        "print(*{'alembic', 'torch', 'gradio', 'cv2', 'psycopg'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
    assert (home / "board.sqlite").stat().st_mode & 0o077 == 0


def test_openers_that_race_agree_on_one_database_and_one_secret(new_database, tmp_path):
    url = new_database()

    def start(_):
        with open_board(tmp_path, url) as board:
            return board.secret("seed")

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == 1


def test_a_later_releases_database_is_left_alone(contest):
    with contest.board.writing() as db:
        db.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="later release"):
        open_board(contest.folder, contest.url)


def test_a_file_that_is_no_database_is_named(home):
    (home / "board.sqlite").write_text("not a database " * 100)
    with pytest.raises(UserError, match=r"board\.sqlite is not a board's database"):
        open_board()


@pytest.mark.parametrize("url", ["hunter2", "mysql://u:hunter2@h/d", "postgresql://u:hunter2@h:x"])
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(UserError, match="CCBENCH_DATABASE_URL") as refusal:
        open_board(url=url)
    assert "hunter2" not in str(refusal.value)


def test_a_file_of_several_chunks_comes_back(contest, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 100)
    content, back = bytes(range(256)) * 3, io.BytesIO()
    with contest.board.writing() as db:
        files.copy_out(db, files.keep(db, io.BytesIO(content)), back)
    assert back.getvalue() == content
    assert contest.count("chunks") == 8


def test_the_log_cannot_be_changed(contest):
    add_team(contest.board, "A")
    for change in (schema.log.delete(), schema.log.update().values(detail="")):
        with pytest.raises(sa.exc.DBAPIError, match="append-only"), contest.board.writing() as db:
            db.execute(change)
    assert [(act.actor, act.act, act.detail) for act in read_log(contest.board)] == [
        ("organiser", "add team", "A")
    ]


def test_a_failing_database_gives_a_clear_error_and_recovers(contest):
    board = contest.add().board
    with (
        pytest.raises(UnavailableError, match=r"disk is full|does not answer"),
        board.writing() as db,
    ):
        if db.dialect.name == "sqlite":
            db.exec_driver_sql("PRAGMA max_page_count = 1")
            files.keep(db, io.BytesIO(bytes(100_000)))
        else:
            db.exec_driver_sql("SELECT pg_terminate_backend(pg_backend_pid())")
    board.engine.dispose()
    assert contest.send().rank == 1
