import io
import json
import socket

import numpy as np
import pytest

import ccbench
from ccbench.tables.predictions import write_predictions

IDS = [f"i{row}" for row in range(80)]
LIGHTS = np.random.default_rng(0).uniform(0.3, 1, (80, 3))


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CCBENCH_TOKEN", raising=False)
    for name, offset in (("truth", 0), ("good", 0.02), ("poor", 0.5)):
        (tmp_path / f"{name}.csv").write_text(write_predictions(IDS, LIGHTS + offset))
    return tmp_path


@pytest.fixture
def ok(cli, work):
    def run(command, *more):
        result = cli(*command.split(), *more)
        assert result.code == 0, result.err
        return result.out

    return run


def test_a_challenge_from_truth_file_to_final_table(ok, work, monkeypatch):
    (work / "rules.md").write_text("# Be fair")
    (work / "good.json").write_text('{"protocol": "folds", "authors": "A. Name"}')
    ok("benchmark add cup truth.csv --quota 2 --rules rules.md --deadline", "2999-03-01 23:59 AoE")
    assert "2999-03-02 11:59 UTC" in ok("benchmark list")
    token = ok("team add Lab --contact lab@example.org")
    assert len(token.split()) == 1
    monkeypatch.setenv("CCBENCH_TOKEN", token)
    assert "80 images" in ok("submit cup good.csv --check")
    assert "ranks 1 of 1" in ok("submit cup poor.csv --team Lab --method poor")
    receipt = json.loads(ok("submit cup good.csv --team Lab --method good --json --authors B"))
    assert (receipt["card"]["protocol"], receipt["card"]["authors"]) == ("folds", "B")
    ok("submit cup", ok("benchmark download cup template").strip(), "--team=New", "--method=grey")

    rows = json.loads(ok("board cup --format json"))
    assert [(row["rank"], row["method"]) for row in rows] == [(1, "good"), (2, "poor"), (3, "grey")]
    assert (rows[0]["recovery"], rows[0]["uncertainty"]) == (receipt["recovery"], None)
    assert "poor" not in ok("board cup --protocol folds --measure median")
    assert "chosen" in ok("entry choose cup 1 --team Lab")
    assert "withdrawn" in ok("entry withdraw cup 2 --team Lab")
    ok("entry hide cup 3 --reason spam")
    assert "lab@example.org" in ok("entry list cup")
    ok("entry unhide cup 3")
    ok("benchmark set cup --deadline none --invite-only")
    ok("benchmark correct cup good.csv")
    preview = ok("benchmark preview cup --format markdown")
    ok("benchmark close cup")
    assert ok("board cup --format markdown") == preview
    assert "Public rank" in preview
    ok("benchmark export cup all")
    assert len(list((work / "all").iterdir())) == 7
    assert "hide" in ok("benchmark log cup")
    assert ok("team token Lab") != token
    assert "New" in ok("team list")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("board nope", "no benchmark 'nope'"),
        ("benchmark add nope", "not in the catalogue"),
        ("benchmark add cup truth.csv", "already"),
        ("benchmark add a/b truth.csv", "cannot name a benchmark"),
        ("benchmark add new missing.csv", "missing.csv"),
        ("benchmark add new truth.csv --quota 0", "quota is 0"),
        ("benchmark add new truth.csv --open --blind", "cannot be blind"),
        ("benchmark add new truth.csv --measure best", "no measure"),
        ("benchmark set cup --deadline 2030-01-01T12:00", "time zone"),
        ("benchmark set cup", "Nothing to change"),
        ("submit cup good.csv", "--team and --method"),
        ("submit cup missing.csv --team A --method m", "missing.csv"),
        ("submit cup . --team A --method m", "directory"),
        ("submit cup good.csv --team A --method m --server example", "https://"),
        ("entry history cup --team A", "no team"),
        ("entry compare cup a b", "ranks 0 entries named 'a'"),
        ("table cup --method nope", "names no row"),
        ("score good.csv .", "the truth first"),
        ("backup saved/", "saved/board.zip"),
    ],
)
def test_a_mistake_exits_2_with_its_cause(cli, ok, command, cause):
    ok("benchmark add cup truth.csv")
    result = cli(*command.split())
    assert (result.code, result.out) == (2, "")
    assert cause in result.err


def test_a_final_phase_ranks_on_every_image_and_is_safe_until_it_opens(cli, ok, work):
    ok("benchmark add final truth.csv --blind --opens", "2999-03-05 09:00 UTC")
    assert "i79" in (work / ok("benchmark download final template").strip()).read_text()
    ok("submit final good.csv --team Équipe --method good")
    assert "on 80 private images" in ok("benchmark preview final")
    assert "opens only at 2999" in cli("benchmark", "close", "final").err
    assert "closed" not in ok("benchmark list")
    ok("benchmark export final all")
    assert (work / "all" / "00001-Equipe-good.csv").exists()


def test_predictions_in_place_of_the_truth_are_pointed_out(cli, work):
    (work / "sure.csv").write_text(write_predictions(IDS, LIGHTS, LIGHTS[:, 0]))
    assert "sure.csv is read as the truth" in cli("score", "sure.csv", "truth.csv").err
    assert not cli("score", "truth.csv", "sure.csv").err


def test_a_server_that_is_down_is_named(cli, work):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        result = cli("submit", "cup", "good.csv", "--check", "--server", url)
    assert result.code == 2
    assert f"{url}: no board answers" in result.err


def test_other_peoples_files_rank_as_published(ok, real_data):
    ok("benchmark add real --open --no-images", real_data / "gehler-shi")
    for method in ("siie", "fc4", "ffcc"):
        file = real_data / "third-party-predictions" / "gehler-shi" / f"{method}.csv"
        ok("submit real", file, "--team", method, "--method", method)
    rows = json.loads(ok("board real --format json"))
    assert [(row["method"], round(row["recovery"]["mean"], 2)) for row in rows] == [
        ("fc4", 1.65),
        ("ffcc", 1.77),
        ("siie", 2.74),
    ]


def test_entries_are_compared_and_picked_by_name(cli, ok):
    ok("benchmark add gehler-shi truth.csv --open")
    for file, method in (("good", "good[1]"), ("poor", "poor"), ("poor", "poor-again")):
        ok(f"submit gehler-shi {file}.csv --team Lab --method {method}")
    lead = ok("entry compare gehler-shi poor good[1] --measure median")
    assert "poor minus good[1], in recovery.median" in lead
    assert lead.endswith("good[1] is better.\n")
    assert "0.00 (95% interval 0.00 to 0.00).\nThe data cannot" in ok(
        "entry compare gehler-shi 2 3"
    )
    unsure = cli("entry", "compare", "gehler-shi", "1", "2", "--measure", "aurc")
    assert "no uncertainty.aurc" in unsure.err
    table = ok("table gehler-shi --format csv --method good[1] --method *-again --method FFCC")
    rows = [line.split(",")[0] for line in table.splitlines()[1:]]
    assert rows == ["good[1]", "poor-again", "FFCC"]


def test_a_deadline_in_the_past_is_pointed_out(cli, work):
    for command in (("add", "cup", "truth.csv"), ("set", "cup")):
        assert "has passed" in cli("benchmark", *command, "--deadline", "2001-03-01 12:00 UTC").err
    assert (
        cli("benchmark", "set", "cup", "--deadline", "2999-03-01 12:00 UTC").err == "Changed cup.\n"
    )


@pytest.mark.parametrize(("answer", "phase"), [("", "running"), ("y", "closed")])
def test_a_terminal_asks_before_closing_early(cli, ok, monkeypatch, answer, phase):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    ok("benchmark add cup truth.csv --deadline", "2999-03-01 12:00 UTC")
    monkeypatch.setattr("sys.stdin", Terminal(f"{answer}\n"))
    assert "until 2999-03-01" in cli("benchmark", "close", "cup").out
    assert phase in ok("benchmark list")


@pytest.mark.parametrize(
    ("lights", "slip"), [(LIGHTS[:, ::-1], "b, g, r"), (1 / LIGHTS, "the gains")]
)
def test_a_likely_slip_is_named_offline_and_never_by_a_board(cli, ok, work, lights, slip):
    (work / "slip.csv").write_text(write_predictions(IDS, lights))
    assert slip in cli("score", "truth.csv", "slip.csv").err
    assert not cli("score", "truth.csv", "poor.csv").err
    ok("benchmark add cup truth.csv")
    assert not cli("submit", "cup", "slip.csv", "--check").err


def test_a_home_without_boards_points_to_a_server(cli, work):
    assert "--server URL" in cli("submit", "cup", "good.csv", "--check").err


def test_the_version_is_printed(ok):
    assert ok("--version") == f"ccbench {ccbench.__version__}\n"
