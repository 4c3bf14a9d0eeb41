import json
import stat
import time
import zipfile
from pathlib import Path

import pytest
import sqlalchemy as sa

from ccbench.board import backup_file, schema
from ccbench.board.backup import back_up, restore
from ccbench.board.backup_schedule import keep_backed_up
from ccbench.board.organiser import remove_benchmark
from ccbench.board.store import open_board
from ccbench.errors import UserError
from tests.stand_in_hub import TOKEN, stand_in_hub

REPO = "hf://datasets/lab/backups"
on_sqlite = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def rows_of(board):
    with board.reading() as db:
        return {
            table.name: db.execute(sa.select(table).order_by(*table.primary_key)).all()
            for table in schema.metadata.sorted_tables
        }


@pytest.fixture
def running(contest):
    contest.add()
    contest.send("=1+1 é", card={"authors": "A\nB", "contact": "a@b.c"}, sure=True)
    contest.send("B")
    return contest


@pytest.fixture
def file(tmp_path):
    return str(tmp_path / "backup.zip")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with stand_in_hub(monkeypatch, tmp_path) as hub:
        yield hub


def test_a_home_moves_between_databases_and_goes_on(running, new_contest, file, tmp_path):
    back_up(running.board, file)
    assert stat.S_IMODE(Path(file).stat().st_mode) == 0o600
    with open_board(tmp_path / "sqlite") as between:
        restore(between, file)
        back_up(between, file)
    moved = new_contest()
    moved.board.secret("made on opening")
    restore(moved.board, file)
    assert rows_of(moved.board) == rows_of(running.board)

    moved.truth, moved.tokens = running.truth, running.tokens
    moved.send("B", noise=0.01)
    moved.send("C", noise=0.02)
    assert moved.order()[:2] == [3, 4]


def test_a_submission_during_a_backup_neither_waits_nor_is_half_in_it(
    running, new_contest, file, monkeypatch
):
    running.board.secret("home")
    before, dump = rows_of(running.board), backup_file._dump

    def interrupted(db, table, archive):
        if table is schema.entries:
            running.send("late")
        return dump(db, table, archive)

    monkeypatch.setattr(backup_file, "_dump", interrupted)
    back_up(running.board, file)
    restored = new_contest()
    restore(restored.board, file)
    assert rows_of(restored.board) == before != rows_of(running.board)


def test_a_backup_of_the_first_release_still_restores(contest):
    """The file is never made again: a change of format or schema has to keep it working."""
    restore(contest.board, str(Path(__file__).with_name("backup-format-1.zip")))
    contest.truth = contest.labels()
    contest.send("C", noise=0.01)
    assert [place.entry.team for place in contest.standings()] == ["C", "A", "B"]


def rewritten(file, change):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file + ".bad", "w") as archive:
        for name, content in change(members).items():
            archive.writestr(name, content)
    return file + ".bad"


def test_a_damaged_backup_restores_nothing(running, new_contest, file, tmp_path):
    back_up(running.board, file)
    board, whole = new_contest().board, (tmp_path / "backup.zip").read_bytes()
    at = whole.index(b"chunks.bin") + 200
    for content in (b"", whole[:-100], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(UserError, match="damaged"):
            restore(board, str(tmp_path / "bad"))
    for member, content in (("log.jsonl", b""), ("teams.jsonl", b"{}\n"), ("chunks.bin", b"")):
        with pytest.raises(UserError, match="damaged"):
            restore(board, rewritten(file, lambda all_, m=member, c=content: all_ | {m: c}))
    later = {"manifest.json": json.dumps({"format": 2})}
    with pytest.raises(UserError, match="later release"):
        restore(board, rewritten(file, lambda members: members | later))
    assert not any(rows_of(board).values())


@on_sqlite
def test_nothing_is_replaced_that_would_be_lost(running, new_contest, file):
    with pytest.raises(UserError, match="nothing to back up"):
        back_up(new_contest().board, file)
    with pytest.raises(UserError, match="not a backup"):
        back_up(running.board, running.board.engine.url.database)
    back_up(running.board, file)
    with pytest.raises(UserError, match="not empty"):
        restore(running.board, file)
    with pytest.raises(UserError, match="another home"):
        back_up(new_contest().add().board, file)
    copy = new_contest().board
    restore(copy, file)
    running.send("C")
    back_up(running.board, file)
    with pytest.raises(UserError, match="1 more entries"):
        back_up(copy, file)


@on_sqlite
def test_the_commands(running, cli, file, monkeypatch):
    monkeypatch.setenv("CCBENCH_DATABASE_URL", running.url)
    ranking = cli("board", "cup", "--format", "json").out
    assert "entries: 2" in cli("backup", file).err
    monkeypatch.delenv("CCBENCH_DATABASE_URL")
    assert cli("restore", file + "x").code == 2
    assert cli("restore", file).code == 0
    assert cli("board", "cup", "--format", "json").out == ranking


@on_sqlite
def test_the_hub_keeps_each_backup_in_a_private_repository(running, new_contest, hub):
    back_up(running.board, REPO)
    repo = hub.repos["lab/backups"]
    first = list(repo.commits)[-1]
    running.send("C")
    back_up(running.board, REPO)
    newest, older = new_contest(), new_contest()
    restore(newest.board, REPO)
    restore(older.board, f"{REPO}@{first}")
    assert repo.private and older.count("entries") == 2
    assert rows_of(newest.board) == rows_of(running.board)
    assert not list(running.folder.glob(".backup*"))
    with pytest.raises(UserError, match="another home"):
        back_up(new_contest().add().board, REPO)


@on_sqlite
def test_nothing_is_sent_to_a_public_repository(running, hub):
    hub.add("lab/backups", private=False)
    with pytest.raises(UserError, match="is public"):
        back_up(running.board, REPO)
    assert not [request for request in hub.requests if "upload" in request or "PUT" in request]


@on_sqlite
def test_a_failed_upload_is_explained_and_leaves_the_last_backup(running, hub):
    back_up(running.board, REPO)
    saved = hub.repos["lab/backups"].files
    running.send("C")
    for request, status, message in (
        ("GET /api", 500, "answered 500"),
        ("HEAD", 503, "answered 503"),
        ("PUT", 500, "answered 500"),
        ("POST .*/batch", 403, "rights"),
        ("POST .*/commit", 429, "answered 429"),
    ):
        hub.failures = {request: status}
        with pytest.raises(UserError, match=message) as refusal:
            back_up(running.board, REPO)
        assert TOKEN not in str(refusal.value) and hub.repos["lab/backups"].files == saved


def wait_for(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


@on_sqlite
def test_a_space_saves_on_a_schedule_and_comes_back(running, new_contest, hub, monkeypatch, caplog):
    monkeypatch.setenv("CCBENCH_BACKUP", REPO)
    monkeypatch.setenv("CCBENCH_BACKUP_MINUTES", "0.001")
    hub.failures["POST .*/commit"] = 500
    with keep_backed_up(running.board):
        wait_for(lambda: "The backup failed" in caplog.text)
        hub.failures = {}
        wait_for(lambda: hub.repos["lab/backups"].files)
        running.send("C")

    commits, restarted = len(hub.repos["lab/backups"].commits), new_contest()
    with keep_backed_up(restarted.board):
        assert rows_of(restarted.board) == rows_of(running.board)
    assert len(hub.repos["lab/backups"].commits) == commits


@on_sqlite
def test_a_space_does_not_start_empty_when_its_backup_is_out_of_reach(
    running, new_contest, hub, monkeypatch
):
    back_up(running.board, REPO)
    monkeypatch.setenv("CCBENCH_BACKUP", REPO)
    board = new_contest().board
    for failure in ({"HEAD": 503}, {"HEAD": 404}, {"GET .*zip": "cut"}, {"": 401}):
        hub.failures = failure
        with pytest.raises(UserError), keep_backed_up(board):
            pytest.fail("it started")
    assert not any(rows_of(board).values())


@on_sqlite
def test_being_told_to_stop_makes_a_last_backup(running, file, monkeypatch):
    monkeypatch.setenv("CCBENCH_BACKUP", file)
    with pytest.raises(KeyboardInterrupt), keep_backed_up(running.board):
        running.send("C")
        raise KeyboardInterrupt
    assert backup_file.read_manifest(file, file).rows["entries"] == 3


def test_backups_go_on_after_a_board_is_removed(running, file):
    running.add(name="next")
    back_up(running.board, file)
    remove_benchmark(running.board, "cup", with_entries=True)
    assert back_up(running.board, file).rows["entries"] == 0
