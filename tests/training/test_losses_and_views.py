import numpy as np
import pytest
import torch

from ccbench.color import angles
from ccbench.training.augment import Crops, random_views, resample
from ccbench.training.losses import LossWeights, angle, single_shot_loss
from ccbench.training.samples import Augmentation, Samples


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(0)


def test_the_angle_is_the_scorers_and_has_a_gradient_at_zero(generator):
    first, second = torch.rand(2, 50, 3, generator=generator)
    np.testing.assert_allclose(angle(first, second), angles.angle(first, second), atol=1e-3)
    exact = first.clone().requires_grad_()
    angle(exact, first).sum().backward()
    assert exact.grad.isfinite().all()


def test_the_single_shot_loss_has_the_papers_three_terms(generator):
    lights, truth = torch.rand(2, 16, 3, generator=generator)
    scores = torch.rand(16, generator=generator)
    errors = angles.angle(lights, truth)
    expected = errors.mean() + 0.5 * np.abs(errors - scores.numpy()).mean()
    expected -= 2 * np.corrcoef(errors, scores)[0, 1]
    loss = single_shot_loss(lights, scores, truth, LossWeights(0.5, 2))
    assert float(loss) == pytest.approx(expected, abs=1e-3)


def test_views_stay_inside_the_image_and_half_are_mirrored(generator):
    views = random_views(generator, 500, Crops(smallest=0.1))
    corners = torch.tensor([[1.0, 1, 1], [1, -1, 1], [-1, 1, 1], [-1, -1, 1]])
    assert (views @ corners.T).abs().max() <= 1 + 1e-6
    assert 200 < (views[..., :2].det() < 0).sum() < 300


def test_the_whole_view_is_the_image(generator):
    planes = torch.rand(1, 3, 9, 9, generator=generator)
    torch.testing.assert_close(resample(planes, torch.eye(2, 3)[None], 9), planes)


def test_augmentation_changes_image_and_label_alike(generator):
    lights = torch.rand(6, 3, generator=generator) + 0.2
    grey_walls = Samples(lights[..., None, None].expand(6, 3, 8, 8).half(), lights)
    planes, labels = grey_walls.batch(generator, 40, Augmentation(Crops(), relit=0.5, jitter=0.1))
    assert angle(planes.mean((2, 3)), labels).max() < 0.05
    assert angle(labels[:, None], lights).amin(1).mean() > 1
