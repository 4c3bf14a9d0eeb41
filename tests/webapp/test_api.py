import csv
import io
import json
import zipfile
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError
from PIL import ExifTags, Image

from tests.webapp.serving import (
    HOSTILE_NAMES,
    PUBLISHED_MEANS,
    add_board,
    make_truth,
    predictions,
    warm_photo,
    warmth,
)

TRUTH = make_truth()


@pytest.fixture
def organiser(server, cli, monkeypatch):
    monkeypatch.setenv("CCBENCH_HOME", str(server.home))
    return cli


def submit(client, board, file, *rest):
    return client.predict(board, handle_file(file), *rest, api_name="/submit")


def test_published_files_get_their_published_means(client, organiser, real_data):
    assert organiser("benchmark", "add", "real", real_data / "gehler-shi", "--open").code == 0
    token = ""
    for method in PUBLISHED_MEANS:
        file = real_data / "third-party-predictions" / "gehler-shi" / f"{method}.csv"
        token = submit(client, "real", file, "others", method, token)["token"] or token
    rows = client.predict("real", api_name="/leaderboard")
    means = {row["method"]: f"{row['recovery']['mean']:.2f}" for row in rows}
    assert list(means.items()) == list(PUBLISHED_MEANS.items())
    assert rows == json.loads(organiser("board", "real", "--format", "json").out)


def test_a_team_needs_its_token_for_everything_after_the_first_file(server, client, tmp_path):
    add_board(server.folder, "tokens", TRUTH)
    good, bad = (predictions(tmp_path, TRUTH, noise) for noise in (0.02, 0.2))
    first = submit(client, "tokens", good, "keepers", "good", "", {"protocol": "folds"})
    with pytest.raises(AppError, match="is taken"):
        submit(client, "tokens", bad, "keepers", "bad")
    second = submit(client, "tokens", bad, "keepers", "bad", first["token"])
    assert (first["rank"], second["rank"], second["token"]) == (1, 2, None)
    assert second["card"]["authors"] == "not stated"
    (filtered,) = client.predict("tokens", protocol="folds", api_name="/leaderboard")
    assert filtered["method"] == "good"

    team = ("tokens", "keepers", first["token"])
    with pytest.raises(AppError, match="not the token"):
        client.predict("tokens", "keepers", "guess", first["id"], api_name="/withdraw")
    client.predict(*team, [second["id"]], api_name="/choose_finals")
    history = client.predict(*team, first["id"], api_name="/withdraw")
    assert [(e["status"], e["final"]) for e in history["entries"]] == [
        ("listed", True),
        ("withdrawn", False),
    ]
    assert history == client.predict(*team, api_name="/history")


def test_a_refusal_names_the_file_but_not_its_folder(client, tmp_path):
    (tmp_path / "mine.csv").write_text("image,r,g,b\ni0005,1,1,1\n")
    with pytest.raises(AppError, match=r"^mine\.csv: 79 missing ids"):
        client.predict("cup", handle_file(tmp_path / "mine.csv"), api_name="/check")


def test_a_path_that_was_not_uploaded_gets_its_remedy(client):
    with pytest.raises(AppError, match="handle_file"):
        client.predict("cup", "mine.csv", api_name="/check")


def test_hostile_names_stay_text_in_every_export(server, client, tmp_path):
    add_board(server.folder, "names", TRUTH)
    for number, name in enumerate(HOSTILE_NAMES, 1):
        submit(client, "names", predictions(tmp_path, TRUTH, number / 20), name, name)
    text = {s: server.get(f"/boards/names/leaderboard.{s}").text for s in ("csv", "md", "tex")}
    teams = [row["team"] for row in csv.DictReader(io.StringIO(text["csv"]))]
    assert teams == ["'=1+1", "<img src=x>", "a_b & c%"]
    assert "<img" not in text["md"] and r"a\_b &amp; c%" in text["md"]
    assert r"a\_b \& c\%" in text["tex"]
    rows = server.get("/boards/names/leaderboard.json").json()
    assert tuple(row["team"] for row in rows) == HOSTILE_NAMES


def test_downloads_wait_for_their_release(server):
    add_board(server.folder, "later", TRUTH, images_from=datetime.now(UTC) + timedelta(days=1))
    assert server.get("/boards/later/labels").status_code == 404
    labels = server.get("/boards/cup/labels").text
    assert [row["image"] for row in csv.DictReader(io.StringIO(labels))] == list(TRUTH.ids[:5])


def test_a_pixel_wise_board_takes_maps(client, organiser, real_data, tmp_path):
    scenes = real_data / "mimo" / "realworld"
    assert organiser("benchmark", "add", "maps", scenes, "--open").code == 0
    maps = {path.stem: Image.open(path).convert("RGB") for path in scenes.glob("groundtruth/*")}
    np.savez(
        tmp_path / "maps.npz", **{id_: np.asarray(m) + np.float32(0.01) for id_, m in maps.items()}
    )
    receipt = submit(client, "maps", tmp_path / "maps.npz", "mappers", "the truth")
    assert receipt["recovery"]["mean"] < 0.05


def test_correct_removes_the_cast_and_the_place(client, tmp_path):
    photo = warm_photo(tmp_path / "warm.jpg")
    file, record = client.predict(handle_file(photo), "gray-world", api_name="/correct")
    assert warmth(photo) > 1.3 and warmth(file) == pytest.approx(1, abs=0.02)
    assert Image.open(file).size == Image.open(photo).size
    assert Image.open(photo).getexif().get_ifd(ExifTags.IFD.GPSInfo)
    exif = Image.open(file).getexif()
    assert exif[ExifTags.Base.Make] == "Testcam" and not exif.get_ifd(ExifTags.IFD.GPSInfo)
    assert (record["input"], record["output"]) == ("warm.jpg", "warm.jpg")
    assert record["temperature"] < 5000


def test_correct_needs_only_a_file(client, tmp_path):
    _, record = client.predict(handle_file(warm_photo(tmp_path / "a.jpg")), api_name="/correct")
    assert record["uncertainty"] > 0 and record["radius90"] > 0


def test_a_visitor_cannot_name_a_file_as_the_method(client, tmp_path):
    script = tmp_path / "mine.py"
    script.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nrun = lambda image: (1, 1, 1)")
    photo = handle_file(warm_photo(tmp_path / "warm.jpg"))
    with pytest.raises(AppError, match="This server has no method"):
        client.predict(photo, f"{script}:run", api_name="/correct")
    assert not (tmp_path / "ran").exists()


def test_what_is_no_photo_is_refused_by_name(client, tmp_path):
    with zipfile.ZipFile(tmp_path / "holiday.jpg", "w") as archive:
        archive.writestr("a", "b")
    with pytest.raises(AppError, match=r"^holiday\.jpg"):
        client.predict(handle_file(tmp_path / "holiday.jpg"), api_name="/correct")
