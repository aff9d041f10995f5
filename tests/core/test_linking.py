"""Ids through the commands and the scores, with a linker that knows one table."""

import json
from dataclasses import replace

import pytest

import nerloom
from helpers import ROOT, named, read
from nerloom import Document, Entity
from nerloom.api import Component, Concept, Linker

EXPORT = ROOT / "tests/release/a35f85e/export"
NO_ID = "-1"
TEXT = "The patient was given heparin for renal failure."
IDS = {"heparin": "MESH:D1", "renal failure": "MESH:D2"}


class Table(Linker):
    def link(self, document):
        assert not any(entity.concepts for entity in document.entities), "it can see the answers"
        entities = [
            e.linked_to([Concept(IDS[e.text], "<name>", 0.9)] if e.text in IDS else [])
            for e in document.entities
        ]
        return replace(document, entities=entities)


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    start = nerloom.Registry.__init__

    def with_table(registry):
        start(registry)
        registry.add(Component("linker", "table", Table))

    monkeypatch.setattr(nerloom.Registry, "__init__", with_table)


def mention(start, end, label, concept):
    ids = [] if concept == NO_ID else concept.split("|")
    return Entity(start, end, label, concepts=tuple(map(Concept, ids)))


@pytest.fixture
def gold(tmp_path):
    mentions = [mention(22, 29, "Chemical", "D1"), mention(34, 47, "Disease", "D3")]
    nerloom.write([Document("1", TEXT, mentions)], tmp_path / "gold.jsonl")
    return tmp_path / "gold.jsonl"


def test_ids_are_scored_on_gold_mentions_by_mention_and_by_document():
    def document(*ids):
        places = [(n, n + 1) for n in range(0, 10, 2)]
        found = [mention(*place, "D", id) for place, id in zip(places, ids, strict=True) if id]
        return [Document("1", "a b c d e", found)]

    gold = document("A", "A", "B|C", "OMIM:7", NO_ID)
    ids = nerloom.score(gold, document("MESH:A", None, "MESH:B", "MESH:7", "MESH:Z")).concepts["D"]
    assert (ids.accuracy, ids.on_gold.precision) == (1 / 4, 1 / 3)
    assert (ids.by_mention.correct, ids.by_mention.predicted, ids.by_mention.gold) == (2, 4, 5)
    assert (ids.by_document.correct, ids.by_document.predicted, ids.by_document.gold) == (2, 4, 4)


def test_evaluate_reports_ids_and_shows_the_wrong_ones(cli, gold, tmp_path):
    assert "concepts" not in json.loads(cli("evaluate", EXPORT, gold, "--json").out)
    command = ["evaluate", EXPORT, gold, "--set", "linker=table"]
    scores = json.loads(cli(*command, "--json", "--errors", "errors.html").out)
    assert {label: ids["accuracy"] for label, ids in scores["concepts"].items()} == {
        "Chemical": 1,
        "Disease": 0,
    }
    assert nerloom.Scores.from_dict(scores).as_dict() == scores
    page = (tmp_path / "errors.html").read_text("utf-8")
    assert "Wrong ids: 1" in page and "renal failure (MESH:D2 &lt;name&gt;)" in page
    assert "F1 by document" in cli(*command).out


def test_link_gives_ids_to_the_mentions_that_a_file_has(cli, gold, tmp_path):
    assert "--set linker=" in cli("link", EXPORT, gold).err
    err = cli("link", EXPORT, gold, "--set", "linker=table", "-o", "linked.jsonl").err
    assert "not those of 2 mentions" in err
    (linked,) = read(tmp_path / "linked.jsonl")
    assert [entity.concepts for entity in linked.entities] == [
        (Concept(id, "<name>", 0.9),) for id in IDS.values()
    ]


def test_only_keeps_some_labels(cli, tmp_path):
    cli("tag", EXPORT, "--text", TEXT, "--only", "Disease", "-o", "out.jsonl")
    assert named(*read(tmp_path / "out.jsonl")) == [("renal failure", "Disease")]
    assert "Did you mean 'Disease'?" in cli("tag", EXPORT, "--text", TEXT, "--only", "disease").err
