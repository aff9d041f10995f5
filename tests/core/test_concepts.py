"""A mention's concepts and attributes, and how they are shown."""

import json

import pytest

import nerloom
from nerloom import Concept, Document, Entity
from nerloom.documents import terminal


def test_a_page_and_a_terminal_show_ids_and_names_as_text(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    linked = Entity(0, 4, "D").linked_to([Concept("X:1", "<b>Gout\x1b"), Concept("X:2")])
    document = Document("1", "gout, flu", [linked, Entity(6, 9, "D")])
    assert terminal.highlight(document) == r"gout [D X:1 <b>Gout\x1b; X:2], flu [D]"
    assert ">X:1 &lt;b&gt;Gout\x1b; X:2</bdi>" in document._repr_html_()
    assert document._repr_html_().count("</bdi>") == 3


def test_concepts_are_given_back_as_they_were_given():
    concepts = (Concept("A,1", "x|y", 0.9), Concept("B|2", None, 0.4))
    assert Entity(0, 1, "X").linked_to(list(concepts)).concepts == concepts


def test_attributes_are_added_changed_and_removed_on_a_copy():
    first = Entity(0, 1, "X", attributes={"negated": True, "dose": 1})
    second = first.with_attributes(dose=2.5, negated=None, site="toe").linked_to([Concept("A")])
    assert second.attributes == {"dose": 2.5, "site": "toe"}
    assert first.attributes == {"negated": True, "dose": 1}


@pytest.mark.parametrize("value", [[1], float("nan")])
def test_an_attribute_that_no_file_could_hold_is_refused(value):
    with pytest.raises(nerloom.NerloomError, match="attribute dose"):
        Entity(0, 1, "X").with_attributes(dose=value)


def test_a_repr_shows_the_concept_and_nothing_that_is_unset():
    assert repr(Entity(0, 4, "D", text="gout", concepts=(Concept("X:1", "Gout"),))) == (
        "Entity(start=0, end=4, label='D', text='gout', concepts=(Concept(id='X:1', name='Gout'),))"
    )


def test_a_page_and_a_terminal_show_attributes_as_text(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    document = Document("1", "gout", [Entity(0, 4, "D", attributes={"negated": True, "x": "<b>"})])
    assert terminal.highlight(document) == "gout [D negated · x=<b>]"
    assert ">negated · x=&lt;b&gt;</bdi>" in document._repr_html_()


def with_attributes(*values):
    entities = [Entity(2 * n, 2 * n + 1, "D", attributes=v) for n, v in enumerate(values)]
    return Document("1", "a b c d", entities)


def test_the_attributes_that_the_gold_has_are_scored(cli):
    yes, no = {"negated": True}, {"negated": False}
    nerloom.write([with_attributes(yes, yes | {"dose": 0}, no, yes)], "gold.jsonl")
    nerloom.write([with_attributes(yes | {"other": 1}, no | {"dose": 0}, yes)], "found.jsonl")
    scores = json.loads(cli("score", "gold.jsonl", "found.jsonl", "--json").out)
    counts = {k: (v["correct"], v["predicted"], v["gold"]) for k, v in scores["attributes"].items()}
    assert counts == {"negated": (1, 2, 3), "dose": (1, 1, 1)}
    assert nerloom.Scores.from_dict(scores).as_dict() == scores
    printed = [line.split() for line in cli("score", "gold.jsonl", "found.jsonl").out.splitlines()]
    assert ["negated", "50.00", "33.33", "40.00", "3", "2"] in printed
