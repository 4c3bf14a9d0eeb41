import json

from gradio_client import handle_file

from tests.webapp.serving import add_board, make_truth, predictions

TRUTH = make_truth()


def test_a_team_takes_part_from_the_command_line(server, cli, tmp_path, monkeypatch):
    def remote(*arguments):
        return cli(*arguments, "--team", "Far away", "--server", server.url)

    add_board(server.folder, "far", TRUTH, quota=2)
    good, fair, poor = (predictions(tmp_path, TRUTH, noise) for noise in (0.02, 0.1, 0.2))
    monkeypatch.delenv("CCBENCH_TOKEN", raising=False)
    assert "80 images" in remote("submit", "far", good, "--check").out
    token = remote("submit", "far", poor, "--method", "poor").out.rpartition("CCBENCH_TOKEN=")[2]
    stranger = remote("submit", "far", good, "--method", "good")
    assert (stranger.code, "$CCBENCH_TOKEN" in stranger.err) == (2, True)

    monkeypatch.setenv("CCBENCH_TOKEN", token.strip())
    sent = remote("submit", "far", good, "--method", "good", "--protocol", "folds", "--json")
    receipt = json.loads(sent.out)
    assert (receipt["rank"], receipt["quota_left"], receipt["card"]["protocol"]) == (1, 0, "folds")
    assert "quota" in remote("submit", "far", fair, "--method", "fair").err
    assert "chosen" in remote("entry", "choose", "far", receipt["id"]).out
    assert "withdrawn" in remote("entry", "withdraw", "far", receipt["id"]).out
    entries = json.loads(remote("entry", "history", "far", "--json").out)["entries"]
    assert [(entry["method"], entry["final"]) for entry in entries] == [
        ("good", False),
        ("poor", True),
    ]


def test_the_shared_ranking_is_fresh_and_the_same_on_every_route(server, client, tmp_path):

    add_board(server.folder, "routes", TRUTH)
    assert client.predict("routes", api_name="/leaderboard") == []
    file = handle_file(predictions(tmp_path, TRUTH, 0.1))
    client.predict("routes", file, "Routers", "m", api_name="/submit")
    rows = client.predict("routes", api_name="/leaderboard")
    assert len(rows) == 1
    assert rows == server.get("/boards/routes/leaderboard.json").json()
    call = server.post("/gradio_api/call/leaderboard", json={"data": ["routes", "", "", "", ""]})
    events = server.get(f"/gradio_api/call/leaderboard/{call.json()['event_id']}").text
    assert json.loads(events.rpartition("data: ")[2]) == [rows]
