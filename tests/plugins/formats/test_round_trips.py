import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerloom
from helpers import REGISTRY, found, read
from nerloom import Concept, Document, Entity

TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from(" \t\r\n\"',;|#<&=.\ufeff\x85"))
LABELS = st.sampled_from(["X", "gene-family", "é=<b>"])


@st.composite
def documents(draw):
    text = draw(TEXTS)
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = draw(st.lists(st.tuples(edges, LABELS), max_size=3)) if text else []
    return Document("d", text, [Entity(*edges, label) for edges, label in spans])


def round_trip(written, format):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "out")
        losses = nerloom.write(written, path, format=format, registry=REGISTRY)
        return read(path, format=format), losses


@pytest.mark.parametrize("format", ["jsonl", "brat", "csv", "tsv", "bioc-json", "bioc", "pubtator"])
@given(document=documents())
def test_formats_with_offsets_keep_them_in_any_text(format, document):
    (back,), losses = round_trip([document], format)
    assert sorted(found(back)) == sorted(found(document))
    assert all(entity.text == back.text[entity.start : entity.end] for entity in back.entities)
    assert len(back.text) == len(document.text)
    assert back.text == document.text or losses or format == "pubtator"
    assert not losses or format in ("bioc", "pubtator")


@pytest.mark.parametrize("format", ["conll", "conllu"])
@given(document=documents())
def test_formats_with_tags_keep_or_count_every_mention(format, document):
    def solid(*documents):
        return Counter(("".join(e.text.split()), e.label) for d in documents for e in d.entities)

    back, losses = round_trip([document], format)
    assert "".join("".join(d.text.split()) for d in back) == "".join(document.text.split())
    assert solid(*back) <= solid(document)
    lost = sum(count for what, count in losses.items() if "mentions" in what)
    assert solid(*back).total() + lost == len(document.entities)


def test_a_conversion_says_what_it_loses(cli, file):
    entities = '[[0, 8, "DNA"], [0, 3, "protein"], [9, 11, "part"]]'
    path = file("a.jsonl", f'{{"text": "p53 gene acts", "entities": {entities}}}')
    status, out, err = cli("convert", path, "--to", "conll")
    assert (status, out) == (0, "p53\tB-DNA\ngene\tI-DNA\nacts\tO\n\n")
    assert "nested, overlapping or repeated mentions: 1 lost" in err
    assert "starting or ending inside a word: 1 lost" in err


LINKED = [
    [Concept("MESH:D006073", "Gout", 0.875)],
    [Concept("MESH:D1", "Lung, left=1", 1e-05), Concept("NCBIGene:2", "Skin", 1e-05)],
    [Concept("D3")],
    [],
]


@pytest.mark.parametrize(
    "format", ["jsonl", "pubtator", "bioc", "bioc-json", "brat", "csv", "tsv", "parquet"]
)
def test_concepts_read_back_and_are_replaced_by_a_new_linking(format):
    def linked(document, choices):
        entities = [e.linked_to(c) for e, c in zip(document.entities, choices, strict=True)]
        return replace(document, entities=entities)

    document = Document("1", "a b c d", [Entity(start, start + 1, "X") for start in (0, 2, 4, 6)])
    for choices in (LINKED, LINKED[::-1]):
        (document,), losses = round_trip([linked(document, choices)], format)
        assert ([list(entity.concepts) for entity in document.entities], losses) == (choices, {})


OUR_KEYS = ["table", "sections", "bioc", "brat", "conll", "conllu", "pubtator", "year", "concept"]
WRITERS = "jsonl pubtator bioc bioc-json brat conll conllu csv parquet doccano label-studio"


@pytest.mark.parametrize("format", WRITERS.split())
@pytest.mark.parametrize("value", ["Table 2", 2, ["a"], {"a": 1}, {"title_end": "x"}], ids=str)
def test_a_users_key_never_clashes_with_ours(format, value):
    keys = dict.fromkeys(OUR_KEYS, value)
    document = Document("1", "No gout", [Entity(3, 7, "D", extra=keys)], extra=keys)
    (back,), _ = round_trip([document], format)
    assert (back.text, found(back)) == ("No gout", [(3, 7, "D")])


def test_a_formats_details_and_a_users_key_of_that_name_are_both_kept(file, tmp_path):
    file("a.txt", "No gout")
    (given,) = read(file("a.ann", ann := "T7\tD 3 7\tgout\n#1\tAnnotatorNotes T7\tSure\n"))
    entity = replace(given.entities[0], extra={"brat": "T2"})
    document = replace(given, entities=[entity], extra={"brat": ["A1\tmine T2"]})
    assert round_trip([document], "jsonl") == ([document], {})
    losses = nerloom.write([document], tmp_path / "out", format="brat")
    assert (tmp_path / "out/a.ann").read_text() == ann
    assert losses == {"documents' 'brat' details": 1, "mentions' 'brat' details": 1}


@pytest.mark.parametrize(
    ("value", "key"),
    [({"mine": [1]}, "details"), ({"conll": {"rows": 3}}, "extra"), ("text", "extra")],
    ids=["another plugin's", "damaged", "the user's"],
)
def test_stored_details_that_no_built_in_writer_can_use_are_carried_along(file, value, key):
    (document,) = read(file("a.jsonl", json.dumps({"text": "gout", "format_details": value})))
    assert getattr(document, key) == (value if key == "details" else {"format_details": value})
    assert round_trip([document], "jsonl") == ([document], {})
    assert round_trip([document], "conll")[0][0].text == "gout"


def test_a_models_words_can_be_given_to_another_document_and_written(tmp_path):
    tagged = nerloom.load("biomedical").tag("No gout.")
    nerloom.write([Document("1", tagged.text, words=tagged.words)], tmp_path / "a.jsonl")
    assert json.loads((tmp_path / "a.jsonl").read_text())["sentences"] == [[[0, 2], [3, 7], [7, 8]]]
