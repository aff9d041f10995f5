"""A saved model labels plain text, and a student learns that before the gold."""

import json
from dataclasses import replace

import pytest
from safetensors.torch import load_file

import nerloom
from helpers import REGISTRY, TINY_SPEC, named
from nerloom import Document, Entity, Registry
from nerloom.api import Component, Logger, Span, hookimpl
from nerloom.documents.sentence import sentences_of
from nerloom.training.teacher import without_doubts, without_ordinary_words

GOLD = [Document(str(n), f"Dose {n} of aspirin.", [Entity(10, 17, "Chemical")]) for n in range(8)]
TEXT = "The patient was given cisplatin for breast cancer."
TRAINING = {"epochs": 4, "batch_size": 8, "learning_rate": 0.03}
SPEC = TINY_SPEC | {"training": TRAINING}


def test_a_student_learns_names_that_only_its_teacher_knows_under_its_own_labels(
    cli, file, model_folder, tmp_path
):
    nerloom.write(GOLD, tmp_path / "gold.jsonl")
    spec, text = file("s.yaml", json.dumps(SPEC)), file("a.txt", f"{TEXT}\n\n" * 80)
    command = ["train", spec, "--train=gold.jsonl", "--teacher", model_folder, "--text", text]
    assert cli(*command, "--out=m").status == 0
    assert named(nerloom.load("m").tag(TEXT)) == [("cisplatin", "Chemical")]
    steps = [json.loads(line) for line in (tmp_path / "m/metrics.jsonl").read_text().splitlines()]
    assert max(step.get("step", 0) for step in steps) == 4 + 80 / 8


def test_the_teachers_text_comes_first_and_a_resumed_run_ends_alike(tmp_path):
    seen, stop = [], [4]

    class Killer(Logger):
        @hookimpl
        def nerloom_step(self, step):
            seen.append(step.epoch)
            if step.number in stop:
                stop.clear()
                raise KeyboardInterrupt

    registry = Registry()
    registry.add(Component("logger", "killer", Killer))
    spec = SPEC | {"loggers": ["killer"], "training": TRAINING | {"checkpoint_minutes": 0}}
    tagged = [Document("", TEXT, [Entity(22, 31, "Chemical", score=0.9)])] * 32
    run = {"train": GOLD, "text": tagged, "registry": registry}
    with pytest.raises(KeyboardInterrupt):
        nerloom.train(spec, out=tmp_path / "a", **run)
    nerloom.train(spec, out=tmp_path / "a", resume=True, **run)
    seen.clear()
    nerloom.train(spec, out=tmp_path / "b", **run)
    assert seen == [1, 1, 1, 2, 2, 2, 3, 4]
    resumed, unbroken = (load_file(tmp_path / name / "weights.safetensors") for name in "ab")
    assert all(resumed[name].equal(unbroken[name]) for name in unbroken)


def test_held_out_documents_among_the_text_are_left_out(tmp_path, caplog):
    dev = Document("d", TEXT, [Entity(22, 31, "Chemical")])
    nerloom.train(SPEC, train=GOLD, dev=[dev], text=[dev], out=tmp_path, registry=REGISTRY)
    assert "left out 1 training sentence" in caplog.text


def test_a_word_that_is_nearly_always_ordinary_is_no_mention():
    slip = Document("", "We set TP53.", [Entity(3, 6, "Gene"), Entity(7, 11, "Gene")])
    corrected = without_ordinary_words([slip, *[Document("", "The set was small.")] * 9])
    assert named(corrected[0]) == [("TP53", "Gene")]


def test_a_doubtful_mention_is_neither_taught_nor_taught_away():
    entities = [Entity(0, 1, "A", score=0.4), Entity(2, 3, "B", score=0.9)]
    (sentence,) = sentences_of(Document("", "a b", entities, words=[[(0, 1), (2, 3)]]))
    taught = without_doubts(replace(sentence, spans=[Span(0, 1, "A"), Span(1, 2, "B")]))
    assert taught.spans == [Span(1, 2, "B")] and taught.unannotated == {"A"}


def test_a_teacher_needs_text_and_text_needs_labels(cli, file, model_folder):
    command, text = ["train", "gru-scanet", "--out=m"], file("a.txt", TEXT)
    assert "Give --text" in cli(*command, "--data=sample", "--teacher", model_folder).err
    assert "as --teacher" in cli(*command, "--data=sample", "--text", text).err
    genes = file("genes.conll", "BRCA1\tB-Gene\n")
    err = cli(*command, "--train", genes, "--text", text, "--teacher", model_folder).err
    assert "the teacher finds Chemical, Disease, and the training data has Gene" in err
