"""What passes from one step of a model to the next."""

import pytest

import nerloom
from helpers import TINY_SPEC, found
from nerloom import Document, Entity
from nerloom.api import Component, Mixer
from nerloom_parsers.rules import Rules

TEXT = "He has gout. It hurts. Take aspirin."


def test_nothing_segments_twice(cli, file, model, model_folder, monkeypatch):
    texts, segment = [], Rules.segment
    monkeypatch.setattr(Rules, "segment", lambda *a: texts.append(a[1]) or segment(*a))
    cli("tag", model_folder, "--text", TEXT, "--to", "conll")
    model.evaluate([Document("1", TEXT, [Entity(7, 11, "Disease")])])
    assert texts == [TEXT] * 2


def test_a_model_takes_no_words_from_another(model, model_folder):
    spaces = nerloom.load(model_folder, overrides={"segmenter.words": "spaces"})
    again = model.tag(spaces.tag(TEXT))
    assert again.words == model.tag(TEXT).words != spaces.tag(TEXT).words
    assert again.given_words is None


def test_a_sentence_reaches_its_neighbours_but_not_the_answers(tmp_path):
    seen = []

    class Watcher(Mixer):
        width = 32

        def prepare(self, sentence):
            seen.append(sentence)
            return {}

        def forward(self, states, mask, inputs):
            return states

    registry = nerloom.Registry()
    registry.add(Component("mixer", "watcher", Watcher))
    gold = Document("1", TEXT, [Entity(7, 11, "Disease")])
    spec = TINY_SPEC | {"mixers": ["watcher"]}
    model = nerloom.train(spec, train=[gold], out=tmp_path, registry=registry)
    model.evaluate([gold])
    trained, tagged = seen[1], seen[-2]
    assert [TEXT[start:end] for start, end in tagged.offsets] == ["It", "hurts", "."]
    assert [s.words[0] for s in [*tagged.before(), *tagged.after()]] == ["He", "Take"]
    assert (found(trained.document), found(tagged.document)) == (found(gold), [])


def test_streaming_one_text_tags_it_whole(model):
    assert [document.text for document in model.stream("Heparin")] == ["Heparin"]


def test_what_is_not_text_is_named(model):
    for given in ({"text": "gout"}, b"gout", 7):
        with pytest.raises(nerloom.NerloomError, match="Pass a text"):
            model.tag(given)
    with pytest.raises(nerloom.NerloomError, match="item 2 is"):
        model.tag(["gout", None])
