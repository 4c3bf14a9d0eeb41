"""The shipped `local-density`, and the physics under it."""

import numpy as np
import torch
from PIL import Image

import ccbench
from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset
from ccbench.estimators.local_density.cues import CELLS, cues_of
from ccbench.estimators.local_density.retinex import Retinex
from ccbench.estimators.pixel_wise.planes import along_edges
from ccbench.imaging.image import Image as LinearImage
from ccbench.methods.load import load_method
from tests.training.mixed.rooms import room


def test_the_overall_light_moves_no_cue():
    planes = torch.rand(1, 3, 64, 64, generator=torch.Generator().manual_seed(0))
    warm = planes * torch.tensor([7.0, 5.0, 2.0])[:, None, None]
    assert torch.allclose(cues_of(planes).features, cues_of(warm).features, atol=0.05)


def test_retinex_takes_a_slope_for_light_and_a_step_for_a_surface():
    slope = torch.linspace(-0.1, 0.1, CELLS).expand(1, 2, CELLS, CELLS)
    undecided, mask = torch.zeros(1, 2, CELLS, CELLS), torch.ones(1, 1, CELLS, CELLS)
    sloped, stepped = (Retinex()(each, undecided, mask) for each in (slope, 0.5 * slope.sign()))
    assert sloped[0, 0, 0, -1] > 0.025 > 10 * stepped.abs().max()
    assert torch.allclose(Retinex()(slope.mT, undecided, mask), sloped.mT, atol=1e-5)


def test_a_map_is_enlarged_along_an_edge():
    pixels = np.ones((64, 64, 3))
    pixels[:, 32:] = 0.1
    square = np.tile(np.float32(np.arange(32) >= 16)[:, None], (32, 1, 3))
    guided, flat = (along_edges(square, LinearImage.of(each)) for each in (pixels, pixels**0))
    assert np.diff(guided[0, 31:33, 0]) > 0.65 > 0.5 >= np.diff(flat[0, 31:33, 0])


def test_it_is_the_default_and_finds_a_lamp_and_a_window():
    pixels, light = room(0, height=64, width=64)
    found = ccbench.estimate(pixels, mixed=True)
    assert angle(found.light, light).mean() < 0.5 * angle(light.mean(axis=(0, 1)), light).mean()
    assert found.maps["uncertainty"].shape == (64, 64)
    assert 0 < found.uncertainty < found.radius90


def test_under_one_light_it_mostly_gives_that_of_chroma_density(real_data):
    dataset = open_dataset(real_data / "gehler-shi")
    images = [dataset.image(id_) for id_ in dataset.ids[::12]]
    maps, lights = (load_method(n).estimate(images) for n in ("local-density", "chroma-density"))
    gaps = [angle(one.light, other.light).max() for one, other in zip(maps, lights, strict=True)]
    assert np.median(gaps) < 0.02


def test_it_beats_gray_world_on_real_mixed_light(real_data, tmp_path):
    folder, errors = real_data / "mimo/realworld", []
    for method in (None, "gray-world"):
        ccbench.predict(folder, tmp_path / "maps.npz", method, mixed=True)
        errors.append(ccbench.score(folder, tmp_path / "maps.npz")["recovery"]["mean"])
    assert errors[0] < 0.8 * errors[1]


def test_good_photos_are_left_nearly_alone(real_data):
    moves = []
    for file in sorted((real_data / "photos").iterdir())[::9]:
        photo = np.array(Image.open(file).convert("RGB"))
        moves.append(angle(ccbench.correct(photo, mixed=True), photo)[photo.any(axis=2)].mean())
    assert np.median(moves) < 1
