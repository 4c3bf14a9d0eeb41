"""A visitor calls every endpoint and route of two servers whose private labels alone differ."""

import json
import re
import shutil

import pytest

from ccbench.board.store import open_board
from ccbench.board.submitting import submit_as_organiser
from ccbench.board.teams import add_team
from ccbench.starter.examples import ensure_examples
from tests.webapp.serving import add_board, make_truth, predictions, serving, warm_photo

TRUTHS = [make_truth(300, 40, private_seed=seed) for seed in (1, 2)]
CLICKS = {"ranking": "measure", "history": "finals"}
_BY_CHANCE = re.compile(
    r"127\.0\.0\.1:\d+|/[^\"' =]*ccbench-web-[\w/-]+|\"app_id\": ?\"?\d+|\"server_port\": ?\d+"
    r"| at 0x\w+"
)


class Visitor:
    """Keeps the page's values as a browser would, and every reply under the name of its call."""

    def __init__(self, server, typed):
        self.server, self.typed, self.replies, self.refused = server, typed, {}, []
        self.config = server.get("/config").json()
        self.parts = {part["id"]: part["props"] for part in self.config["components"]}

    def get(self, path):
        reply = self.server.get(path)
        self.replies[path] = f"{reply.status_code} {reply.text}"

    def upload(self, path):
        (name,) = self.server.post(
            "/gradio_api/upload", files={"files": (path.name, path.read_bytes())}
        ).json()
        return {"path": name, "meta": {"_type": "gradio.FileData"}}

    def call(self, handler, data=None):
        if data is None:
            parts = (self.parts[id_] for id_ in handler["inputs"])
            data = [
                self.typed.get(p.get("elem_id") or p.get("label"), p.get("value")) for p in parts
            ]
        target = self.parts.get(handler["targets"][0][0], {}) if handler["targets"] else {}
        click = {"act": CLICKS.get(target.get("elem_id"), "example"), "value": ""}
        if target.get("elem_id") in ("correct-photo", "compare-photo"):
            click = {"path": self.typed[target["elem_id"]]["path"]}
        asked = {"fn_index": handler["id"], "data": data, "event_data": click}
        self.server.post("/gradio_api/queue/join", json=asked | {"session_hash": "s"})
        lines = self.server.get("/gradio_api/queue/data?session_hash=s").text.splitlines()
        (done,) = (json.loads(line[5:]) for line in lines if '"process_completed"' in line)
        answer = done["output"].get("data") or []
        if not done["success"]:
            self.refused.append(done["output"]["error"])
        self.replies[f"call {handler['id']}, {len(self.replies)}"] = json.dumps(answer)
        for id_, value in zip(handler["outputs"], answer, strict=False):
            is_update = isinstance(value, dict) and value.get("__type__") == "update"
            self.parts[id_] |= value if is_update else {"value": value}


def visit(folder, truth, files):
    add_board(folder, "cup", truth)
    shutil.copytree(files / "examples", folder / "home" / "examples")
    with open_board(folder / "home") as board:
        token, seed = add_team(board, "us", "us@example.org"), board.secret("starter seed")
        submit_as_organiser(board, "cup", predictions(folder, TRUTHS[0], 0.1), "them", "theirs")
    with serving(folder, "--method", "gray-world+epistemic") as server:
        visitor = Visitor(server, {"Team": "us", "Token": token})
        file, photo = (
            visitor.upload(predictions(folder, TRUTHS[0], 0.05)),
            visitor.upload(files / "a.jpg"),
        )
        visitor.typed |= {"predictions": file, "batch-files": [photo]}
        visitor.typed |= {"correct-photo": photo, "compare-photo": photo}
        team = ["cup", "us", token]
        scripted = {
            "benchmarks": [],
            "submit": ["cup", file, "us", "ours", token, {"contact": "us@example.org"}],
            "check": ["cup", file],
            "leaderboard": ["cup", "aurc", "place=indoor", "", ""],
            "history": team,
            "choose_finals": [*team, [2]],
            "correct": [photo, "", False, False, "", None, None, None, 1],
            "withdraw": [*team, 2],
        }
        handlers = [each for each in visitor.config["dependencies"] if each["backend_fn"]]
        public = {each["api_name"]: each for each in handlers if each["api_visibility"] == "public"}
        assert set(public) == set(scripted)
        for name in list(scripted)[:-1]:
            visitor.call(public[name], scripted[name])
        for handler in handlers:
            if handler["api_visibility"] != "public":
                visitor.call(handler)
        for path in _routes(server):
            visitor.get(path)
        visitor.call(public["withdraw"], scripted["withdraw"])
    return visitor, (token, seed, "us@example.org", "SQLite format", str(server.home))


def _routes(server):
    yield from ("/", "/config", "/healthz", "/gradio_api/info", "/gradio_api/openapi.json")
    for suffix in ("csv", "md", "tex", "json"):
        for query in ("", "?measure=aurc", "?slice=place=indoor", "?slice=split=private"):
            yield f"/boards/cup/leaderboard.{suffix}{query}"
    for kind in ("template", "labels", "images", "truth", "preview?image=i0344"):
        yield f"/boards/cup/{kind}"
    for path in (server.home / "board.sqlite", server.folder / "cup-truth.csv"):
        assert server.get(f"/gradio_api/file={path}").status_code == 404


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    files = tmp_path_factory.mktemp("files")
    ensure_examples(files / "examples")
    warm_photo(files / "a.jpg")
    return [visit(tmp_path_factory.mktemp("twin"), truth, files) for truth in TRUTHS]


def test_private_labels_change_no_byte_and_no_reply_holds_a_secret(visits):
    (first, secrets), (second, _) = visits
    assert not [error for error in first.refused if not error or "server failed" in error]
    everything = "".join(first.replies.values())
    assert all(seen in everything for seen in ("Risk and coverage", "Is the lead real", "Withdraw"))
    assert first.replies.keys() == second.replies.keys()
    for call, reply in first.replies.items():
        assert _BY_CHANCE.sub("", reply) == _BY_CHANCE.sub("", second.replies[call]), call

    labels = [repr(value)[:10] for value in TRUTHS[0].scored().lights.ravel().tolist()]
    assert repr(TRUTHS[0].lights[0, 0].item())[:10] in first.replies["/boards/cup/labels"]
    assert not [secret for secret in (*secrets, *labels) if secret in everything]
