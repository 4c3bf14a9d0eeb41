import io
import zipfile
from dataclasses import replace
from datetime import timedelta

import cv2
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from ccbench.board import benchmarks, downloads, finals, visitor
from ccbench.board.benchmarks import NameTakenError, add_benchmark, change_images, change_rules
from ccbench.board.card import Card, write_card
from ccbench.board.corrections import correct_truth
from ccbench.board.downloads import download
from ccbench.board.editions import ground_of
from ccbench.board.log import read_log
from ccbench.board.records import find_benchmark
from ccbench.board.rules import Rules, now
from ccbench.color.angles import angle
from ccbench.data.dataset import Dataset, open_dataset
from ccbench.errors import UserError
from ccbench.tables.truth import read_truth, write_truth


def test_a_secret_half_of_the_groups_is_private(contest):
    truth = contest.labels(0, 60, 60)
    twins = replace(truth, lights=truth.lights[np.arange(120) // 2], columns={})
    halves = []
    for name in ("one", "two"):
        contest.add(twins, name)
        with contest.board.reading() as db:
            ground = ground_of(contest.board, db, find_benchmark(db, name).edition)
        halves.append(ground.truth.in_split("private"))
        assert halves[-1].sum() == 60
        assert (halves[-1][::2] == halves[-1][1::2]).all()
    assert (halves[0] != halves[1]).any()


def test_a_board_that_could_not_hold_its_truth_out_is_refused(contest):
    with pytest.raises(UserError, match="29 rows would be public"):
        contest.add(contest.labels(public=29))
    with pytest.raises(UserError, match="no row is private"):
        contest.add(contest.labels(private=0))
    contest.add(contest.labels(public=29), blind=True)
    with pytest.raises(UserError, match="too few public rows"):
        change_rules(contest.board, "cup", blind=False)
    with pytest.raises(NameTakenError):
        contest.add()


def test_the_projects_entries_join_a_board_of_their_name(contest, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(benchmarks, "SUBMISSIONS", tmp_path)
    contest.truth, folder = contest.labels(), tmp_path / "cup"
    folder.mkdir()
    for method, noise in (("fc4+epistemic", 0.01), ("gray-world", 0.2)):
        path = contest.file(noise).rename(folder / f"{method}.csv")
        write_card(Card(protocol="folds"), path)
    (folder / "misfit.csv").write_text("image,r,g,b\nother,1,1,1\n")
    finals.close(contest.add().board, "cup")
    assert [(p.entry.method, p.entry.own, p.entry.card.protocol) for p in contest.standings()] == [
        ("fc4+epistemic", True, "folds"),
        ("gray-world", True, "folds"),
    ]
    assert "misfit.csv" in caplog.text


def test_the_template_can_be_submitted_and_the_labels_are_the_training_rows(contest):
    board = contest.add().board
    assert contest.send(file=download(board, "cup", "template", contest.folder)).rank == 1
    labels = read_truth(download(board, "cup", "labels", contest.folder))
    assert labels.ids.tolist() == contest.truth.ids[:5].tolist()
    assert (labels.lights == contest.truth.lights[:5]).all()
    plain = contest.write("").stat().st_mode
    assert download(board, "cup", "labels", contest.folder).stat().st_mode == plain
    for what in ("images", "truth", "../board.sqlite"):
        with pytest.raises(UserError, match="offers no"):
            download(board, "cup", what, contest.folder)


def test_images_are_released_on_time_without_metadata_or_scored_labels(contest, tmp_path):
    source, truth = tmp_path / "set", contest.labels(2, 30, 3)
    (source / "images").mkdir(parents=True)
    (source / "gt.csv").write_text(write_truth(truth))
    pixels, notes = np.array([[[0, 0, 0], [51, 102, 255]]], np.uint8), PngImagePlugin.PngInfo()
    notes.add_text("AsShotNeutral", "0.5 1 0.7")
    for image in truth.ids:
        Image.fromarray(pixels).save(source / "images" / f"{image}.png", pnginfo=notes)
    board = contest.board
    add_benchmark(board, "cup", source, Rules(images_from=now() + timedelta(hours=1)))
    add_benchmark(board, "table-only", source / "gt.csv")
    assert visitor.benchmark(board, "table-only").downloads == ("template", "labels")
    with pytest.raises(UserError, match="released at"):
        download(board, "cup", "images", tmp_path)

    change_rules(board, "cup", images_from=None)
    content = download(board, "cup", "images", tmp_path).read_bytes()
    assert b"AsShot" not in content
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / "got")
    got = open_dataset(tmp_path / "got")
    assert (got.ids, got.to_predict().ids) == (tuple(truth.ids[:2]), tuple(truth.ids[2:]))
    image = cv2.imread(str(got.files["i0000"]), cv2.IMREAD_UNCHANGED)[..., ::-1]
    assert image.tolist() == (257 * pixels.astype(int)).tolist()
    assert downloads.image(board, "cup", "i0034").pixels == pytest.approx(pixels / 255)
    with pytest.raises(UserError, match="has no image"):
        downloads.image(board, "cup", "../cameras")
    with pytest.raises(UserError, match="scored images of cup"):
        change_images(board, "cup", tmp_path / "got")
    change_images(board, "cup", source)
    assert download(board, "cup", "images", tmp_path).read_bytes() == content
    change_images(board, "cup", None)
    assert (visitor.benchmark(board, "cup").downloads, contest.count("files")) == (
        ("template", "labels"),
        2,
    )


def test_a_published_truth_makes_an_open_board_that_ranks_as_its_challenge(contest, real_data):
    (folder,) = (real_data / "as-published").glob("*challenge*")
    for name, measure in (("indoor", "reproduction.mean"), ("two_illuminant", "two_lights.mean")):
        add_benchmark(contest.board, name, next(folder.rglob(f"truth/{name}.csv")))
        view = visitor.benchmark(contest.board, name)
        assert (view.rules.held_out, view.measure) == (False, measure)
        assert "training set" in view.rules.description
        template = download(contest.board, name, "template", contest.folder)
        entry = contest.send(file=template, name=name).entry
        assert len(visitor.entry(contest.board, name, entry.id).per_image.errors) == view.images


def test_a_running_board_takes_files_while_anothers_maps_are_packed(contest):
    def read_map(image):
        if image == "i0000":
            contest.send()
        return np.ones((2, 2, 3))

    contest.add()
    dataset = Dataset("made", contest.folder, replace(contest.truth, maps=read_map), dict, np.load)
    add_benchmark(contest.board, "maps", dataset)
    assert contest.order() == [1]


def test_a_held_out_pixel_wise_board_lives_in_the_database(contest, tmp_path):
    labels, random = contest.labels(2, 30, 4), np.random.default_rng(0)
    maps = {image: random.uniform(0.3, 1, (4, 6, 3)).astype(np.float32) for image in labels.ids}
    truth = replace(labels, maps=maps.__getitem__)
    add_benchmark(contest.board, "cup", Dataset("made", tmp_path, truth, dict, np.load))
    np.savez(tmp_path / "exact.npz", **maps)
    exact = contest.send(file=tmp_path / "exact.npz").entry
    neutral = contest.send("B", download(contest.board, "cup", "template", tmp_path)).entry
    expected = np.mean([angle(maps[image], (1, 1, 1)) for image in labels.ids[2:32]])
    assert exact.figures["recovery.mean"] == 0
    assert neutral.figures["recovery.mean"] == round(expected, 2)
    with np.load(download(contest.board, "cup", "labels", tmp_path)) as train:
        assert train.files == ["i0000", "i0001"]
        assert (train["i0001"] == maps["i0001"]).all()

    grey = replace(truth.take(np.arange(35)), maps=lambda _: np.ones((4, 6, 3), np.float32))
    correct_truth(contest.board, "cup", grey, drop_missing=True)
    assert read_log(contest.board)[-2].detail.startswith("35 of 35 labels changed")
    finals.close(contest.board, "cup")
    assert [(p.entry.id, p.public_rank) for p in contest.standings()] == [(2, 1), (1, 2)]
    assert contest.count("maps") == 36
