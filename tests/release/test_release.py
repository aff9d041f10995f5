"""All that an earlier release stored still opens, and gives the answers that it gave then."""

import json
from importlib import import_module
from pathlib import Path

import pytest

import nerloom
from helpers import found, read
from nerloom.model.folder import BUNDLED
from nerloom.testing import check_component

HERE = Path(__file__).parent
RELEASES = ["a35f85e", "ba059d9"]
MENTIONS = {name: json.loads((HERE / name / "mentions.json").read_text()) for name in RELEASES}
# The bundled models are trained anew from one release to the next.
STORED = [(r, name) for r in RELEASES for name in MENTIONS[r] if not (BUNDLED / name).exists()]


def assert_answers(documents, answers, gap=1e-4):
    """`answers` has each text's rows of start, end, label, score and, since ba059d9, concepts."""
    assert any(answers.values())
    assert [document.text for document in documents] == list(answers)
    for document, rows in zip(documents, answers.values(), strict=True):
        assert found(document) == [tuple(row[:3]) for row in rows]
        for entity, (_, _, _, score, *linked) in zip(document.entities, rows, strict=True):
            concepts = linked[0] if linked else []
            assert entity.score == pytest.approx(score, abs=gap)
            assert [[c.id, c.name] for c in entity.concepts] == [c[:2] for c in concepts]


@pytest.mark.parametrize(("release", "name"), STORED)
def test_a_model_gives_the_same_answers(stored, release, name):
    stored(release)
    answers = MENTIONS[release][name]
    gap = 0.02 if name == "export-int8" else 1e-4  # int8 rounds differently on other processors
    assert_answers(nerloom.load(name).tag([*answers]), answers, gap)


@pytest.mark.parametrize("name", ["terms", "linker", "export"])
def test_a_model_needs_no_source_of_its_terminology(stored, name):
    folder = stored("ba059d9")
    for source in ("drugs.csv", "diseases.obo"):
        (folder / source).unlink()
    answers = MENTIONS["ba059d9"][name]
    assert_answers(nerloom.load(name).tag([*answers]), answers)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "name"),
    [
        ("a35f85e", "lexical-crf"),
        ("a35f85e", "transformer-span"),
        ("ba059d9", "terms"),
        ("ba059d9", "names"),
        ("ba059d9", "imported"),
    ],
)
def test_a_model_exports_and_fine_tunes(cli, stored, release, name):
    stored(release)
    assert cli("export", name, "--out", "export", "--overwrite").status == 0
    data = HERE / "ba059d9/corpus"
    command = ["train", "--init", name, "--data", data, "--set", "training.epochs=1"]
    assert cli(*command, "--out", "tuned").status == 0


@pytest.mark.parametrize(
    ("release", "name", "data"),
    [("a35f85e", "bigru-softmax", "sample"), ("ba059d9", "linker", "corpus")],
)
def test_a_finished_training_resumes_as_finished(cli, file, stored, release, name, data):
    spec = json.loads((stored(release) / name / "model.json").read_text())["spec"]
    command = ["train", file("spec.yaml", json.dumps(spec)), "--data", data, "--resume"]
    assert "finished training already" in cli(*command, "--out", name).err


@pytest.mark.slow
def test_a_killed_training_ends_where_an_unbroken_one_did(cli, stored):
    answers = json.loads((stored("ba059d9") / "unbroken.json").read_text())
    command = ["train", "killed.yaml", "--data", "corpus", "--device", "cpu", "--resume"]
    assert "resuming after step" in cli(*command, "--out", "killed").err
    assert_answers(nerloom.load("killed").tag([*answers]), answers, gap=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_a_finished_study_redoes_nothing(cli, stored, release):
    def scores(folder):
        runs = json.loads((folder / "study/results.json").read_text())["runs"]
        return [(run["key"], run["f1"], run["protocol"]) for run in runs]

    folder = stored(release)
    assert "2 runs, of which 0 to do" in cli("compare", "study.yaml", "--out", "study").err
    assert scores(folder) == scores(HERE / release)
    report = (folder / "study/report.md").read_text()
    assert "nerloom 0.1.0" in report and "torch 2.13" in report


@pytest.mark.slow
@pytest.mark.parametrize(("release", "done"), [("a35f85e", "1 of 3"), ("ba059d9", "2 of 4")])
def test_a_half_done_bulk_job_goes_on_but_keeps_no_stale_output(cli, stored, release, done):
    folder = stored(release)
    (folder / "texts/1.txt").write_text("Gout.")
    kept = (folder / "tagged/0.txt.jsonl").stat().st_mtime_ns
    status, _, err = cli("tag", "export", "texts", "-o", "tagged", "--jobs", 1)
    assert status == 0 and f"{done} files tagged already" in err
    assert (folder / "tagged/0.txt.jsonl").stat().st_mtime_ns == kept
    documents, answers = read(folder / "tagged"), dict(MENTIONS[release]["export"])
    assert documents.pop(1).text == "Gout."
    del answers[list(answers)[1]]
    assert_answers(documents, answers)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_an_output_is_read_with_its_concepts(suffix):
    documents = read(HERE / f"ba059d9/linked.{suffix}")
    answers = MENTIONS["ba059d9"]["biomedical-full"]
    assert_answers(documents, answers)
    scores = [c.score for d in documents for entity in d.entities for c in entity.concepts]
    stored = [c[2] for rows in answers.values() for row in rows for c in row[4]]
    assert scores == pytest.approx(stored, abs=1e-4)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("format", ["bioc", "brat", "conll", "conllu", "pubtator"])
def test_json_lines_read_as_the_file_that_they_were_converted_from(release, format):
    (document,) = read(HERE / release / f"converted/{format}.jsonl")
    assert [document] == read(min(HERE.glob(f"annotated/{format}.*")))
    assert list(document.details) == [format]
    assert not any(owner.extra for owner in (document, *document.entities))


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", ["format", "segmenter", "parser", "encoder", "mixer", "decoder", "refiner", "logger"]
)
def test_a_plugin_that_a35f85e_wrote_still_works(monkeypatch, kind):
    monkeypatch.syspath_prepend(HERE)
    registry = nerloom.Registry()
    registry.add(import_module("released_plugin").starter(kind))
    check_component(kind, "released", registry=registry)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["encoder", "decoder", "linker"])
def test_a_plugin_that_ba059d9_wrote_still_works(monkeypatch, kind):
    """It wrote the other kinds as a35f85e did."""
    monkeypatch.syspath_prepend(HERE / "ba059d9/plugins")
    registry = nerloom.Registry()
    registry.add(*import_module(f"nerloom_released_{kind}").nerloom_components())
    check_component(kind, f"released-{kind}", registry=registry)
