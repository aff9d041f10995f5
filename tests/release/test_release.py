"""What a35f85e promised: all that it stored still opens, and all that it named still works."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import nerloom
from helpers import found, read
from nerloom.backends.loading import load_on_torch
from nerloom.model.folder import BUNDLED
from nerloom.testing import check_component

HERE = Path(__file__).parent
STORED = HERE / "a35f85e"
MENTIONS = json.loads((STORED / "mentions.json").read_text())


@pytest.fixture
def stored(tmp_path):
    """A copy in the folder that `cli` runs from."""
    return shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def beside(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    return import_module


@pytest.mark.parametrize(
    ("name", "load", "gap"),
    [(name, nerloom.load, 1e-4) for name in MENTIONS if name != "biomedical"]
    # Its weights are the same. By default its LSTM now runs in int8.
    + [("biomedical", load_on_torch, 1e-4), ("biomedical", nerloom.load, 0.02)],
)
def test_a_model_gives_the_same_mentions(name, load, gap):
    model = load(BUNDLED / name if name == "biomedical" else STORED / name)
    assert any(MENTIONS[name].values())
    for text, expected in MENTIONS[name].items():
        entities = model.tag(text).entities
        assert [[e.start, e.end, e.label] for e in entities] == [row[:3] for row in expected]
        assert [e.score for e in entities] == pytest.approx([row[3] for row in expected], abs=gap)


@pytest.mark.parametrize("name", ["lexical-crf", "transformer-span"])
def test_a_model_exports_and_trains_on(cli, stored, name):
    assert cli("export", name, "--out", "export", "--overwrite").status == 0
    command = ["train", "--init", name, "--data", "sample", "--set", "training.epochs=1"]
    assert cli(*command, "--out", "tuned").status == 0


def test_a_finished_training_resumes_as_finished(cli, file, stored):
    spec = json.loads((stored / "bigru-softmax/model.json").read_text())["spec"]
    command = ["train", file("spec.yaml", json.dumps(spec)), "--data", "sample", "--resume"]
    assert "finished training already" in cli(*command, "--out", "bigru-softmax").err


def test_a_finished_study_redoes_nothing(cli, stored):
    def scores(folder):
        runs = json.loads((folder / "study/results.json").read_text())["runs"]
        return [(run["key"], run["f1"], run["protocol"]) for run in runs]

    assert "2 runs, of which 0 to do" in cli("compare", "study.yaml", "--out", "study").err
    assert scores(stored) == scores(STORED)
    assert "Trained with nerloom 0.1.0, torch 2.13" in (stored / "study/report.md").read_text()


def test_a_half_done_bulk_job_goes_on_but_keeps_no_stale_output(cli, stored):
    (stored / "texts/1.txt").write_text("Gout.")
    kept = (stored / "tagged/0.txt.jsonl").stat().st_mtime_ns
    status, _, err = cli("tag", "export", "texts", "-o", "tagged", "--jobs", 1)
    assert status == 0 and "1 of 3 files tagged already" in err
    assert (stored / "tagged/0.txt.jsonl").stat().st_mtime_ns == kept
    first, changed, last = read(stored / "tagged")
    assert changed.text == "Gout."
    for document in (first, last):
        assert found(document) == [tuple(row[:3]) for row in MENTIONS["export"][document.text]]


def test_every_name_flag_and_key_is_still_there(beside):
    promised = json.loads((STORED / "surface.json").read_text())
    assert sorted(set(promised) - set(beside("surface").surface())) == []


@pytest.mark.parametrize(
    "kind", ["format", "segmenter", "parser", "encoder", "mixer", "decoder", "refiner", "logger"]
)
def test_a_plugin_written_for_it_still_works(beside, kind):
    registry = nerloom.Registry()
    registry.add(beside("released_plugin").starter(kind))
    check_component(kind, "released", registry=registry)
