from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset
from ccbench.estimators import gray_edge
from ccbench.estimators.committee import MEMBERS
from ccbench.imaging.image import Image
from ccbench.tables.predictions import read_predictions
from tests.methods.scenes import CLASSICAL, errors, scenes

LARGE = scenes(1, size=(192, 256))[0][0]


def test_norms_of_the_unmasked_pixels():
    image = Image.of(np.array([[[1, 2, 3], [0, 0, 0], [3, 2, 5]]]))
    assert angle(gray_edge.GRAY_WORLD.light(image), [2, 2, 4]) < 1e-4
    assert angle(gray_edge.WHITE_POINT.light(image), [3, 2, 5]) < 1e-4
    assert angle(gray_edge.SHADES_OF_GRAY.light(image), np.array([82, 32, 706]) ** 0.25) < 1e-4


def test_filters_agree_with_scipy():
    def filtered(sigma, down, along):
        pixels = LARGE.pixels.astype(float)
        whole = gaussian_filter(pixels, (sigma, sigma, 0), (down, along, 0), mode="nearest")
        return whole[sigma + 1 : -sigma - 1, sigma + 1 : -sigma - 1].reshape(-1, 3)

    blurred = (filtered(9, 0, 0) ** 9).sum(axis=0) ** (1 / 9)
    first = np.hypot(filtered(6, 0, 1), filtered(6, 1, 0)).sum(axis=0)
    second = np.sqrt(filtered(1, 0, 2) ** 2 + 4 * filtered(1, 1, 1) ** 2 + filtered(1, 2, 0) ** 2)
    for member, expected in zip(MEMBERS[3:], (blurred, first, second.sum(axis=0)), strict=True):
        assert angle(member.light(LARGE), expected) < 0.05


def test_sigma_spans_the_same_part_of_a_thumbnail():
    for member in (gray_edge.GENERAL_GRAY_WORLD, gray_edge.GRAY_EDGE_1):
        unshrunk = replace(member, sigma=4 * member.sigma)
        ours, theirs = (each.light(LARGE.reduced(64)) for each in (member, unshrunk))
        assert angle(member.light(LARGE), ours) < 0.5 * angle(member.light(LARGE), theirs)


def test_the_rim_of_a_mask_is_not_an_edge():
    pixels = np.full((64, 64, 3), (0.1, 0.5, 0.1))
    pixels[:, 48:] += 0.1
    pixels[16:32, 8:24] = 0
    for member in (gray_edge.GRAY_EDGE_1, gray_edge.GRAY_EDGE_2):
        assert angle(member.light(Image.of(pixels)), [1, 1, 1]) < 0.1


def test_a_photos_clipped_highlights_are_left_out():
    pixels = np.full((20, 20, 3), (0.6, 0.4, 0.2))
    pixels[:5, :5] = 1
    assert angle(gray_edge.WHITE_POINT.light(Image.of(pixels, "photo")), [3, 2, 1]) < 1e-3


def test_on_thumbnails_each_is_as_good_as_the_reference_code(real_data):
    dataset = open_dataset(real_data / "gehler-shi")
    images, truth = [dataset.image(id_) for id_ in dataset.ids], dataset.truth
    for name, member in zip(CLASSICAL, MEMBERS, strict=True):
        theirs = read_predictions(
            real_data / f"third-party-predictions/gehler-shi/{name}.csv", truth
        )
        expected = angle(theirs.lights, truth.lights).mean()
        assert errors(member, images, truth.lights).mean() == pytest.approx(expected, rel=0.08)
