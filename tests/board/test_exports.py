import csv
import io
import json

from ccbench.board import visitor
from ccbench.board.exports import FORMATS, export

NAMES = ["=1+1", "<img src=x>", "a_b & c%"]


def test_names_stay_text_and_contacts_stay_out(contest):
    contest.add()
    for place, name in enumerate(NAMES, 1):
        card = {
            "protocol": name,
            "contact": "me@example.org",
            "trained_on_scored_images": place > 2,
        }
        contest.send(name, method=name, card=card, noise=0.02 * place**2)
    table = visitor.leaderboard(contest.board, "cup")
    texts = {format: export(table, format) for format in FORMATS}

    assert [(row["rank"], row["team"]) for row in json.loads(texts["json"])] == [
        *enumerate(NAMES, 1)
    ]
    rows = list(csv.DictReader(io.StringIO(texts["csv"])))
    for column in ("team", "method", "protocol"):
        assert [row[column] for row in rows] == ["'=1+1", *NAMES[1:]]
    assert "<" not in texts["markdown"]
    assert texts["markdown"].count(r"a\_b &amp; c%") == 3
    assert texts["latex"].count(r"a\_b \& c\%") == 3
    assert texts["latex"].count(r"\textless{}img src=x\textgreater{}") == 3
    assert "a_b & c% †" in texts["table"]
    assert "example.org" not in "".join(texts.values()) + repr(table)


def test_an_empty_board_exports(contest):
    table = visitor.leaderboard(contest.add().board, "cup")
    assert json.loads(export(table, "json")) == []
    assert all("eam" in export(table, format) for format in FORMATS if format != "json")
