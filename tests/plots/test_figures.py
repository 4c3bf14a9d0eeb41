from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from ccbench.color.arc import from_arc, to_arc
from ccbench.plots import chromaticity, errors
from ccbench.plots.canvas import save, to_svg
from ccbench.plots.chromaticity import Mark
from ccbench.plots.tradeoff import pareto_front, tradeoff

RANDOM = np.random.default_rng(0)
ERRORS = RANDOM.gamma(2, 1, 200)
LIGHTS = from_arc(RANDOM.normal(0, 4, (200, 2)))
GRID = np.stack(np.meshgrid(*[np.linspace(-20, 20, 32)] * 2), axis=-1)
BUMP = np.exp(-((GRID - 3) ** 2).sum(-1) / 8)
CURVE = (np.linspace(0.1, 1, 10), np.linspace(1, 2, 10))
FIGURES = {
    "histogram": lambda: errors.error_histogram(ERRORS),
    "summary": lambda: errors.error_summary({"Median": 1.0, "Mean": 2.0}),
    "boxes": lambda: errors.decile_boxes(np.sort(ERRORS[:50].reshape(10, 5))),
    "risk": lambda: errors.risk_coverage({"a": CURVE}, CURVE),
    "paired": lambda: errors.paired_errors(ERRORS, ERRORS[::-1]),
    "truth": lambda: chromaticity.estimates_against_truth(LIGHTS, LIGHTS[::-1]),
    "marks": lambda: chromaticity.marked_lights([Mark("a", LIGHTS[0], 2.0)], LIGHTS),
    "density": lambda: chromaticity.light_density(from_arc(GRID), BUMP, [Mark("a", LIGHTS[0])]),
}


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_written_with_its_data_in_colour(name, tmp_path):
    save(FIGURES[name](), tmp_path / "figure.png")
    pixels = np.asarray(Image.open(tmp_path / "figure.png").convert("RGB")).astype(int)
    assert (pixels[..., 2] - pixels[..., 0] > 60).sum() > 200


def test_the_front_holds_what_nothing_beats_on_both():
    costs = np.array([[2, 2], [1, 3], [3, 1], [3, 3], [1, 4]])
    assert pareto_front(costs).tolist() == [1, 0, 2]


def test_names_stay_text():
    names = ["<img src=x>", r"$\frac$ & c%"]
    svg = to_svg(tradeoff(np.array([[1.0, 2], [2, 1]]), names, ("x", "y")))
    assert set(names) <= set(ElementTree.fromstring(svg).itertext())


def test_a_mark_lies_at_its_chromaticity_with_its_radius():
    (axes,) = chromaticity.marked_lights([Mark("a", LIGHTS[0], 2.5)]).axes
    (circle,) = axes.patches
    assert circle.center == pytest.approx(to_arc(LIGHTS[0]))
    assert circle.radius == 2.5
