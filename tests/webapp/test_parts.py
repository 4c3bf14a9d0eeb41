"""What can be tested without a server."""

import errno
import os
import re
import time
from dataclasses import replace

import cv2
import gradio as gr
import numpy as np
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from PIL import Image

from ccbench.board.store import open_board
from ccbench.color.arc import from_arc
from ccbench.errors import UserError
from ccbench.estimators.base import Candidate, Density, Estimate
from ccbench.methods.defaults import default_method
from ccbench.methods.load import load_method
from ccbench.pipeline.controls import Controls
from tests.webapp.serving import warm_photo
from webapp import darkroom, proofs
from webapp.cache import Cache
from webapp.darkroom import Darkroom, Opening
from webapp.failures import explain, for_page
from webapp.rates import HourlyLimit
from webapp.routes import add_routes
from webapp.settings import Settings
from webapp.site import Site, caller


def test_a_limit_frees_up_as_its_hour_passes():
    now = [0.0]
    limit = HourlyLimit(3, "photos", lambda: now[0])
    limit.spend("a", 2)
    now[0] = 1800
    with pytest.raises(UserError, match="in 30 min"):
        limit.spend("a", 2)
    limit.spend("a")
    now[0] = 3600
    limit.spend("a", 2)


def test_one_ipv6_network_is_one_visitor():
    limit = HourlyLimit(1, "photos")
    limit.spend("2001:db8::1")
    limit.spend("2001:db8:0:1::1")
    with pytest.raises(UserError):
        limit.spend("2001:db8::2")


def test_old_files_go_and_so_does_the_cache_of_a_killed_server(tmp_path):
    cache, killed = (Cache(tmp_path / f"ccbench-web-{name}", 60) for name in "ab")
    folder = cache.new_folder()
    old, new, left = folder / "old.jpg", folder / "new.jpg", killed.new_folder() / "left.jpg"
    for path in (old, new, left):
        path.touch()
    for path in (old, killed.folder):
        os.utime(path, (0, time.time() - 3600))
    cache.sweep()
    assert [path.exists() for path in (old, new, left)] == [False, True, False]


def test_sliders_need_no_new_estimate_and_no_file(tmp_path, monkeypatch):
    room, opening = Darkroom(Settings()), Opening(warm_photo(tmp_path / "a.jpg"), "gray-world")
    first = room.proof(opening).after(Controls())
    monkeypatch.delattr(darkroom, "open_proof")
    opening.path.write_bytes(b"")
    assert not np.array_equal(first, room.proof(opening).after(Controls(temperature=3000)))
    opening.path.unlink()
    with pytest.raises(UserError, match="is deleted"):
        room.proof(opening)


def test_an_unsure_estimate_shows_its_density_and_its_likely_corrections(tmp_path):
    opening = Opening(warm_photo(tmp_path / "a.jpg"), "gray-world")
    lights = from_arc(np.stack(np.meshgrid(*[np.linspace(-20, 20, 9)] * 2), axis=-1))
    probability = np.zeros((9, 9))
    probability[4, 4], probability[5, 7] = 0.6, 0.4
    likely = (Candidate(lights[4, 4], 0.6), Candidate(lights[5, 7], 0.4))
    unsure = Estimate(lights[4, 4], 6, 16, density=Density(lights, probability), candidates=likely)
    proof = replace(Darkroom(Settings()).proof(opening), estimate=unsure)
    tiles = proofs.likely_corrections(proof, proofs.Work(opening, tmp_path))
    assert "60% likely" in tiles and 'data-act="candidate" data-value="2"' in tiles
    assert "choice 2" in proofs.density_plot(proof)


def test_mixed_light_shows_both_results_and_both_maps(tmp_path):
    opening = Opening(warm_photo(tmp_path / "a.jpg"), "gray-world")
    lights = np.array([[[0.8, 0.5, 0.3], [0.4, 0.6, 0.7]]]).repeat(48, 0).repeat(32, 1)
    found = Estimate(lights, 2, maps={"uncertainty": np.array([[1.0, 3.0]])})
    proof = replace(Darkroom(Settings()).proof(opening), estimate=found)
    tiles = proofs.mixed_light(proof, np.ones(3), proofs.Work(opening, tmp_path))
    one, each, light_map, _ = (
        np.asarray(Image.open(p), int) for p in re.findall('file=(.*?)"', tiles)
    )
    assert light_map[0, 0, 0] > light_map[0, 0, 2] and light_map[0, -1, 0] < light_map[0, -1, 2]
    bluer = (each - one)[..., 2] - (each - one)[..., 0]
    assert bluer[:, 0].mean() > 0 > bluer[:, -1].mean()
    assert "yellow at 3.0°" in tiles


def test_the_visitor_is_told_of_dark_counts_and_of_a_method_with_one_light(tmp_path):
    cv2.imwrite(tmp_path / "a.png", np.full((8, 8, 3), 900, np.uint16))
    room = Darkroom(Settings())
    for chosen in (True, False):
        opening = Opening(tmp_path / "a.png", "gray-world", mixed=chosen, linear=not chosen)
        card = proofs.light_card(room.proof(opening), proofs.Work(opening, tmp_path))
        assert ("very dark" in card, "finds one light" in card) == (chosen, chosen)


@pytest.mark.parametrize("mixed", [False, True])
def test_a_full_gpu_costs_one_photo_and_no_new_model(tmp_path, monkeypatch, mixed):
    import torch

    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    room, opening = Darkroom(Settings()), Opening(warm_photo(tmp_path / "a.jpg"), mixed=mixed)
    estimator = load_method(default_method(mixed)).variants["photo"].estimator
    with monkeypatch.context() as patch:
        patch.setattr(type(estimator), "estimate", full)
        with pytest.raises(UserError, match="GPU ran out of memory"):
            room.proof(opening)
    monkeypatch.setattr("ccbench.methods.load.assemble", None)
    assert room.proof(opening).estimate.light.ndim == (3 if mixed else 1)


def test_a_toast_shows_a_users_text_as_text():
    def refuse():
        raise UserError("<img src=x>")

    with pytest.raises(gr.Error, match="&lt;img src=x&gt;"):
        for_page(refuse)()


def test_a_full_disk_is_named_without_its_path():
    told = explain(OSError(errno.ENOSPC, "No space left on device", "/srv/board"))
    assert "disk is full" in told and "/srv" not in told


def test_a_login_counts_only_on_a_space(monkeypatch):
    profile = {"sub": "42"}
    monkeypatch.setenv("OAUTH_CLIENT_ID", "id")
    assert caller("team", "", profile).login is None
    monkeypatch.setenv("SYSTEM", "spaces")
    monkeypatch.setenv("SPACE_ID", "someone/board")
    assert caller("team", "", profile).login == "huggingface:42"


def test_health_follows_the_database(tmp_path):
    with open_board(tmp_path / "home") as board:
        add_routes(app := FastAPI(), Site.of(Settings(), board, Cache(tmp_path / "cache", 60)))
        assert TestClient(app).get("/healthz").status_code == 200
        board.engine.dispose()
        board.home.rename(tmp_path / "away")
        assert TestClient(app).get("/healthz").status_code == 503
        (tmp_path / "away").rename(board.home)
        assert TestClient(app).get("/healthz").status_code == 200
