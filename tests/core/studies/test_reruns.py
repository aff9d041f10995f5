"""A study's reports hold only what its present settings give, and say what they are."""

import json
import os
import shutil
import sys

import pytest

import nerloom
from helpers import ROOT, read

pytestmark = pytest.mark.slow

RELEASED = ROOT / "tests/release/a35f85e"
STUDY = json.loads((RELEASED / "study.yaml").read_text())
QUICK = STUDY | {"vary": {}, "set": {"training.epochs": 1, "training.learning_rate": 1e-9}}
PLUGIN = """
from nerloom.api import Component, Refiner, hookimpl

class Idle(Refiner):
    def refine(self, document):
        return document

@hookimpl
def nerloom_components():
    return [Component("refiner", "idle", Idle)]
"""


@pytest.fixture
def compare(cli, file, in_process):
    def run(study, *flags):
        return cli("compare", file("study.yaml", json.dumps(study)), "--out", "study", *flags)

    return run


def results(tmp_path):
    return json.loads((tmp_path / "study/results.json").read_text())


def test_a_run_is_redone_when_what_it_came_from_changes(compare, file, tmp_path, monkeypatch):
    def install(version):
        file("site/idle.dist-info/METADATA", f"Name: idle\nVersion: {version}\n")

    install(1), file("names.txt", "zinc"), file("site/idle.py", PLUGIN)
    file("site/idle.dist-info/entry_points.txt", "[nerloom]\nidle = idle\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    monkeypatch.delitem(sys.modules, "idle", raising=False)
    editable = {"url": (tmp_path / "site").as_uri(), "dir_info": {"editable": True}}
    file("site/idle.dist-info/direct_url.json", json.dumps(editable))
    refiners = ["idle", {"name": "names", "add": {"Chemical": "names.txt"}}]
    study = QUICK | {"set": QUICK["set"] | {"refiners": refiners}}
    assert compare(study, "--slice", 8).status == 0
    assert "of which 0 to do" in compare(study, "--slice", 8).err
    edits = {
        "sources.idle": lambda: file("site/idle.py", PLUGIN + "# edited"),
        "plugins.idle": lambda: install(2),
        "files.names.txt": lambda: file("names.txt", "iron"),
    }
    for changed, edit in edits.items():
        edit()
        status, _, err = compare(study, "--slice", 8)
        assert status == 0 and "of which 1 to do" in err and f"changed: {changed}." in err


def test_only_leaves_the_other_cells_in_the_reports(compare, tmp_path):
    shutil.copytree(RELEASED / "study", tmp_path / "study")
    assert "1 run, of which 0 to do" in compare(STUDY, "--only", "crf").err
    assert [run["spec"] for run in results(tmp_path)["runs"]] == ["decoder=softmax", "decoder=crf"]


def test_every_report_of_a_slice_says_that_it_is_a_trial(compare, tmp_path):
    compare(QUICK, "--slice", 8)
    for name in ("report.tex", "results.csv", "report.svg", "report.md", "report.html"):
        assert "trial" in (tmp_path / "study" / name).read_text("utf-8")


def test_untyped_gold_and_an_unlearned_system_are_taken_for_what_they_are(compare, file, tmp_path):
    file("corpus/train.conll", "flu\tB\nhurts\tO\n")
    gold = file("corpus/test.conll", "He\tO\nhas\tO\nacute\tB\nrenal\tI\ngout\tI\n")
    theirs = file("theirs.conll", gold.read_text().replace("\tB", "\tB-X").replace("\tI", "\tI-X"))
    row = {"name": "theirs", "corpus": "corpus", "files": "theirs.conll"}
    err = compare(QUICK | {"data": ["corpus"], "predictions": [row]}).err
    (board,) = results(tmp_path)["boards"]
    assert [cell["f1"] for cell in board["cells"]] == [1, 0]
    assert board["protocol"]["data_sha256"] == nerloom.score(gold, theirs).protocol["data_sha256"]
    assert nerloom.score(gold, theirs).protocol == nerloom.score(gold, read(gold)).protocol
    assert "training.epochs" in err and "F1 is 0" in (tmp_path / "study/report.md").read_text()


def test_a_transformers_old_runs_are_kept_and_marked(compare, bert, tmp_path):
    encoders = {"bert": {"encoder": {"name": "transformer", "model": str(bert)}}, "gru": {}}
    study = QUICK | {"vary": {"encoder": encoders}}
    compare(study, "--slice", 4)
    assert "‡" not in (tmp_path / "study/report.md").read_text("utf-8")
    for path in tmp_path.glob("study/runs/*/result.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 1}))
    for _ in range(2):
        err = compare(study, "--slice", 4).err
        assert "of which 0 to do" in err and "without dropout" in err
    for name in ("report.md", "report.html", "report.svg", "results.csv"):
        report = (tmp_path / "study" / name).read_text("utf-8")
        assert "encoder=bert ‡" in report and "encoder=gru ‡" not in report


def test_a_study_does_not_write_into_the_folder_that_it_cuts_into_folds(cli, file):
    file("notes/a.txt", "Gout.")
    study = file("study.yaml", json.dumps(QUICK | {"data": ["notes"], "folds": 2}))
    assert "inside" in cli("compare", study, "--out", "notes/results").err


def test_one_seed_that_scores_zero_is_not_the_systems_score(compare, tmp_path):
    study = QUICK | {"seeds": [0, 1]}
    compare(study, "--slice", 4)
    gold = read(ROOT / "core/nerloom/data/sample/test.jsonl")[:4]
    right = [[[entity.ranges, entity.label] for entity in d.entities] for d in gold]
    paths = tmp_path.glob("study/runs/*/result.json")
    for path, found in zip(paths, [right, [[]] * 4], strict=True):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"predictions": [found]}))
    err = compare(study, "--slice", 4).err
    assert "1 of 2 runs scored 0" in err and "F1 is 0" not in err
