"""The shipped `local-density`, and the physics under it."""

from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import ccbench
from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset
from ccbench.estimators.local_density.cues import CELLS, cues_of
from ccbench.estimators.local_density.grayness import greyest_light
from ccbench.estimators.local_density.patterns import colored_patterns
from ccbench.estimators.local_density.retinex import Retinex
from ccbench.estimators.pixel_wise.planes import along_edges, color_planes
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


def test_a_pattern_takes_the_colour_that_all_surfaces_gain_across_it():
    beam = torch.zeros(1, 1, CELLS, CELLS)
    beam[..., 11:] = 1
    light = (beam - beam.mean()) * torch.tensor([0.2, -0.05])[:, None, None]
    surfaces = 0.5 * torch.randn(1, 2, 4, 4, generator=torch.Generator().manual_seed(0))
    surfaces = surfaces.repeat_interleave(8, 2).repeat_interleave(8, 3)
    patterns, everywhere = torch.cat([beam, beam.mT], 1), torch.ones_like(beam)
    found = colored_patterns(patterns, torch.full_like(light, 5), surfaces + light, everywhere)
    assert torch.allclose(found, light, atol=0.01)


def test_the_greyest_pixels_show_the_light_among_coloured_and_masked_ones():
    generator, light = torch.Generator().manual_seed(0), torch.tensor([0.3, -0.1])[:, None, None]
    surfaces = torch.rand(1, 3, 64, 64, generator=generator) * torch.tensor([1, 0.2, 1]).view(
        3, 1, 1
    )
    surfaces[..., :20, :] = 0.1 + 0.5 * torch.rand(20, 64, generator=generator)
    surfaces[..., 40:, :] = 0
    assert (greyest_light(surfaces * color_planes(light[None])) - light).abs().max() < 0.01


@pytest.mark.parametrize(
    ("matrix", "ends", "uncertainty"),
    [
        (None, [[0.5511, 0.7634, 0.337], [0.3435, 0.7574, 0.5553]], 1.1421),
        (np.diag([0.45, 1, 0.63]), [[0.5542, 0.7629, 0.3329], [0.3389, 0.7563, 0.5596]], 1.0482),
    ],
)
def test_a_file_of_the_first_design_gives_the_answers_that_it_gave(matrix, ends, uncertainty):
    method = load_method(Path(__file__).with_name("local-density-design-1.safetensors"))
    (found,) = method.estimate([LinearImage.of(room(0)[0], "raw", matrix)])
    assert found.light[16, [2, 45]] == pytest.approx(np.array(ends), abs=2e-4)
    assert found.uncertainty == pytest.approx(uncertainty, abs=2e-3)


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
