from dataclasses import replace

import numpy as np
import pytest

from ccbench.board import finals, organiser, rescoring, schema, scores, visitor
from ccbench.board.corrections import correct_truth
from ccbench.board.downloads import download
from ccbench.board.editions import ground_of
from ccbench.board.log import read_log
from ccbench.board.records import find_benchmark
from ccbench.board.store import open_board
from ccbench.color.angles import angle
from ccbench.errors import UserError
from ccbench.scoring.score import score


def means(contest):
    return {p.entry.id: p.entry.figures["recovery.mean"] for p in contest.standings()}


def expected(truth, files):
    return {n: score(truth, file)["recovery"]["mean"] for n, file in enumerate(files, 1)}


def once(monkeypatch, action):
    """Do something else in the middle of the next scoring."""
    work_out = scores.work_out

    def interrupted(*arguments):
        monkeypatch.setattr(scores, "work_out", work_out)
        action()
        return work_out(*arguments)

    monkeypatch.setattr(scores, "work_out", interrupted)


def test_every_entry_is_scored_again_and_versions_never_mix(contest, monkeypatch):
    contest.add(held_out=False)
    files = [contest.file() for _ in range(3)]
    for file in files[:2]:
        contest.send(file=file)
    new = contest.relabelled(slice(10, 20))

    def meanwhile():
        contest.send(file=files[2])
        assert means(contest) == expected(contest.truth, files)

    once(monkeypatch, meanwhile)
    assert correct_truth(contest.board, "cup", new) == 3
    assert means(contest) == expected(new, files)
    assert visitor.benchmark(contest.board, "cup").data_version == 2
    assert (contest.count("editions"), contest.count("scores"), contest.count("files")) == (1, 3, 4)


def test_a_submission_that_a_correction_overtakes_is_scored_on_the_new_truth(contest, monkeypatch):
    file = contest.add(held_out=False).file()
    new = contest.relabelled(slice(10, 20))
    once(monkeypatch, lambda: correct_truth(contest.board, "cup", new))
    contest.send(file=file)
    assert means(contest) == expected(new, [file])


def test_an_interrupted_correction_changes_nothing_and_can_be_run_again(contest, monkeypatch):
    def kill():
        raise KeyboardInterrupt

    contest.add().send()
    before, new = means(contest), contest.relabelled(slice(10, 20))
    once(monkeypatch, kill)
    with pytest.raises(KeyboardInterrupt):
        correct_truth(contest.board, "cup", new)
    assert means(contest) == before
    correct_truth(contest.board, "cup", new)
    assert means(contest) != before
    assert contest.count("editions") == 1


def test_a_secret_split_outlasts_a_correction(contest):
    def split():
        with contest.board.reading() as db:
            truth = ground_of(contest.board, db, find_benchmark(db, "cup").edition).truth
        return truth.columns["split"].tolist()

    contest.add(replace(contest.labels(), columns={}))
    before = split()
    correct_truth(contest.board, "cup", contest.relabelled(slice(None)))
    assert split() == before


def test_images_can_be_dropped_but_not_added_and_their_labels_stay_secret(contest):
    board, file = contest.add().board, contest.file()
    contest.send(file=file)
    fewer = contest.truth.take(np.arange(83))
    with pytest.raises(UserError, match="lacks 2 images"):
        correct_truth(board, "cup", fewer)
    with pytest.raises(UserError, match="1 image of it"):
        correct_truth(board, "cup", contest.labels(private=41))
    correct_truth(board, "cup", fewer, drop_missing=True)
    correct_truth(board, "cup", fewer)
    view = visitor.benchmark(board, "cup")
    assert (view.images, view.training_images) == (78, 5)
    assert "i0084" not in download(board, "cup", "labels", contest.folder).read_text()
    assert contest.send("B", file).rank == 1


def test_a_correction_says_what_it_changes(contest, caplog):
    caplog.set_level("INFO")
    old = contest.add(contest.labels(camera=["a"] * 85)).truth
    lights, split = 7 * old.lights, old.columns["split"].copy()
    lights[[10, 50]], split[84] = (1, 0, 0), "train"
    new = replace(old, lights=lights, columns={"split": split}).take(np.arange(84, 0, -1))
    correct_truth(contest.board, "cup", new, drop_missing=True)
    told = (
        f"2 of 84 labels changed, by up to {angle(old.lights[[10, 50]], (1, 0, 0)).max():.3g} "
        "degrees ('i0010', 'i0050'); 1 image moved to another split; 1 image dropped; "
        "1 column lost ('camera')"
    )
    assert told in caplog.text
    assert read_log(contest.board)[-2].detail == told


def test_a_closed_board_is_corrected_with_the_same_final_entries(contest):
    contest.add().send(noise=0.01)
    contest.send(noise=0.1)
    finals.close(contest.board, "cup")
    before = means(contest)
    correct_truth(contest.board, "cup", contest.relabelled(slice(None)))
    assert list(means(contest)) == [1]
    assert means(contest)[1] > before[1] + 5


def test_a_new_scorer_scores_all_again_at_the_start(contest, monkeypatch):
    def stricter(truth, file):
        if file.name == "entry 2.csv":
            raise UserError("Not read any more.")
        return errors_of(truth, file)

    errors_of, files = rescoring.errors_of, [contest.add(held_out=False).file()]
    contest.send(file=files[0])
    contest.send()
    with contest.board.writing() as db:
        db.execute(schema.editions.update().values(scorer_version=0))
        db.execute(schema.scores.update().values(summary={}))
    with pytest.raises(UserError, match="scorer version 0"):
        contest.send()
    monkeypatch.setattr(rescoring, "errors_of", stricter)
    open_board(contest.folder, contest.url).close()
    assert means(contest) == expected(contest.truth, files)
    assert visitor.benchmark(contest.board, "cup").data_version == 1
    with pytest.raises(UserError, match="no longer be scored"):
        organiser.unhide(contest.board, "cup", 2)
