from pathlib import Path

import numpy as np
import pytest

from ccbench.data.hub import fetch_model
from ccbench.data.sources import open_source
from ccbench.data.writing import png_of
from ccbench.errors import UserError
from tests.stand_in_hub import TOKEN, stand_in_hub

TRUTH = "image,r,g,b\n" + "".join(f"{n},1,2,{n + 1}\n" for n in range(80))
FOLDER = {"gt.csv": b"image,r,g,b\na,1,2,3\n", "images/a.png": png_of(np.ones((4, 4, 3)))}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with stand_in_hub(monkeypatch, tmp_path) as hub:
        yield hub


def test_truth_and_images_come_from_a_repository(hub):
    hub.add("lab/scenes", FOLDER)
    dataset = open_source(Path("hf://datasets/lab/scenes"))
    assert (dataset.name, dataset.publication) == ("scenes", None)
    assert dataset.image("a").mask.all()


@pytest.mark.parametrize("path", ["v[1]", "v[1]/gt.csv"])
def test_only_what_lies_at_the_path_is_fetched(hub, path):
    hub.add("lab/scenes", {f"v[1]/{name}": data for name, data in FOLDER.items()} | {"big": b"x"})
    assert open_source(f"hf://datasets/lab/scenes/{path}").image("a").mask.all()
    assert not any(request.endswith("/big") for request in hub.requests)


def test_the_newest_truth_is_taken_unless_a_revision_is_named(hub):
    first = hub.add("lab/scenes", FOLDER)
    open_source("hf://datasets/lab/scenes")
    hub.repos["lab/scenes"].commit({"gt.csv": b"image,r,g,b\na,9,2,3\n"})
    assert open_source("hf://datasets/lab/scenes").truth.lights[0, 0] == 9
    assert open_source(f"hf://datasets/lab/scenes@{first}").truth.lights[0, 0] == 1
    hub.failures["GET"] = 503
    with pytest.raises(UserError, match="answered 503"):
        open_source("hf://datasets/lab/scenes")


@pytest.mark.parametrize(("private", "kind"), [(True, "held out"), (False, "open")])
def test_a_truth_that_anyone_can_get_makes_an_open_board(hub, cli, private, kind):
    hub.add("lab/truth", {"gt.csv": TRUTH.encode()}, private)
    assert f"images, {kind}" in cli("benchmark", "add", "cup", "hf://datasets/lab/truth").err


@pytest.mark.parametrize(
    ("address", "failure", "message"),
    [
        ("hf://datasets/lab/absent", {}, "no such repository"),
        ("hf://datasets/lab/scenes@v9", {}, "no such revision"),
        ("hf://datasets/lab/scenes/absent", {}, "holds nothing there"),
        ("hf://datasets/lab/scenes/../x", {}, "write the address as"),
        ("hf://lab/scenes", {}, "write the address as hf://datasets"),
        ("hf://datasets/lab/scenes", {"GET .*/a.png": "cut"}, "broke off"),
        ("hf://datasets/lab/scenes", {"GET": 403}, r"refused \(403\)"),
    ],
)
def test_failures_are_explained(hub, address, failure, message):
    hub.add("lab/scenes", FOLDER)
    hub.failures = failure
    with pytest.raises(UserError, match=message) as refusal:
        open_source(address)
    assert TOKEN not in str(refusal.value)


def test_a_private_repository_asks_for_the_token(hub, monkeypatch):
    hub.add("lab/scenes", FOLDER)
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(UserError, match="HF_TOKEN"):
        open_source("hf://datasets/lab/scenes")


def test_a_model_is_found_by_its_repository_or_its_file(hub):
    hub.add("lab/model", {"README.md": b"#", "a.safetensors": b"first"})
    assert fetch_model("hf://lab/model").read_bytes() == b"first"
    hub.repos["lab/model"].commit({"b.safetensors": b"second"})
    assert fetch_model("hf://lab/model/b.safetensors").read_bytes() == b"second"
    with pytest.raises(UserError, match="2 model files"):
        fetch_model("hf://lab/model")
