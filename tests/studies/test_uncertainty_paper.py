"""Every study, on a small folder of real images with its own split and barely trained networks."""

import csv
import re
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

import ccbench
from ccbench.data.dataset import open_dataset
from ccbench.studies.registry import chosen
from ccbench.studies.run import run_studies
from ccbench.studies.workspace import Workspace
from ccbench.training.evaluate import evaluate
from ccbench.training.options import Options

BRIEF = {"steps": 1, "size": 48, "device": "cpu"}
TRAIN, TEST = 10, 20


@pytest.fixture(scope="module")
def folder(real_data, tmp_path_factory):
    source, folder = real_data / "gehler-shi", tmp_path_factory.mktemp("data") / "my camera"
    (folder / "images").mkdir(parents=True)
    lines = ["image,r,g,b,split"]
    for index, row in enumerate(rows(source / "gt.csv")[90::15][: TRAIN + TEST]):
        pixels = cv2.imread(str(source / "images" / f"{row['image']}.png"), cv2.IMREAD_UNCHANGED)
        cv2.imwrite(str(folder / "images" / f"$x_{index}$.png"), pixels[::3, ::2])
        split = "test" if index % 3 else "train"
        lines.append(f"$x_{index}$,{row['r']},{row['g']},{row['b']},{split}")
    (folder / "gt.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def out(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("studies")
    list(run_studies("all", folder, out, **BRIEF))
    return out


def rows(path, **wanted):
    with path.open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def cell(path, column, **wanted):
    (row,) = rows(path, **wanted)
    return float(row[column])


def run_folder(out, estimator):
    return out / "runs" / f"my-camera_{estimator}_steps_1_size_48"


def test_every_study_writes_a_page_with_its_tables_and_figures(out):
    figures = 0
    for name in chosen("all", pixelwise=False):
        page = (out / f"{name}.md").read_text(encoding="utf-8")
        assert "30 images, the first of 32 x 22" in page
        assert f"ccbench study {name} 'my camera'" in page
        assert min(len(rows(table)) for table in (out / name).glob("*.csv")) > 0
        for link in re.findall(r"!\[.*\]\((.*)\)", page):
            assert np.asarray(Image.open(out / link).convert("L")).std() > 10
            figures += 1
    assert figures == 10


def test_the_tables_hold_what_score_gives_for_the_predictions(out, folder):
    scores = ccbench.score(folder, run_folder(out, "fc4") / "fc4+epistemic.csv")
    ours = {"Estimator": "fc4", "Source": "ours"}
    assert scores["n"] == TEST
    assert cell(out / "estimators/error.csv", "Q95", **ours) == round(scores["recovery"]["q95"], 2)
    for table, key in (("estimators/srcc", "srcc"), ("usability/usability-w", "usability_w")):
        shown = cell(out / f"{table}.csv", "epistemic", **ours)
        assert shown == round(scores["uncertainty"][key], 3)
    assert len(rows(out / "estimators/intervals.csv")) == 26


def test_the_papers_figures_stand_beside_ours_and_are_marked_as_from_other_images(out):
    assert cell(out / "estimators/error.csv", "Mean", Estimator="fc4", Source="paper") == 2.14
    assert "Ours are from other images" in (out / "estimators.md").read_text(encoding="utf-8")


def test_a_hundred_passes_rank_the_images_as_mc_dropout_does(out):
    swept = cell(out / "mc-passes/some.csv", "100 passes", Correlation="fc4 SRCC", Source="ours")
    tabled = cell(out / "estimators/srcc.csv", "mc-dropout", Estimator="fc4", Source="ours")
    assert swept == pytest.approx(tabled, abs=0.002)


def test_the_landscape_holds_the_aleatoric_uncertainty_that_was_chosen(out):
    name = "corrected-moments-ss"
    (choice,) = rows(out / "perturbations/chosen.csv", Estimator=name)
    place = {axis: choice[axis] for axis in ("ARC x", "ARC y")}
    drawn = cell(out / "perturbations/casts.csv", f"SRCC, {choice['Form']}", **place)
    tabled = cell(out / "estimators/srcc.csv", "aleatoric", Estimator=name, Source="ours")
    assert drawn == pytest.approx(abs(tabled), abs=0.002)
    assert len(rows(out / "perturbations/casts.csv")) == 629


def test_the_cascades_are_the_methods_that_predict_runs(out, folder, tmp_path):
    for stage in ("fc4-ss", "conv-mean-ss"):
        shutil.copytree(run_folder(out, stage) / "models", tmp_path / "models", dirs_exist_ok=True)
    (accuracy,), (budget,) = (
        evaluate(name, folder, tmp_path, correlation_weight=2.55, **BRIEF).results
        for name in ("cascade-accuracy", "cascade-budget")
    )
    mean = cell(out / "cascade-accuracy/error.csv", "Mean", Method=accuracy.method, Source="ours")
    assert mean == round(accuracy.scores["recovery"]["mean"], 2)
    sweep = [float(row["Mean by uncertainty"]) for row in rows(out / "cascade-budget/sweep.csv")]
    assert sweep[5] == round(budget.scores["recovery"]["mean"], 2)
    assert [sweep[0], sweep[-1]] == [
        cell(out / "estimators/error.csv", "Mean", Estimator=name, Source="ours")
        for name in ("conv-mean-ss", "fc4-ss")
    ]


def test_the_most_uncertain_images_are_the_top_of_the_predictions(out):
    shown = [row for row in rows(out / "most-uncertain/errors.csv") if "fc4+" in row["Method"]]
    predicted = rows(run_folder(out, "fc4") / f"{shown[0]['Method']}.csv")
    predicted.sort(key=lambda row: -float(row["uncertainty"]))
    assert [row["Image"] for row in shown] == [row["image"] for row in predicted[:5]]


def test_loss_weights_are_chosen_without_the_scored_images(out, folder):
    training = {row["image"] for row in rows(folder / "gt.csv", split="train")}
    files = list(out.glob("runs/*validation*/*.csv"))
    assert len(files) == 3 + len(rows(out / "loss-weights/trials.csv"))
    assert all({row["image"] for row in rows(file)} < training for file in files)


def test_a_second_study_trains_nothing_again(out, folder, cli):
    def stamps():
        return {file: file.stat().st_mtime_ns for file in out.glob("runs/*/models/*")}

    before = stamps()
    run = cli("study", "cascade-accuracy", folder, "-o", out, "--steps", 1, "--size", 48)
    assert run.code == 0
    assert "What the second stage changes" in run.out
    assert stamps() == before


def test_a_users_methods_stand_beside_the_papers(out, folder, cli, tmp_path):
    copy = shutil.copytree(out, tmp_path / "out")
    (tmp_path / "mine.py").write_text("def sure(pixels): return pixels.max((0, 1)), pixels.std()")
    (model,) = (out / "runs" / "my-camera_cheng" / "models").iterdir()
    methods = f"{tmp_path}/mine.py:sure", shutil.copy(model, tmp_path / "trees.safetensors")
    words = [folder, "-o", copy, "--steps", 1, "--size", 48, *(f"--method={m}" for m in methods)]
    assert cli("study", "estimators", *words).code == 0
    table, before = copy / "estimators/srcc.csv", out / "estimators/srcc.csv"
    (file,) = copy.glob("runs/*/sure.csv")
    own = ccbench.score(folder, file)["uncertainty"]["srcc"]
    assert cell(table, "its own", Estimator="sure") == round(own, 3)
    assert abs(cell(table, "aleatoric", Estimator="sure")) <= 1
    for ours, same in (("trees", "cheng"), ("average", "average")):
        shown = cell(table, "aleatoric", Estimator=ours, Source="ours")
        assert shown == cell(before, "aleatoric", Estimator=same, Source="ours")
    page = (copy / "estimators.md").read_text(encoding="utf-8")
    assert "mine.py:sure" in page and str(tmp_path) not in page
    assert "only to the studies estimators" in cli("study", "ablation", *words).err
    assert "called fc4 already" in cli("study", "deciles", *words[:7], "--method=fc4+epistemic").err


def test_the_papers_preset_averages_three_runs_and_keeps_the_others(folder, tmp_path):
    dataset = open_dataset(folder)
    Workspace(dataset, tmp_path, Options(steps=1)).trained("corrected-moments-ss", ["single-shot"])
    paper = Workspace(dataset, tmp_path, Options(paper=True, steps=5, size=48))
    outcome = paper.trained("corrected-moments-ss", ["single-shot"]).outcomes["single-shot"]
    means = [errors.recovery.mean() for errors in outcome.runs]
    assert len(set(means)) == 3
    assert outcome.figures["recovery.mean"] == pytest.approx(np.mean(means))
    assert len(list(tmp_path.glob("runs/*/models/*.safetensors"))) == 4


def test_a_start_that_saw_the_scored_images_is_declared(out, folder, tmp_path):
    for stage in ("fc4-ss", "conv-mean-ss"):
        (model,) = run_folder(out, stage).glob("models/*.safetensors")
        shutil.copy(model, tmp_path / f"{stage}.safetensors")
    swapped = shutil.copytree(folder, tmp_path / "swapped")
    labels = (folder / "gt.csv").read_text()
    (swapped / "gt.csv").write_text(re.sub("train|test", "test", labels))
    (report,) = run_studies("cascade-accuracy", swapped, tmp_path / "out", start=tmp_path, steps=1)
    assert "had trained on scored images" in report.page.read_text(encoding="utf-8")
    assert ["Protocol", "folds"] in [list(row) for row in report.setting.rows]
