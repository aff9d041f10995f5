import random
from collections import Counter

import pytest

import nerloom
from helpers import TINY_SPEC, build, named
from nerloom import Document, Entity, NerloomError
from nerloom.api import Portable, Sentence, Setup, Span
from nerloom.model.runner import Runner
from nerloom.specs.training import TrainingOptions
from nerloom.training.augmenting import Augmenter
from nerloom.training.epochs import Epochs

ZINC = Sentence(["zinc", "for", "p53", "gout"], spans=[Span(0, 1, "C"), Span(3, 4, "D")])
EVERY_KIND = dict.fromkeys(["mentions", "capitals", "title_case", "notes"], 0.2)


class Terms(Portable):
    def known_names(self):
        return {"C": ["Vitamin B-12"]}


class Echo(Runner):
    """Its examples are the sentences themselves."""

    stages = (Terms(None, Setup()),)
    decoder = stages[0]
    run = None

    def prepare(self, sentence, *, training=False):
        return sentence


def epochs(sentences, **options):
    return Epochs(sentences, Echo(), build("segmenter", "rules"), None, TrainingOptions(**options))


def corpus(name, size, spans=()):
    return [Sentence([f"{name}{n}"], spans=list(spans), corpus=name) for n in range(size)]


def mentions(sentence):
    return [(" ".join(sentence.words[s.start : s.end]), s.label) for s in sentence.spans]


def test_by_default_every_epoch_has_the_sentences_in_order():
    sentences = [*corpus("a", 3), *corpus("b", 2), *corpus("a", 1)]
    assert epochs(sentences).examples(2) == sentences


def test_passes_repeat_a_corpus_or_take_a_new_part_of_it():
    sentences = [*corpus("a", 10), *corpus("b", 100), *corpus("c", 10)]
    source = epochs(sentences, passes={"a": 2.5, "b": 0.2, "c": 0})
    first, second = source.examples(1), source.examples(2)
    assert (
        Counter(s.corpus for s in first) == Counter(s.corpus for s in second) == {"a": 25, "b": 20}
    )
    assert set(Counter(s.words[0] for s in first if s.corpus == "a").values()) == {2, 3}
    assert first != second and first == source.examples(1)


def test_part_of_a_pass_favours_sentences_with_mentions():
    sentences = [*corpus("a", 900), *corpus("a", 100, [Span(0, 1, "C")])]
    drawn = epochs(sentences, passes={"a": 0.1}).examples(1)
    assert 30 < sum(bool(sentence.spans) for sentence in drawn) < 60


def test_copies_come_in_their_shares_and_keep_their_mentions():
    drawn = epochs([ZINC] * 10, augment={"capitals": 0.3, "title_case": 1.5}).examples(1)
    assert Counter(" ".join(sentence.words) for sentence in drawn) == {
        "zinc for p53 gout": 10,
        "ZINC FOR P53 GOUT": 3,
        "Zinc For p53 Gout": 15,
    }
    assert all(sentence.spans == ZINC.spans for sentence in drawn)


def test_terms_are_split_by_the_segmenter_and_other_labels_keep_to_the_data():
    copies = epochs([ZINC], augment={"terms": 30}).examples(1)[1:]
    assert {tuple(mentions(copy)) for copy in copies} == {
        (("vitamin B - 12", "C"), ("gout", "D")),
        (("Vitamin B - 12", "C"), ("gout", "D")),
    }


def test_a_note_marks_every_name_in_it_and_nothing_else():
    names = {"C": [("folic", "acid")], "D": [("flu",)]}
    augmenter = Augmenter(names, {}, str.split, random.Random(0))
    notes = [augmenter.copy(ZINC, "notes") for _ in range(200)]
    labels = {"zinc": "C", "folic acid": "C", "gout": "D", "flu": "D"}
    for note in notes:
        assert all(labels[text.lower()] == label for text, label in mentions(note))
        inside = {place for span in note.spans for place in range(span.start, span.end)}
        others = {word.lower() for place, word in enumerate(note.words) if place not in inside}
        assert others <= {"for", "p53", ",", ";", "-", "*", "\u2022"}
    assert {len(note.spans) for note in notes} == {0, 1, 2, 3, 4}


def test_labels_that_the_terminology_lacks_get_other_mentions_and_a_warning(caplog):
    places = [Sentence([name], spans=[Span(0, 1, "Place")]) for name in ("Oslo", "Lima")]
    copies = epochs(places, augment={"terms": 10}).examples(1)[2:]
    assert len(copies) == 20 and {copy.words[0] for copy in copies} == {"Oslo", "Lima"}
    assert "knows no names for Place" in caplog.text


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"training.passes": {"sampel": 2}}, "Did you mean 'sample'"),
        ({"training.passes": {"sample": 0}}, "leaves no sentence"),
        ({"training.augment.terms": 0.1}, "knows no names for Chemical, Disease"),
        ({"training.augment.capital": 0.1}, "'capitals'"),
    ],
)
def test_a_setting_that_could_do_nothing_is_refused(tmp_path, overrides, message):
    with pytest.raises(NerloomError, match=message):
        nerloom.train(TINY_SPEC, "sample", out=tmp_path, overrides=overrides)


def test_a_model_trains_on_copies_and_init_forgets_its_passes(tmp_path):
    texts = {"Zinc helps.": 0, "Take zinc.": 5}
    own = [Document("", text, [Entity(at, at + 4, "C")]) for text, at in texts.items()] * 8
    training = {"passes": {"files": 8}, "augment": EVERY_KIND | {"capitals": 1}}
    overrides = {"training": training, "encoder.lowercase": True}
    model = nerloom.train(TINY_SPEC, train=own, out=tmp_path / "a", overrides=overrides)
    assert named(model.tag("TAKE ZINC.")) == [("ZINC", "C")]
    tuned = nerloom.train(init=tmp_path / "a", train=own, out=tmp_path / "b")
    assert tuned.spec["training"]["passes"] == {}
