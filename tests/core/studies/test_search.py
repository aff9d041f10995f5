"""A study that searches, or fine-tunes, and the scores and predictions of its runs."""

import csv
import json
import os
import shutil
import signal
import subprocess
from statistics import median

import pytest

import nerloom
from helpers import NERLOOM, ROOT, TINY_SPEC, wait_until
from nerloom.files.storage import peek_json
from nerloom.studies import performing

RATE = "training.learning_rate"
STUDY = {
    "base": TINY_SPEC | {"decoder": "softmax"},
    "set": {"training.epochs": 3, "training.batch_size": 8},
    "search": {"trials": 2, "space": {RATE: {"low": 0.02, "high": 0.05, "log": True}}},
    "data": ["sample"],
    "seeds": [0],
}


@pytest.fixture
def compare(file, tmp_path, in_process):
    def run(out="out", *, flags=None, **changes):
        study = file("study.yaml", json.dumps(STUDY | changes))
        return nerloom.compare(study, tmp_path / out, device="cpu", **flags or {})

    return run


@pytest.fixture
def trained(monkeypatch):
    """In place of training, a dev F1 that follows from the rate. Lists the tasks that ran."""
    tasks = []

    def result(folder, device):
        tasks.append(task := peek_json(folder / "task.json"))
        training = task["spec"]["training"]
        if training["learning_rate"] == 9:
            raise nerloom.NerloomError("the loss is not finite.")
        curve = [1 - abs(training["learning_rate"] - 0.3)] * 3
        if any(curve[0] < callback["min_f1"][0] for callback in training["callbacks"]):
            del curve[1:]
        documents = nerloom.read(ROOT / f"core/nerloom/data/sample/{task['split']}.jsonl")
        costs = dict.fromkeys(["parameters", "training_seconds", "words_per_second"], 1)
        known = {key: task[key] for key in ("format_version", "fingerprint")}
        rest = {"peak_memory": 1, "hardware": "", "versions": {}, "concepts": [None]}
        return costs | known | rest | {"dev_f1": curve, "predictions": [[[] for _ in documents]]}

    monkeypatch.setattr(performing, "_result", result)
    monkeypatch.setattr("nerloom.studies.charts._svg", lambda figure: "")
    return tasks


def searching(trials, **space):
    return {"trials": trials, "space": {f"training.{key}": v for key, v in space.items()}}


def test_the_best_trial_on_dev_runs_on_test_and_the_laggards_are_pruned(compare, trained):
    search = searching(14, learning_rate={"low": 0.01, "high": 0.9})
    settings = STUDY["set"] | {"training.train_on_dev": True}
    *trials, first, second = compare(search=search, seeds=[3, 4], set=settings)["runs"]
    assert [(t["trial"], t["seed"]) for t in trials] == [(n, 3) for n in range(1, 15)]
    protocols = [
        (r["protocol"]["split"], r["protocol"]["trained_on_dev"]) for r in (*trials, first)
    ]
    assert protocols == [("dev", False)] * 14 + [("test", True)]
    best = min((trial["settings"][RATE] for trial in trials), key=lambda rate: abs(rate - 0.3))
    assert first["settings"] == second["settings"] == {RATE: best}
    assert [task["spec"]["training"]["learning_rate"] for task in trained[-2:]] == [best, best]
    for number, trial in enumerate(trials):
        earlier = [other["dev_f1"][0] for other in trials[:number] if not other["pruned"]]
        assert trial["pruned"] == (number >= 5 and trial["dev_f1"][0] < median(earlier))
    assert any(trial["pruned"] for trial in trials)


def test_a_longer_search_adds_the_trials_that_an_unbroken_one_has(compare, trained):
    space = {"learning_rate": {"low": 0.01, "high": 1}, "batch_size": {"low": 2, "high": 64}}
    space["warmup"] = {"low": 0, "high": 1}
    compare(search=searching(6, **space))
    del trained[:]
    longer = compare(search=searching(8, **space))
    assert [task["split"] for task in trained].count("dev") == 2
    assert longer["runs"] == compare("unbroken", search=searching(8, **space))["runs"]
    for settings in (run["settings"] for run in longer["runs"]):
        assert type(settings["training.batch_size"]) is int and 0 < settings["training.warmup"] < 1


def test_each_cell_tries_a_listed_value_once_and_outlives_a_failure(cli, file, trained, in_process):
    study = STUDY | {"vary": {"decoder": ["softmax", "crf"]}}
    study["search"] = searching(9, learning_rate=[9, 0.1, 0.25])
    path = file("study.yaml", json.dumps(study))
    status, out, err = cli("compare", path, "--out", "out", "--jobs", 4)
    assert status == 0 and "not finite" in err and len(trained) == 2 * 3 + 2
    assert "0.25" in out and "**0.25**" in (path.parent / "out/report.md").read_text("utf-8")
    path.write_text(json.dumps(study | {"search": searching(9, learning_rate=[9])}))
    assert cli("compare", path, "--out", "out").status == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"search": searching(2, epoch=[1])}, "Did you mean 'epochs'"),
        ({"search": searching(2, warmup={"low": 0, "high": 2})}, "training.warmup"),
        ({"search": searching(2, warmup={"low": 0, "high": 1, "log": True})}, "above 0"),
        ({"search": searching(2, warmup={"low": 0})}, "training.warmup.high"),
        ({"search": searching(2, seed=[1, 2])}, "under `seeds`"),
        ({"vary": {RATE: [0.1]}}, "is searched"),
        ({"init": "absent"}, "not a model"),
    ],
)
def test_a_fault_is_refused_before_anything_is_written(compare, tmp_path, changes, message):
    with pytest.raises(nerloom.NerloomError, match=message):
        compare(**changes)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_killed_search_redoes_no_finished_trial(compare, file, tmp_path):
    command = ["compare", file("study.yaml", json.dumps(STUDY)), "--out", "out", "--device", "cpu"]
    with subprocess.Popen([*NERLOOM, *command], start_new_session=True, cwd=tmp_path) as process:
        wait_until(lambda: len(list(tmp_path.glob("out/runs/*/log.txt"))) == 2)
        os.killpg(process.pid, signal.SIGKILL)
    (finished,) = tmp_path.glob("out/runs/*/result.json")
    written = finished.stat().st_mtime_ns
    *trials, final = compare()["runs"]
    assert finished.stat().st_mtime_ns == written and trials[0]["key"] == finished.parent.name
    assert len(list(tmp_path.glob("out/runs/*"))) == 3
    assert final["settings"] == max(trials, key=lambda trial: trial["f1"])["settings"]


@pytest.mark.slow
def test_pruning_stops_at_the_first_epoch_below_its_minimum(tmp_path):
    pruning = {"training.callbacks": [{"name": "pruning", "min_f1": [0, 1]}], "training.epochs": 4}
    model = nerloom.train(TINY_SPEC, "sample", out=tmp_path, overrides=pruning, device="cpu")
    assert len(model.training["dev_f1"]) == 2


@pytest.mark.slow
def test_init_fine_tunes_as_train_does_and_score_reads_the_predictions(compare, tmp_path):
    base = tmp_path / "base"
    nerloom.train(STUDY["base"], "sample", out=base, overrides=STUDY["set"], device="cpu")
    study = {"base": None, "search": None, "init": "base", "set": {"training.epochs": 1}}
    (run,) = compare(**study)["runs"]
    by_hand = nerloom.train(
        data="sample", init=base, out=tmp_path / "hand", overrides=study["set"], device="cpu"
    )
    labels = by_hand.evaluate("sample").as_dict()["labels"]
    assert run["f1"] > 0 and run["labels"] == labels
    assert (
        nerloom.score("sample", tmp_path / "out" / run["predictions"]).as_dict()["labels"] == labels
    )

    shutil.rmtree(base)
    shutil.copytree(tmp_path / "hand", base)
    scratch, tuned = compare(**study | {"base": STUDY["base"], "vary": {"init": [None, "base"]}})[
        "runs"
    ]
    assert tuned["key"] != run["key"] and scratch["f1"] < tuned["f1"]


def test_a_released_study_gains_predictions_and_scores_by_label(tmp_path):
    released = ROOT / "tests/release/a35f85e"
    shutil.copytree(released / "study", out := tmp_path / "study")
    results = nerloom.compare(released / "study.yaml", out)
    with (out / "results.csv").open() as table:
        rows = {row["system"]: row for row in csv.DictReader(table)}
    for run in results["runs"]:
        scores = nerloom.score("sample", out / run["predictions"])
        assert scores.f1 == run["f1"] > 0
        for label, counts in scores.labels.items():
            assert run["labels"][label] == counts.as_dict()
            assert float(rows[run["spec"]][f"recall:{label}"]) == counts.recall
            for suffix in ("md", "html", "tex"):
                report = (out / f"report.{suffix}").read_text("utf-8")
                assert f"{100 * counts.f1:.1f}" in report.partition("F1 for each label")[2]
