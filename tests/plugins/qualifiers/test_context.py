"""The user's cues, and the qualifier as a part of a model."""

import json
import random
import re

import pytest

import nerloom
from helpers import TINY_SPEC, build
from nerloom import Document, Entity, NerloomError
from nerloom_qualifiers.lexicon import Lexicon

NOTE = "No evidence of pneumonia, but possible sepsis. Her mother has asthma."


def attributes(document):
    return {entity.text: dict(entity.attributes) for entity in document.entities}


def one_sentence(text, *names):
    entities = [Entity(text.index(name), text.index(name) + len(name), "D") for name in names]
    return Document("1", text, entities, words=[[m.span() for m in re.finditer(r"\S+", text)]])


def qualified(text, *names, **options):
    return attributes(build("qualifier", "context", options).qualify(one_sentence(text, *names)))


def test_biomedical_full_has_it_on(cli):
    entities = json.loads(cli("tag", "biomedical-full", "--text", NOTE).out)["entities"]
    assert {entity["text"]: entity["attributes"] for entity in entities} == {
        "pneumonia": {"negated": True},
        "sepsis": {"uncertain": True},
        "asthma": {"family": True},
    }


@pytest.mark.parametrize(
    ("text", "options", "before", "after"),
    [
        ("Kein Gout", {"negated": {"before": ["kein"]}}, {}, {"negated": True}),
        ("不 存在 Gout", {"negated": {"before": ["不 存在"]}}, {}, {"negated": True}),
        ("Gout NÉGATIF", {"negated": {"after": ["négatif"]}}, {}, {"negated": True}),
        ("Gout has resolved.", {"negated": {"after": ["resolved"]}}, {}, {"negated": True}),
        ("At risk of Gout", {"uncertain": {"before": ["Risk of"]}}, {}, {"uncertain": True}),
        ("Oma: Gout", {"family": {"before": ["oma"]}}, {}, {"family": True}),
        ("No pain bar Gout", {"stops": ["bar"]}, {"negated": True}, {}),
        ("It may be Gout", {"ignore": ["may"]}, {"uncertain": True}, {}),
        ("No wheat Gout", {"ignore": ["no wheat"]}, {"negated": True}, {}),
    ],
)
def test_a_user_adds_and_removes_cues(text, options, before, after):
    assert qualified(text, "Gout") == {"Gout": before}
    assert qualified(text, "Gout", **options) == {"Gout": after}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_cues_reaches_a_bundled_model(tmp_path, encoding):
    (path := tmp_path / "cues.yaml").write_text("negated: {after: [resolved]}\n", encoding)
    model = nerloom.load("biomedical-full", overrides={"qualifiers.0.file": str(path)})
    assert attributes(model.tag("The pneumonia has resolved.")) == {"pneumonia": {"negated": True}}


@pytest.mark.slow
def test_a_trained_model_keeps_the_cues_of_its_file(tmp_path):
    (path := tmp_path / "cues.yaml").write_text("negated: {before: [kein]}\n")
    spec = {**TINY_SPEC, "qualifiers": [{"name": "context", "file": str(path)}]}
    document = Document("1", "Kein Gout", [Entity(5, 9, "D")])
    nerloom.train(spec, train=[document], out=tmp_path / "model")
    path.unlink()
    [linked] = nerloom.load(tmp_path / "model").link([document])
    assert attributes(linked) == {"Gout": {"negated": True}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("negatd: {before: [nil]}", "negatd: unknown key.*negated"),
        ("negated: [nil]", "negated: expected keys and lists"),
        ("negated: {before: nil}", "negated.before: .*list"),
        ("negated: {before: [nil", "not readable as cues"),
    ],
)
def test_a_faulty_file_of_cues_is_refused(tmp_path, content, message):
    (path := tmp_path / "cues.yaml").write_text(content)
    with pytest.raises(NerloomError, match=f"cues.yaml: {message}"):
        build("qualifier", "context", {"file": path})


def test_the_quick_test_passes_every_cue():
    lexicon = Lexicon()
    cues = [token.text for token in lexicon.phrases.values() if token.attribute]
    spelled = [cue.replace("( - )", "(-)") for cue in cues]
    assert [cue for cue in spelled if not lexicon.may_hold_cue(cue.upper())] == []
    assert not lexicon.may_hold_cue("Aspirin relieves pain.")


def test_any_jumble_of_cues_and_signs_keeps_its_mentions():
    qualifier, rng = build("qualifier", "context"), random.Random(0)
    phrases = sorted(token.text for token in qualifier.lexicon.phrases.values())
    common = [*"()[]:;,.?-\n\ue000", "Gout", "no", "not", "mother", "and", "but", "which", "was"]
    for _ in range(3000):
        words = [rng.choice(rng.choice([phrases, common, common])) for _ in range(rng.randrange(9))]
        words.insert(rng.randint(0, len(words)), "Gout")
        assert list(attributes(qualifier.qualify(one_sentence(" ".join(words), "Gout")))) == [
            "Gout"
        ]
