"""train, evaluate and score rename labels alike, and count the same ones."""

import json
from dataclasses import replace
from unittest.mock import patch

import pytest

import nerloom
from helpers import ROOT, TINY_SPEC, named, read
from nerloom import Document, Entity
from nerloom.training.learner import Learner

SAMPLE = ROOT / "core/nerloom/data/sample"


def sample(split, **renames):
    """The sample corpus with only these labels, under their new names."""
    return [
        replace(d, entities=[replace(e, label=renames[e.label]) for e in kept])
        for d in read(SAMPLE / f"{split}.jsonl")
        for kept in [[e for e in d.entities if e.label in renames]]
    ]


def corpus(folder, **renames):
    for split in ("train", "dev", "test"):
        nerloom.write(sample(split, **renames), folder / f"{split}.jsonl")
    return folder


@pytest.mark.slow
def test_going_on_with_one_label_scores_that_one_and_keeps_the_other(tmp_path):
    model = nerloom.train(
        init="biomedical",
        data=corpus(tmp_path / "diseases", Disease="Disease"),
        out=tmp_path / "m",
        overrides={"training.epochs": 2},
    )
    dev = model.training["dev"]
    assert dev["f1"] == dev["labels"]["Disease"]["f1"] > 0.9
    entities = model.tag("The patient was given heparin for renal failure.").entities
    assert [e.label for e in entities if e.score > 0.8] == ["Chemical", "Disease"]
    before, after = (
        m.evaluate("sample").labels["Chemical"].f1 for m in (nerloom.load("biomedical"), model)
    )
    assert after >= before - 0.02


@pytest.mark.parametrize(
    ("label", "typed", "rates"),
    [
        ("Disease", {}, {1e-3}),
        ("Finding", {}, {3e-4, 1e-2}),
        ("Disease", {"learning_rate": 6e-3}, {6e-3}),
    ],
)
def test_fine_tuning_is_gentle_with_old_weights_and_not_with_a_new_labels(
    tmp_path, label, typed, rates
):
    train, overrides = sample("train", Disease=label)[:10], {"training": {"epochs": 1, **typed}}
    with patch.object(Learner, "step", autospec=True, side_effect=Learner.step) as step:
        nerloom.train(init="biomedical", train=train, out=tmp_path, overrides=overrides)
    groups = step.call_args.args[0].optimizer.param_groups
    assert {round(group["peak"], 9) for group in groups} == rates


@pytest.mark.slow
@pytest.mark.parametrize("merging", ["aware", "apart"])
def test_one_corpus_of_a_merged_model_has_one_figure(tmp_path, merging):
    diseases = corpus(tmp_path / "diseases", Disease="Disease")
    chemicals = corpus(tmp_path / "chemicals", Chemical="Chemical")
    overrides = {"training.epochs": 6, "training.merging": merging}
    model = nerloom.train(TINY_SPEC, [diseases, chemicals], out=tmp_path / "m", overrides=overrides)
    figure = model.training["test"][str(diseases)]["f1"]
    assert model.evaluate(diseases).f1 == figure > 0
    if merging == "aware":
        assert model.evaluate(diseases / "test.jsonl").f1 == figure
        assert nerloom.score(diseases, model.tag(read(diseases / "test.jsonl"))).f1 == figure


def test_a_lone_file_counts_every_label_unless_one_is_dropped(model, caplog):
    gold = sample("test", Disease="Disease")
    every, dropped = model.evaluate(gold), model.evaluate(gold, labels={"Chemical": None})
    assert every.labels["Chemical"].predicted and "--labels Chemical=" in caplog.text
    assert dropped.f1 == every.labels["Disease"].f1


@pytest.mark.slow
def test_a_saved_rename_spares_the_models_own_labels(tmp_path):
    old = corpus(tmp_path / "old", Chemical="Drug", Disease="Disease")
    new = corpus(tmp_path / "new", Chemical="Chemical")
    overrides = {"labels": {"Drug": "Chemical", "*": None}, "training.epochs": 6}
    model = nerloom.train(TINY_SPEC, old, out=tmp_path / "m", overrides=overrides)
    assert model.evaluate(new / "test.jsonl").f1 == model.evaluate(old).f1 > 0
    tuned = nerloom.train(
        init=tmp_path / "m", data=new, out=tmp_path / "t", overrides={"training.epochs": 1}
    )
    assert tuned.training["dev"]["f1"] > 0


def test_a_saved_drop_is_named_and_can_be_undone(tmp_path, caplog):
    data, quick = {"train": sample("dev", Chemical="C", Disease="D")}, {"training.epochs": 1}
    nerloom.train(TINY_SPEC, out=tmp_path / "m", overrides=quick | {"labels.C": None}, **data)
    assert "is dropped" not in caplog.text
    nerloom.train(init=tmp_path / "m", out=tmp_path / "a", **data)
    assert "'C' is dropped" in caplog.text and "--labels C=C" in caplog.text
    undone = {"labels.C": "C"}
    kept = nerloom.train(init=tmp_path / "m", out=tmp_path / "b", overrides=undone, **data)
    assert kept.labels == ["C", "D"]


@pytest.mark.parametrize(
    ("typed", "expected"), [({}, 1e-6), ({"pretrained_learning_rate": 2e-5}, 2e-5)]
)
def test_going_on_takes_no_implied_rate_for_a_typed_one(bert, tmp_path, typed, expected):
    spec = {"encoder": {"name": "transformer", "model": str(bert)}, "loggers": []}
    data = {"train": sample("dev", Disease="Disease")}
    nerloom.train(spec | {"training": {"epochs": 1, **typed}}, out=tmp_path / "m", **data)
    rate = {"training.learning_rate": 1e-6}
    tuned = nerloom.train(init=tmp_path / "m", out=tmp_path / "t", overrides=rate, **data)
    assert tuned.spec["training"]["pretrained_learning_rate"] == expected


def test_going_on_with_raw_text_keeps_the_style_of_words(file, tmp_path):
    split = file("a.conll", "IL-2\tB-Gene\nrose\tO\n\n" * 200)
    nerloom.train(TINY_SPEC, train=split, out=tmp_path / "m")
    raw = Document("1", "IL-2 rose", [Entity(0, 4, "Gene")])
    tuned = nerloom.train(init=tmp_path / "m", train=[raw], out=tmp_path / "t")
    fitted = json.loads((tmp_path / "t/components/fitted.json").read_text())
    assert fitted["segmenter"] == "compounds"
    assert named(tuned.tag("IL-2 rose")) == [("IL-2", "Gene")]


def test_a_model_that_learned_nothing_says_so(tmp_path, caplog):
    overrides = {"training.epochs": 1, "training.learning_rate": 1e-9}
    long = Document("1", "a b c d e f g h", [Entity(0, 15, "X")])
    nerloom.train(TINY_SPEC, train=[long], dev=[long], out=tmp_path, overrides=overrides)
    assert "F1 is 0" in caplog.text and "training.epochs" in caplog.text


def test_documents_of_equal_text_are_paired_by_id():
    gold = [Document("a", "gout", [Entity(0, 4, "X")]), Document("b", "gout")]
    assert nerloom.score(gold, gold[::-1]).f1 == 1
