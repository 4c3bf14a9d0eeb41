import dataclasses
import json
import re

import numpy as np
import pytest
import sqlalchemy as sa

from ccbench.board import finals, schema, visitor
from ccbench.board.downloads import download
from ccbench.board.exports import FORMATS, export, receipt_record
from ccbench.board.history import history
from ccbench.board.submitting import check_file
from ccbench.color.angles import angle
from ccbench.errors import UserError
from ccbench.tables.predictions import read_predictions, write_predictions


def as_text(view):
    return json.dumps(
        dataclasses.asdict(view),
        default=lambda value: value.tolist() if isinstance(value, np.ndarray) else str(value),
    )


def everything(contest, files, bad_files):
    """Every byte that a visitor can get, by its name."""
    board, seen = contest.board, {}
    for number, file in enumerate(files):
        seen[f"check {number}"] = as_text(check_file(board, "cup", file))
        receipt = dataclasses.replace(contest.send("AAB"[number], file), token=None)
        seen[f"receipt {number}"] = as_text(receipt) + json.dumps(receipt_record(receipt))
    for file in bad_files:
        with pytest.raises(UserError) as refusal:
            contest.send(file=file)
        seen[file.name] = str(refusal.value)
    finals.preview(board, "cup")
    (view,) = visitor.benchmarks(board)
    for measure in view.measures:
        seen[f"comparison on {measure}"] = as_text(visitor.compare(board, "cup", 1, 2, measure))
    for slice in (None, *view.slices):
        for measure in (None, "aurc", "srcc"):
            table = visitor.leaderboard(board, "cup", measure, slice)
            seen[f"{slice} {measure}"] = as_text(table) + "".join(export(table, f) for f in FORMATS)
    for entry in (1, 2, 3):
        seen[f"entry {entry}"] = as_text(visitor.entry(board, "cup", entry))
    seen["history"] = as_text(history(board, "cup", contest.caller("A")))
    for what in view.downloads:
        seen[what] = download(board, "cup", what, contest.folder).read_text()
    return seen


def test_no_byte_that_a_visitor_gets_depends_on_a_private_rows_truth(new_contest):
    first, second = new_contest(), new_contest()
    rows = np.arange(365)
    truth = first.labels(5, 300, 60, camera=np.where(rows % 2, "x", "y"))
    first.add(truth)
    # Other labels, some shared with public rows or each other; other slices; another row order.
    private = truth.in_split("private")
    changed = first.relabelled(private)
    changed.lights[305:325] = changed.lights[5:25]
    changed.lights[325:345] = changed.lights[345]
    changed = changed.with_column("camera", np.where(private, "z", truth.columns["camera"]))
    changed = changed.with_column("sky", np.where(private, "blue", ""))
    second.add(changed.take(np.argsort(changed.lights[:, 0])))

    files = [first.file(sure=True), first.file(0.052, sure=True), first.file()]
    lines = files[2].read_text().splitlines(keepends=True)
    zeros = [line.split(",")[0] + ",0,0,0\n" for line in lines[-90:]]
    bad = [first.write("".join(part)) for part in (lines[:-70], lines[:-90] + zeros)]
    seen = everything(first, files, bad)
    assert seen == everything(second, files, bad)
    assert {"camera=x None", "labels", "template"} <= set(seen)

    figures = "".join(text for name, text in seen.items() if name != "labels")
    assert re.findall(r"\d\.\d{3,}", figures) == []
    for contest in (first, second):
        finals.close(contest.board, "cup")
    assert first.standings()[0].entry.figures != second.standings()[0].entry.figures


def test_a_gap_below_the_rounding_shows_in_no_order_range_or_comparison(contest):
    worse = read_predictions(contest.add().file())
    better = worse.lights + 1e-6 * (contest.truth.scored().lights - worse.lights)
    for lights in (worse.lights, better):
        assert contest.send(file=contest.write(write_predictions(worse.ids, lights))).rank == 1
    assert [(p.entry.id, p.rank, p.rank_range) for p in contest.standings()] == [
        (1, 1, (1, 1)),
        (2, 1, (1, 1)),
    ]
    gap = visitor.compare(contest.board, "cup", 1, 2)
    assert (gap.difference, gap.interval, gap.better, gap.errors) == (0, (0, 0), None, None)
    assert [own.final for own in history(contest.board, "cup", contest.caller("A")).entries] == [
        False,
        True,
    ]


def test_a_held_out_board_scores_the_public_rows_and_has_no_small_bins(contest):
    file = contest.add(contest.labels(public=299)).file(0.02, private_noise=0.5, sure=True)
    entry = contest.send(file=file).entry
    errors = angle(contest.truth.scored().lights, read_predictions(file).lights)
    assert entry.figures["recovery.mean"] == round(errors[:299].mean(), 2)
    assert entry.figures["uncertainty.usability_m"] is None
    assert entry.intervals["uncertainty.usability_m"] is None
    assert contest.standings(measure="usability_m")[0].rank is None
    details = visitor.entry(contest.board, "cup", entry.id)
    assert (details.per_image, details.deciles, details.ideal_risk_coverage) == (None, None, None)
    assert len(details.risk_coverage[0]) == 9


def test_tied_uncertainty_cannot_make_a_step_of_one_image(contest):
    truth = contest.add(contest.labels(public=300)).truth.scored()
    estimates = read_predictions(contest.file()).lights
    one_sure = np.arange(len(truth)) > 0
    contest.send(file=contest.write(write_predictions(truth.ids, estimates, one_sure)))
    details = visitor.entry(contest.board, "cup", 1)
    assert details.risk_coverage[1][0] == round(angle(truth.lights, estimates)[:30].mean(), 2)
    assert details.deciles.shape == (10, 5)


def test_a_small_slice_is_neither_shown_nor_told_from_one_that_is_not_there(contest):
    camera = ["a"] * 60 + ["b"] * 50 + ["rare"] * 10 + ["private"] * 40
    entry = contest.add(contest.labels(0, 120, 40, camera=camera)).send().entry
    assert visitor.benchmark(contest.board, "cup").slices == ("camera=a",)
    assert entry.camera_means == {}
    messages = set()
    for name in ("b", "rare", "private", "unknown"):
        with pytest.raises(UserError) as refusal:
            contest.standings(slice=f"camera={name}")
        messages.add(str(refusal.value).replace(f"={name}", ""))
    assert len(messages) == 1


def test_an_open_board_shows_everything(contest):
    truth = contest.labels(0, 20, 5, camera=["a"] * 22 + ["b"] * 3)
    file = contest.add(truth, held_out=False).file(sure=True)
    entry, _ = contest.send(file=file).entry, contest.send("B", noise=0.4)
    errors = angle(truth.lights, read_predictions(file).lights)
    details = visitor.entry(contest.board, "cup", entry.id)
    assert details.per_image.ids == tuple(truth.ids)
    assert details.per_image.errors == pytest.approx(errors)
    assert angle(details.per_image.truth, details.per_image.estimates) == pytest.approx(
        errors, abs=1e-4
    )
    means = errors[:22].mean(), errors[22:].mean()
    assert entry.camera_means["recovery.mean"] == pytest.approx(np.sqrt(np.prod(means)))
    sliced = contest.standings(slice="camera=b")[0].entry
    assert sliced.figures["recovery.mean"] == pytest.approx(means[1])
    gap = visitor.compare(contest.board, "cup", 2, 1)
    assert (gap.better, gap.interval[0] > 0) == (entry, True)
    assert gap.errors[1] == pytest.approx(errors)


def test_ranks_ties_and_filters(contest):
    contest.add()
    contest.send("A", noise=0.3, card={"training_data": "NUS-8, cube+", "protocol": "Folds"})
    contest.send("B", noise=0.05, sure=True, card={"training_data": "nus-8"})
    contest.send("C", noise=0.001, card={"trained_on_scored_images": True})
    contest.send("D", noise=0.3)
    assert [(p.rank, p.tied) for p in contest.standings()] == [
        (1, False),
        (2, False),
        (3, True),
        (4, True),
    ]
    assert [p.rank for p in contest.standings(measure="aurc")] == [1, None, None, None]
    assert contest.order(training_data="nus-8") == [2, 1]
    assert contest.order(protocol="folds") == [1]
    assert contest.order(unseen_only=True)[0] == 2
    table = visitor.leaderboard(contest.board, "cup", protocol="folds")
    assert table.training_sets == ("cube+", "not stated", "nus-8")


def test_what_a_visitor_types_wrongly_is_refused_plainly(contest):
    board = contest.add().board
    contest.send()
    for name in ("nope", "a\0b", None, "'; DROP TABLE entries; --"):
        with pytest.raises(UserError, match="Choose from cup"):
            visitor.leaderboard(board, name)
    for entry_id in (0, 2, 2**70, "1", None, 1.5):
        with pytest.raises(UserError, match="no such entry"):
            visitor.entry(board, "cup", entry_id)
    with pytest.raises(UserError, match="no measure"):
        visitor.leaderboard(board, "cup", "two_lights.mean")


def test_an_interval_is_shown_around_its_figure(contest):
    file = contest.add(contest.labels(0, 20, 20), held_out=False).file(sure=True)
    entry, key = contest.send(file=file).entry, "uncertainty.usability_m"
    with contest.board.writing() as db:
        summary = db.scalar(sa.select(schema.scores.c.summary))
        summary["figures"][key], summary["intervals"][key] = 1.0, [0.8, 0.99]
        db.execute(schema.scores.update().values(summary=summary))
    assert visitor.entry(contest.board, "cup", entry.id).entry.intervals[key] == (0.8, 1.0)
