"""A qualifier from another package reaches every output."""

import csv
import io
import sys

import jsonschema
import pytest

import nerloom
from served import in_thread

PLUGIN = """
from dataclasses import replace

from nerloom.api import Component, Qualifier, hookimpl


class Denied(Qualifier):
    added_attributes = ("negated", "cue_distance")

    def qualify(self, document):
        def qualified(entity):
            if not document.text[: entity.start].endswith("no "):
                return entity
            return entity.with_attributes(negated=True, cue_distance=1)

        return replace(document, entities=list(map(qualified, document.entities)))


@hookimpl
def nerloom_components():
    yield Component("qualifier", "denied", "denying:Denied")
"""
TEXT = "She took heparin, and had no asthma."
SETTING = "qualifiers=[denied]"
WANTED = [{}, {"negated": True, "cue_distance": 1}]


@pytest.fixture(autouse=True)
def installed(file, tmp_path, monkeypatch):
    file("site/denying.py", PLUGIN)
    file("site/denying-1.dist-info/METADATA", "Name: denying\nVersion: 1\n")
    file("site/denying-1.dist-info/entry_points.txt", "[nerloom]\ndenying = denying\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    yield
    sys.modules.pop("denying", None)


@pytest.fixture
def qualifying():
    return nerloom.load("biomedical", overrides=[SETTING])


def tag(cli, *options):
    status, out, err = cli("tag", "biomedical", "--text", TEXT, "--set", SETTING, *options)
    assert status == 0, err
    return out


@pytest.mark.parametrize("format", ["jsonl", "csv", "brat", "bioc", "pubtator"])
def test_its_attributes_read_back_from_a_file(cli, format):
    tag(cli, "--to", format, "-o", "out")
    (document,) = nerloom.read("out", format=format)
    assert [entity.attributes for entity in document.entities] == WANTED


def test_its_attributes_are_columns(cli, qualifying):
    rows = csv.DictReader(io.StringIO(tag(cli, "--to", "csv", "--to-option", "rows=mentions")))
    assert [(row["mention"], row["cue_distance"]) for row in rows] == [
        ("heparin", ""),
        ("asthma", "1"),
    ]
    assert nerloom.to_dataframe(qualifying.tag(TEXT)).negated.tolist() == [False, True]


def test_its_attributes_are_scored(qualifying):
    gold = [
        nerloom.Entity(9, 16, "Chemical", attributes={"negated": True}),
        nerloom.Entity(29, 35, "Disease", attributes={"negated": True}),
    ]
    scores = qualifying.evaluate([nerloom.Document("1", TEXT, gold)]).attributes
    assert {name: (c.precision, c.recall) for name, c in scores.items()} == {"negated": (1, 0.5)}


def test_the_server_gives_its_attributes_as_the_schema_says(qualifying):
    with in_thread(qualifying) as client:
        api, answer = client.ask("/openapi.json").body, client.tag(TEXT).body
    assert [
        mention.get("attributes", {}) for mention in answer["documents"][0]["entities"]
    ] == WANTED
    assert "attributes" in api["components"]["schemas"]["Mention"]["properties"]
    jsonschema.validate(answer, {"$ref": "#/components/schemas/TagResponse"} | api)


@pytest.mark.slow
def test_spacy_gives_its_attributes_and_keeps_the_setting(tmp_path):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("nerloom", config={"model": "biomedical", "overrides": [SETTING]})
    nlp.to_disk(tmp_path / "pipeline")
    assert spacy.load(tmp_path / "pipeline")(TEXT).spans["nerloom"].attrs["attributes"] == WANTED
