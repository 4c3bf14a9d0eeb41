import json
import shutil
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest

from ccbench import UserError, evaluate, score, train
from ccbench.board.card import card_beside, write_card
from ccbench.data.dataset import open_dataset
from ccbench.methods.model_file import read_model
from ccbench.tables.predictions import read_predictions
from ccbench.training import learner
from ccbench.training.inputs import open_inputs
from ccbench.training.protocols import PROTOCOLS

QUICK = {"steps": 2, "batch_size": 4, "uncertainty": ["epistemic"]}


def mean_colour(pixels):
    return pixels.mean(axis=(0, 1))


class Memoriser:
    """Right on every image that it was fitted on, and grey on any other."""

    fits: ClassVar[list[int]] = []

    def __init__(self):
        self.known = {}

    def fit(self, images, lights):
        self.known.update(
            {image.tobytes(): light for image, light in zip(images, lights, strict=True)}
        )
        self.fits.append(len(self.known))

    def __call__(self, pixels):
        return self.known.get(pixels.tobytes(), np.ones(3))


@pytest.fixture
def two_sets(make_dataset):
    """In the first, both cameras show some of the same scenes."""
    columns = {"camera": lambda row: "AB"[row >= 13], "group": lambda row: row // 2}
    first = make_dataset(
        "first",
        count=24,
        matrices=True,
        **columns,
        split=lambda row: "train" if row < 16 else "test",
    )
    return [first, make_dataset("second", count=12, seed=1)]


@pytest.mark.parametrize("protocol", [name for name in PROTOCOLS if name != "as-is"])
def test_no_protocol_trains_on_a_scene_that_it_scores(two_sets, protocol):
    examples = open_inputs(two_sets).examples
    parts = PROTOCOLS[protocol].parts(examples)
    for part in parts:
        assert len(part.train) and not set(part.train.groups) & set(part.test.groups)
        cameras = set(part.train.column("camera")), set(part.test.column("camera"))
        assert protocol != "per-camera" or (cameras[0] == cameras[1] and len(cameras[0]) == 1)
        assert protocol != "leave-camera-out" or not cameras[0] & cameras[1]
        assert protocol != "leave-dataset-out" or not set(part.train.owners) & set(part.test.owners)
    scored = sorted(row for part in parts for row in part.test.rows)
    assert scored == list(range(16, 24) if protocol == "split" else range(36))


def test_the_official_folds_are_used(real_data):
    parts = PROTOCOLS["folds"].parts(open_inputs(real_data / "gehler-shi").examples)
    assert [(len(part.train), len(part.test)) for part in parts] == [
        (379, 189),
        (377, 191),
        (380, 188),
    ]


def test_a_users_method_is_fitted_afresh_and_never_on_what_it_predicts(scenes, tmp_path):
    Memoriser.fits.clear()
    (result,) = evaluate(Memoriser(), scenes, tmp_path, holdout=0).results
    assert Memoriser.fits == [30, 30, 30]
    np.testing.assert_allclose(read_predictions(result.file).lights, 3**-0.5, atol=1e-6)
    assert result.card.training_data == "scenes"


def test_with_no_uncertainty_to_calibrate_a_users_method_gets_every_training_row(scenes, tmp_path):
    Memoriser.fits.clear()
    evaluate(Memoriser(), scenes, tmp_path, uncertainty=[])
    assert Memoriser.fits == [30, 30, 30]


def test_a_fit_that_changes_its_images_spoils_no_other_fold(scenes, tmp_path):
    class Balancer:
        def fit(self, images, lights):
            for image, light in zip(images, lights, strict=True):
                image.pixels[...] /= light

        def estimate(self, images):
            return [mean_colour(image.pixels) for image in images]

    ours, plain = (evaluate(m, scenes, tmp_path, uncertainty=[]) for m in (Balancer, mean_colour))
    assert ours.results[0].scores == plain.results[0].scores


@pytest.mark.parametrize(
    ("member", "told"),
    [
        ("def fit(self, images): pass", "name.fit(images, lights)"),
        ("def fit(self, images, lights): images[99]", "mine.py, line 3: IndexError"),
        ("def __init__(self, depth): pass", "needs no arguments"),
        ("def estimate(self): pass", "name.estimate(images)"),
        ("side = None", "Mine.side is None"),
    ],
)
def test_a_mistake_in_a_users_class_is_laid_at_its_door(cli, scenes, tmp_path, member, told):
    code = f"class Mine:\n    def __call__(self, pixels): return 1, 1, 1\n    {member}\n"
    (tmp_path / "mine.py").write_text(code)
    run = cli("evaluate", f"{tmp_path}/mine.py:Mine", scenes, "-o", tmp_path / "out")
    assert run.code == 2 and told in run.err
    assert "ccbench/" not in run.err.replace(str(tmp_path), "")


def test_what_the_user_wrote_in_a_card_outlives_a_second_run(scenes, tmp_path):
    def card(**options):
        return evaluate(mean_colour, scenes, tmp_path, uncertainty=[], **options).results[0].card

    write_card(replace(card(), authors="Ada", paper="Ours"), tmp_path / "mean_colour.csv")
    same, other = card(), card(seed=1)
    assert (same.authors, same.paper) == ("Ada", "Ours")
    assert (other.authors, other.paper) == ("Ada", "not stated")


def test_a_users_function_gains_uncertainty(cli, scenes, tmp_path):
    (tmp_path / "mine.py").write_text("def guess(pixels):\n    return pixels.mean(axis=(0, 1))\n")
    run = cli("evaluate", f"{tmp_path}/mine.py:guess", scenes, "-o", tmp_path / "out", "--json")
    rows = {row["method"]: row for row in json.loads(run.out)}
    assert list(rows) == ["guess", "guess+aleatoric", "guess+epistemic"]
    assert rows["guess"]["uncertainty"] is None and rows["guess+epistemic"]["uncertainty"]
    assert card_beside(tmp_path / "out" / "guess.csv").training_data == "not stated"
    with pytest.raises(UserError, match="your own code"):
        train(mean_colour, scenes, tmp_path / "model")


def test_one_training_gives_every_kind_with_cards_and_scores(cli, scenes, tmp_path):
    run = cli(
        "evaluate",
        "corrected-moments",
        scenes,
        "-o",
        tmp_path,
        "--uncertainty",
        "epistemic,dual-shot",
    )
    assert run.code == 0 and "corrected-moments+dual-shot" in run.out
    files = sorted(tmp_path.glob("*.csv"))
    first, second = map(read_predictions, files)
    np.testing.assert_allclose(first.lights, second.lights)
    assert not np.allclose(first.uncertainty, second.uncertainty)
    card = card_beside(files[0])
    assert (card.protocol, card.training_data, card.trained_on_scored_images) == (
        "folds",
        "scenes",
        False,
    )
    scores = json.loads(files[0].with_suffix(".scores.json").read_text())
    assert 0.7 < scores.pop("radius90_coverage") <= 1
    assert scores == score(scenes, files[0])


def test_a_scored_label_changes_nothing_in_its_own_fold(make_dataset, tmp_path):
    folder = make_dataset("folded", fold=lambda row: row % 3)
    before = evaluate("corrected-moments+epistemic", folder, tmp_path / "a").results[0].file
    header, *rows = (folder / "gt.csv").read_text().splitlines()
    rows[::3] = [f"folded{row},1,{row + 1},2,0" for row in range(0, 36, 3)]
    (folder / "gt.csv").write_text("\n".join([header, *rows]))
    after = evaluate("corrected-moments+epistemic", folder, tmp_path / "b").results[0].file
    old, new = (file.read_text().splitlines()[1:] for file in (before, after))
    assert old[::3] == new[::3] and old[1::3] != new[1::3]


def test_finished_folds_are_reused_until_something_changes(make_dataset, tmp_path):
    folder = make_dataset("data", fold=lambda row: row % 3)

    def stamps(**options):
        done = evaluate("lms-committee+epistemic", folder, tmp_path / "out", **options)
        return [path.stat().st_ino for path in done.models.values()]

    first = stamps()
    assert stamps() == first
    shutil.copy(folder / "images" / "data1.png", folder / "images" / "data0.png")
    second = stamps()
    assert [a == b for a, b in zip(first, second, strict=True)] == [True, False, False]
    assert not any(a == b for a, b in zip(second, stamps(holdout=0.3), strict=True))


def test_a_model_scored_on_its_training_data_is_marked(cli, scenes, make_dataset, tmp_path):
    model = tmp_path / "model.safetensors"
    train("conv-mean", scenes, model, size=48, **QUICK)
    run = cli("evaluate", model, scenes, "-o", tmp_path / "own")
    assert "* Trained on images that it is scored on." in run.out
    assert card_beside(tmp_path / "own" / "model+epistemic.csv").trained_on_scored_images
    (further,) = evaluate("conv-mean", scenes, tmp_path / "further", start=model, **QUICK).results
    assert further.card.trained_on_scored_images
    (other,) = evaluate(model, make_dataset("other", seed=7), tmp_path / "other-out").results
    assert not other.card.trained_on_scored_images


def test_the_same_images_under_another_name_are_noticed(scenes, tmp_path):
    copy = shutil.copytree(scenes, tmp_path / "copy")
    header, *rows = (copy / "gt.csv").read_text().splitlines()
    (copy / "gt.csv").write_text(
        "\n".join([header, *(row.replace(",0.", ",0.1", 1) for row in rows)])
    )
    options = {"protocol": "leave-dataset-out", "holdout": 0}
    done = evaluate("lms-committee", [scenes, copy], tmp_path / "out", **options)
    assert [result.file.parent.name for result in done.results] == ["scenes", "copy"]
    assert all(result.card.trained_on_scored_images for result in done.results)


def test_shipped_weights_start_a_fold_only_if_they_never_saw_the_data(
    scenes, make_dataset, tmp_path, monkeypatch
):
    shipped = tmp_path / "shipped.safetensors"
    train("conv-mean", scenes, shipped, size=48, **QUICK)
    monkeypatch.setattr(learner, "shipped_file", lambda *_: shipped)
    (seen,) = evaluate("conv-mean", scenes, tmp_path / "a", **QUICK).results
    assert not seen.card.trained_on_scored_images
    done = evaluate("conv-mean", make_dataset("new", seed=7), tmp_path / "b", **QUICK)
    assert done.results[0].card.training_data == "scenes, new"
    assert read_model(done.models[0, "fold 1"]).state.settings["size"] == 48


def test_shipped_weights_know_their_data_as_it_was_published(real_data, tmp_path):
    whole = open_dataset(real_data / "as-published" / "SimpleCube++")
    (result,) = evaluate("cheng", whole.subset(whole.found), tmp_path, protocol="as-is").results
    assert result.card.trained_on_scored_images


def test_a_cameras_name_cannot_lead_out_of_the_folder(make_dataset, tmp_path):
    folder = make_dataset("data", camera=lambda row: ["x/../../../up", "B"][row % 2])
    done = evaluate("gray-world", folder, tmp_path / "out", protocol="leave-camera-out", holdout=0)
    assert {path.resolve().parent for path in done.models.values()} == {tmp_path / "out" / "models"}
    assert done.results[0].card.training_data == "none"


def test_light_maps_are_evaluated_on_the_pixel_wise_track(real_data, tmp_path):
    def one_light_map(pixels):
        return np.broadcast_to(mean_colour(pixels), pixels[::8, ::8].shape), pixels.std()

    folder = real_data / "mimo" / "realworld"
    (result,) = evaluate(one_light_map, folder, tmp_path).results
    assert result.scores["uncertainty"]["pcc"] is not None
    assert (result.file.suffix, result.scores["track"], result.scores["n"]) == (
        ".npz",
        "pixel-wise",
        10,
    )


@pytest.mark.parametrize(
    ("protocol", "cause"),
    [
        ("split", "needs a split column"),
        ("leave-camera-out", "Every image is from"),
        ("leave-dataset-out", "at least two"),
        ("kfold", "Choose from folds"),
    ],
)
def test_a_protocol_that_the_data_cannot_serve_is_refused(cli, scenes, tmp_path, protocol, cause):
    run = cli("evaluate", "cheng", scenes, "-o", tmp_path / "out", "--protocol", protocol)
    assert run.code == 2 and cause in run.err


def test_an_image_is_the_same_whatever_was_read_before(scenes):
    fresh, used = (open_inputs(scenes).examples for _ in range(2))
    used.images(100)[0], used.images(23)[0]
    for side in (10, 50):
        np.testing.assert_array_equal(used.images(side)[0].pixels, fresh.images(side)[0].pixels)


@pytest.mark.parametrize("method", ["lms-committee", "chroma-density"])
def test_a_large_image_is_decoded_once(make_dataset, tmp_path, method):
    dataset, decoded = open_dataset(make_dataset("data", count=9)), []

    def enlarged(file):
        decoded.append(file)
        return np.kron(dataset.read(file), np.ones((9, 9, 1)))

    brief = {"steps": 1, "batch_size": 2} if method == "chroma-density" else {}
    train(method, replace(dataset, read=enlarged), tmp_path / "model", uncertainty=[], **brief)
    assert len(decoded) == len(dataset)
