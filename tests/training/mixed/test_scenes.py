"""The batches that the pixel-wise networks learn from."""

import shutil

import numpy as np
import pytest
import torch

from ccbench.estimators.network import weighted_mean
from ccbench.training.inputs import open_inputs
from ccbench.training.mixed.made import relit
from ccbench.training.mixed.mapped import MappedScenes
from ccbench.training.mixed.sources import source_of
from ccbench.training.mixed.things import with_things

CPU = torch.device("cpu")


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


def varies(lit):
    spread = weighted_mean((lit.light - weighted_mean(lit.light, lit.valid)).abs(), lit.valid)
    return spread.amax((1, 2, 3)) > 1e-3


def test_a_grey_scene_shows_exactly_its_light_map():
    grey = torch.rand(8, 1, 32, 32, generator=seeded()).add(0.1).expand(-1, 3, -1, -1)
    points, mixed = 0.3 * torch.randn(8, 3, 2, generator=seeded(1)), torch.arange(8) < 5
    lit = relit(seeded(), with_things(seeded(), grey, 0), points, torch.ones(8), mixed, beams=0.5)
    assert torch.allclose(lit.planes / lit.planes[:, 1:2], lit.light, atol=1e-5)
    assert varies(lit).tolist() == mixed.tolist()


def test_solids_catch_each_light_on_another_side_and_other_scenes_stay():
    scenes = torch.rand(12, 3, 32, 32, generator=seeded()) + 0.1
    surfaces, caught = with_things(seeded(), scenes, 0.5)
    built = (surfaces != scenes).flatten(1).any(1)
    assert 0 < built.sum() < len(scenes)
    assert (caught[~built] == 1).all()
    assert ((caught[built, 1] / caught[built, 0]).std((1, 2)) > 0.01).all()
    assert min(surfaces.min(), caught.min()) > 0


def test_made_scenes_hold_one_two_and_three_lights_and_follow_the_seed(scenes):
    source = source_of(open_inputs(scenes).examples, 32, CPU)
    lit, again, other = (source(seeded(seed), 64) for seed in (0, 0, 1))
    two = lit.swing.any(1)
    assert min((~varies(lit)).sum(), two.sum(), (varies(lit) & ~two).sum()) >= 2
    second = (lit.light - lit.alpha * lit.swing[..., None, None])[two]
    assert second.std((2, 3)).max() < 1e-4
    assert all(map(torch.equal, lit, again))
    assert not torch.equal(lit.planes, other.planes)
    assert all(each.isfinite().all() for each in lit)


def test_a_light_map_stays_with_its_pixels_and_is_split_into_two_lights(rooms):
    lit = source_of(open_inputs(rooms).examples, 32, CPU)(seeded(), 16)
    assert 0.9 < lit.valid.mean() < 1
    seen = (lit.planes / lit.planes[:, 1:2] / lit.light).log().abs()
    assert weighted_mean(seen, lit.valid).max() < 0.08
    second = lit.light - lit.alpha * lit.swing[..., None, None]
    assert ((second - weighted_mean(second, lit.valid)) * lit.valid).abs().max() < 0.02


def test_real_maps_and_made_scenes_share_a_batch(rooms, make_dataset):
    examples = open_inputs([rooms, make_dataset("plain", count=4)]).examples
    lit = source_of(examples, 32, CPU)(seeded(), 8)
    assert len(lit.planes) == 8
    assert varies(lit)[:6].all()


def test_lsmi_gives_its_own_weights_and_only_two_lights_are_smoothed(real_data, tmp_path):
    folder = tmp_path / "galaxy_512"
    shutil.copytree(real_data / "as-published/lsmi", folder, copy_function=shutil.copyfile)
    alpha = np.tile(np.linspace(0.2, 0.6, 256), (256, 1))
    for image in folder.glob("*_12.tiff"):
        np.save(image.with_suffix(".npy"), np.dstack([alpha, 1 - alpha]))
    examples = open_inputs(folder).examples
    stock = MappedScenes.of(examples, 32, CPU)
    assert stock.swing.any(1).tolist() == [id_.endswith("_12") for id_ in examples.ids]
    weights = stock.layers[list(examples.ids).index("Place591_12"), -1]
    assert [weights.min(), weights.max()] == pytest.approx([0.2, 0.6], abs=0.01)
