import gc
import json
import weakref

import numpy as np
import pytest

import ccbench
from ccbench.board.card import Card, card_beside, write_card
from ccbench.color.angles import angle
from ccbench.data.dataset import open_dataset
from ccbench.estimators.gray_edge import GRAY_WORLD
from ccbench.imaging.image import Image
from ccbench.methods.load import load_method
from ccbench.tables.predictions import read_predictions
from tests.methods.scenes import scenes, write_folder

IMAGES, LIGHTS = scenes(36)
FOLDS = [1, 2, 3] * 12


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "set", IMAGES, LIGHTS, fold=FOLDS)


def test_the_file_can_be_scored_and_has_a_card(cli, folder, tmp_path):
    output = tmp_path / "new" / "entry.csv"
    run = cli("predict", folder, "-o", output, "--method", "gray-world+epistemic")
    assert (run.code, run.out) == (0, "")
    table = read_predictions(output)
    assert list(table.ids) == [f"{row:03}" for row in range(36)]
    assert angle(table.lights, [GRAY_WORLD.light(image) for image in IMAGES]).max() < 0.01
    scores = json.loads(cli("score", folder, output, "--json").out)
    assert table.uncertainty.mean() == pytest.approx(scores["recovery"]["mean"], rel=0.2)
    card = card_beside(output)
    assert (card.training_data, card.protocol) == ("set", "folds")
    assert card.command == "ccbench predict set -o entry.csv --method gray-world+epistemic"


def test_no_labels_are_needed(tmp_path):
    table = ccbench.predict(write_folder(tmp_path, IMAGES[:3]))
    assert table.lights.shape == (3, 3)
    assert table.uncertainty.min() > 0


@pytest.mark.parametrize("kind", ["epistemic", "aleatoric"])
@pytest.mark.parametrize(
    ("columns", "changed", "others_move"),
    [
        ({"fold": FOLDS[:12]}, np.arange(0, 12, 3), True),
        ({"split": ["test"] * 4 + ["train"] * 8}, np.arange(4), False),
        ({"fold": FOLDS[:12], "split": ["private"] * 4 + ["public"] * 8}, np.arange(4), False),
        ({}, np.arange(4), False),
    ],
)
def test_no_rows_truth_reaches_its_prediction(tmp_path, kind, columns, changed, others_move):
    wrong = LIGHTS[:12].copy()
    wrong[changed] *= (1, 0.6, 1.5)
    before, after = (
        ccbench.predict(
            write_folder(tmp_path, IMAGES[:12], lights, **columns), method=f"gray-world+{kind}"
        ).uncertainty
        for lights in (LIGHTS[:12], wrong)
    )
    assert np.array_equal(before[changed], after[changed])
    assert np.array_equal(before, after) != others_move


def test_a_download_with_only_training_labels_is_predicted_from_them(tmp_path):
    def uncertainty(lights):
        write_folder(tmp_path, IMAGES, lights, split=["train"] * 30)
        table = ccbench.predict(tmp_path, method=load_method(GRAY_WORLD, uncertainty="epistemic"))
        assert list(table.ids) == [f"{row:03}" for row in range(30, 36)]
        return table.uncertainty.mean()

    right = np.array([GRAY_WORLD.light(image) for image in IMAGES[:30]])
    assert uncertainty(right * (1.02, 1, 1)) < 1 < 5 < uncertainty(LIGHTS[:30])


def test_an_unreadable_image_is_named_and_nothing_is_left(cli, folder, tmp_path):
    output = tmp_path / "out" / "entry.csv"
    cli("predict", folder, "-o", output, "--method", "gray-world")
    before = {path: path.read_bytes() for path in output.parent.iterdir()}
    broken = folder / "images" / "034.png"
    broken.write_bytes(broken.read_bytes()[:60])
    for target in (output, output.with_name("other.csv"), output.with_suffix(".npz")):
        run = cli("predict", folder, "-o", target, "--method", "white-point")
        assert run.code == 2
        assert "034.png" in run.err
    assert {path: path.read_bytes() for path in output.parent.iterdir()} == before


def test_a_failure_of_own_code_names_the_image(folder):
    def fails_once(pixels):
        return None if np.allclose(pixels, IMAGES[7].pixels, atol=1e-4) else [1, 1, 1]

    with pytest.raises(ccbench.UserError, match="Image 007: fails_once returned None"):
        ccbench.predict(folder, method=fails_once)


@pytest.mark.parametrize("name", ["set/gt.csv", "set/images/000.png", "set", "entry.json"])
def test_the_data_set_is_never_overwritten(cli, folder, name):
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert cli("predict", folder, "-o", folder.parent / name, "--method", "gray-world").code == 2
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


@pytest.mark.parametrize("name", ["mine.py", "mine.safetensors", "gt.csv", "cameras.csv"])
def test_code_models_and_other_labels_are_never_overwritten(folder, tmp_path, name):
    ccbench.predict(folder, tmp_path / "mine.csv", "gray-world")
    (tmp_path / name).write_text("precious")
    with pytest.raises(ccbench.UserError, match="is no prediction file"):
        ccbench.predict(folder, tmp_path / name, "gray-world")
    assert (tmp_path / name).read_text() == "precious"


def test_a_networks_output_is_taken_with_its_gradient(folder):
    import torch

    def network(pixels):
        weights = torch.tensor([2.0, 2.0, 1.0], requires_grad=True, dtype=torch.bfloat16)
        return weights * 1, weights.sum()

    table = ccbench.predict(folder, method=network)
    assert table.lights[0] == pytest.approx([2 / 3, 2 / 3, 1 / 3])
    assert table.uncertainty[0] == 5


def test_a_card_keeps_the_users_words_but_not_another_methods_facts(folder, tmp_path):
    output = tmp_path / "entry.csv"
    write_card(Card(authors="Ada", description="Mine"), output)
    ccbench.predict(folder, output, "gray-world")
    card = card_beside(output)
    assert (card.authors, card.description, card.training_data) == ("Ada", "Mine", "none")
    ccbench.predict(folder, output, lambda pixels: [1, 1, 1])
    card = card_beside(output)
    assert (card.authors, card.training_data) == ("Ada", "not stated")


def test_a_model_that_trained_on_the_images_is_marked(cli, folder, tmp_path):
    model, output = tmp_path / "model.safetensors", tmp_path / "entry.csv"
    ccbench.train("lms-committee", folder, model, uncertainty=["epistemic"])
    assert "scores here are too good" in cli("predict", folder, "-o", output, "--method", model).err
    assert card_beside(output).trained_on_scored_images
    assert card_beside(output).command.endswith("--method model.safetensors")
    ccbench.predict(write_folder(tmp_path / "new", scenes(9, seed=5)[0]), output, model)
    assert not card_beside(output).trained_on_scored_images


def test_mixed_writes_maps(cli, folder, tmp_path):
    def local(pixels):
        return pixels[::2, ::2], pixels[::2, ::2, 0]

    output = tmp_path / "maps.npz"
    ccbench.predict(folder, output, local, mixed=True)
    with np.load(output) as maps:
        assert len(maps) == 72
        assert angle(maps["003"], IMAGES[3].pixels[::2, ::2]).max() < 0.05
        assert maps["003.uncertainty"].shape == (12, 16)
    assert cli("predict", folder, "-o", output, "--method", "gray-world", "--mixed").code == 0
    with np.load(output) as maps:
        assert angle(maps["003"], GRAY_WORLD.light(IMAGES[3])).max() < 0.01
    with pytest.raises(ccbench.UserError, match="Add --mixed"):
        ccbench.predict(folder, tmp_path / "table.csv", local)
    with pytest.raises(ccbench.UserError, match=r"Name a .npz"):
        ccbench.predict(folder, tmp_path / "table.csv", local, mixed=True)


def test_large_images_are_streamed_in_order(tmp_path):
    noise = np.random.default_rng(0).uniform(0.5, 1, (150, 200, 3))
    write_folder(tmp_path, [Image.of(noise * light) for light in LIGHTS])
    seen, alive = [], []

    class Watcher:
        def estimate(self, images):
            gc.collect(0)
            alive.append(sum(each() is not None for each in seen))
            seen.extend(weakref.ref(image.mask) for image in images)
            return GRAY_WORLD.estimate(images)

    table = ccbench.predict(tmp_path, method=Watcher())
    assert angle(table.lights, LIGHTS).max() < 0.5
    assert len(alive) > 1
    assert max(alive) <= 1


def test_the_card_says_that_shipped_weights_saw_the_published_files(real_data, tmp_path):
    whole = open_dataset(real_data / "as-published" / "SimpleCube++")
    ccbench.predict(whole.subset(whole.found), tmp_path / "a.csv", "cheng")
    assert card_beside(tmp_path / "a.csv").trained_on_scored_images


LEARNER = """
import numpy as np

class Mean:
    def fit(self, images, lights):
        assert len(images) == len(lights) and images[0].ndim == 3
        self.light = lights.mean(axis=0)

    def __call__(self, pixels):
        return self.light * pixels.mean(axis=(0, 1)) ** 0.001

def planes(pixels):
    return pixels.transpose(2, 0, 1)
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(LEARNER)
    return tmp_path / "mine.py"


@pytest.mark.parametrize(("kind", "fitted_on"), [("", 20), ("+epistemic", 16)])
def test_own_code_is_fitted_on_the_training_rows_alone(cli, mine, tmp_path, kind, fitted_on):
    lights = np.where(np.arange(36)[:, None] < 20, LIGHTS, (9, 1, 1))
    folder = write_folder(tmp_path / "set", IMAGES, lights, split=["train"] * 20 + ["test"] * 16)
    command = "predict", folder, "-o", tmp_path / "p.csv", "--method", f"{mine}:Mean{kind}"
    assert "`ccbench predict --fit`" in cli(*command).err
    assert f"Fitting on {fitted_on} images" in cli(*command, "--fit").err
    table, card = read_predictions(tmp_path / "p.csv"), card_beside(tmp_path / "p.csv")
    assert list(table.ids) == [f"{row:03}" for row in range(20, 36)]
    assert angle(table.lights, LIGHTS[:20].mean(axis=0)).max() < 3
    assert (table.uncertainty is not None) == bool(kind)
    assert (card.training_data, card.protocol) == ("set", "training rows")
    assert card.command.endswith("--fit")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        (":Mean", ["--fit"], "needs rows whose split is train"),
        (":Mean", ["--fit", "--scheduler", "tcp://127.0.0.1:1"], "Leave out --scheduler"),
        (":planes", ["--fit"], "planes is none"),
        (":planes", [], "returned an array of 3 x 24 x 32"),
        ("", [], "no function is named"),
    ],
)
def test_a_mistake_with_own_code_is_named(cli, folder, mine, name, options, cause):
    run = cli(
        "predict", folder, "-o", mine.with_name("p.csv"), "--method", f"{mine}{name}", *options
    )
    assert (run.code, cause in run.err) == (2, True), run.err
