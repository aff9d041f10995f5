import json
import shutil

import pytest

from helpers import build, invented_parse
from nerloom import NerloomError
from nerloom.api import Parse, Parser, Sentence, Setup
from nerloom.model.parsing import with_parses


def test_spacy_parses_the_words_as_given(spacy_model):
    words = ["Aspirin", "causes", "asthma", "."]
    odd = ["can't", "5 mg", ".", "New", "sentence", "."]
    plain, other = build("parser", "spacy", {"model": spacy_model}).parse([words, odd])
    assert (plain.heads, plain.relations) == ([1, 1, 1, 1], ["nsubj", "root", "dobj", "punct"])
    assert plain.pos[1:] == ["VERB", "NOUN", "PUNCT"]
    assert len(other.heads) == len(odd)


def test_a_missing_spacy_model_gives_its_download_command():
    with pytest.raises(NerloomError, match="python -m spacy download en_absent"):
        build("parser", "spacy", {"model": "en_absent"})


def test_stanza_gives_back_the_tree_that_it_was_trained_on(stanza_options):
    words = ["aspirin", "eased", "gout", "."]
    assert build("parser", "stanza", stanza_options).parse([words]) == [invented_parse(words)]


def test_stanza_keeps_words_with_spaces_and_very_long_sentences(stanza_options):
    sentences = [["5 mg", "im", "Knie", "\u200b"], ["gout"] * 600]
    short, long = build("parser", "stanza", stanza_options).parse(sentences)
    assert len(short.heads) == 4
    assert [head // 250 for head in long.heads] == [word // 250 for word in range(600)]


def test_a_stanza_package_is_chosen_by_name(stanza_options, tmp_path):
    """The folder is laid out as Stanza's downloads are, with the small models as `craft`."""

    models = {"pos": stanza_options["pos_model"], "depparse": stanza_options["depparse_model"]}
    for processor, path in models.items():
        (tmp_path / "en" / processor).mkdir(parents=True)
        shutil.copy(path, tmp_path / "en" / processor / "craft_nocharlm.pt")
    package = {"tokenize": "craft", "lemma": "identity"} | dict.fromkeys(models, "craft_nocharlm")
    english = {processor: {name: {}} for processor, name in package.items()}
    english |= {"lang_name": "English", "packages": {"craft": package}}
    (tmp_path / "resources.json").write_text(json.dumps({"en": english}))

    options, words = {"folder": tmp_path, "download": False}, ["aspirin", "eased", "gout", "."]
    parser = build("parser", "stanza", options | {"package": "craft"})
    assert parser.parse([words]) == [invented_parse(words)]
    with pytest.raises(NerloomError, match=r"stanza\.download\('en', package='genia'\)"):
        build("parser", "stanza", options | {"package": "genia"})


def test_ready_parses_skip_multiword_tokens_and_name_a_missing_sentence(file):
    rows = ["1-2 Don't _ _ _ _ _ _ _ _", "1 Do _ AUX _ _ 0 root _ _", "2 n't _ PART _ _ 1 neg _ _"]
    path = file("a.conllu", "\n".join(rows).replace(" ", "\t") + "\n")
    parser = build("parser", "conllu", {"files": path})
    assert parser.parse([["Do", "n't"]]) == [Parse(["AUX", "PART"], [0, 0], ["root", "neg"])]
    with pytest.raises(NerloomError, match="no ready-made parse has the words 'Do it'"):
        parser.parse([["Do", "it"]])


def test_parses_are_cached_by_model_and_words(tmp_path, monkeypatch):
    monkeypatch.setenv("NERLOOM_CACHE", str(tmp_path))
    asked = []

    class Counting(Parser):
        def parse(self, sentences):
            asked.extend(sentences)
            return list(map(invented_parse, sentences))

    for key, text in [("v1", "a b"), ("v1", "a b"), ("v1", "a c"), ("v2", "a b")]:
        parser = Counting(None, Setup())
        parser.cache_key = key
        (sentence,) = with_parses([Sentence(text.split())], parser, cache=True)
        assert sentence.parse == invented_parse(text.split())
    assert asked == [["a", "b"], ["a", "c"], ["a", "b"]]


@pytest.mark.parametrize(("has_gpu", "cards"), [(True, {0}), (False, set())])
def test_spacy_takes_a_cuda_card_when_the_device_is_auto(has_gpu, cards, spacy_model, monkeypatch):
    offered = set()
    monkeypatch.setattr("nerloom_parsers.spacy.has_cupy_gpu", has_gpu, raising=False)
    monkeypatch.setattr("nerloom_parsers.spacy.prefer_gpu", offered.add)
    build("parser", "spacy", {"model": spacy_model}, device="auto")
    assert offered == cards
