"""Concepts and attributes come back from every format that can hold them."""

import json
from dataclasses import replace

import pytest

import nerloom
from nerloom import Concept, Document, Entity

HOLDERS = ["jsonl", "pubtator", "bioc", "bioc-json", "brat", "csv", "parquet"]
TRP53 = Concept("NCBIGene:22059", "Trp53", 0.97, "name", "NCBITaxon:10090", "NCBIGene:7157")
CONCEPTS = [
    (TRP53,),
    (Concept("MESH:D1", "Lung", 0.9), Concept("MESH:D2", "Skin", 0.4)),
    (Concept("CHEM:1,2-diol", "a|b", 0.5),),
    (Concept("A|B", "a|b"), Concept("C;D"), TRP53),
    (
        Concept("p|SUB|V|600|E"),
        Concept("HGVS:c.17+1G>A"),
        Concept("-1"),
        Concept("id:7"),
        Concept("ICD:E11"),
    ),
    (),
]
ATTRIBUTES = [
    {"negated": True},
    {"dose": 2.5, "count": 3, "gene": "NCBIGene:673", "family": False},
    {"code": "007", "five": "5", "said": "true", "note": "two words\tand\nlines", "none": ""},
    {"type": "a", "score": 1, "name": "b", "identifier": "c", "attributes": "d", "two words": True},
    {"größe": "groß", "stage": "T99"},
    {},
]


def document_with(concepts, attributes):
    entities = [
        Entity(2 * n, 2 * n + 1, "X", concepts=linked, attributes=values)
        for n, (linked, values) in enumerate(zip(concepts, attributes, strict=True))
    ]
    return Document("1", "a b c d e f", entities)


def typed(attributes):
    return {name: (type(value), value) for name, value in attributes.items()}


@pytest.mark.parametrize("format", HOLDERS)
def test_concepts_and_attributes_read_back_unchanged_and_can_be_replaced(format, tmp_path):
    document = document_with(CONCEPTS, ATTRIBUTES)
    for step in (1, -1):
        wanted = document_with(CONCEPTS[::step], ATTRIBUTES[::step]).entities
        pairs = zip(document.entities, wanted, strict=True)
        entities = [replace(e, concepts=w.concepts, attributes=w.attributes) for e, w in pairs]
        path = tmp_path / f"out{step}"
        assert nerloom.write([replace(document, entities=entities)], path, format=format) == {}
        (document,) = nerloom.read(path, format=format)
        assert [e.concepts for e in document.entities] == CONCEPTS[::step]
        assert [typed(e.attributes) for e in document.entities] == [*map(typed, ATTRIBUTES[::step])]


def test_a_mention_in_json_lines_has_flat_keys(tmp_path):
    entity = Entity(0, 5, "Gene", score=0.98, concepts=(TRP53,), attributes={"negated": True})
    nerloom.write([Document("1", "Trp53", [entity])], tmp_path / "a.jsonl")
    assert json.loads((tmp_path / "a.jsonl").read_text())["entities"] == [
        {
            **{"start": 0, "end": 5, "label": "Gene", "text": "Trp53", "score": 0.98},
            **{"concept": "NCBIGene:22059", "concept_name": "Trp53", "concept_score": 0.97},
            **{"concept_match": "name", "concept_taxon": "NCBITaxon:10090"},
            **{"concept_ortholog": "NCBIGene:7157", "attributes": {"negated": True}},
        }
    ]


@pytest.mark.parametrize(
    ("spelt", "ids"),
    [
        ("D1|D2", ["D1", "D2"]),
        ("D1+D2", ["D1", "D2"]),
        ("7157,22059(Tax:10090); 3", ["7157", "22059", "3"]),
        ("-1|D2", ["D2"]),
        ("-", []),
        (7157, ["7157"]),
        ("p|SUB|V|600|E;c|DEL|17+1|", ["p|SUB|V|600|E", "c|DEL|17+1|"]),
    ],
)
def test_ids_are_read_as_corpora_spell_them_and_written_back_so(spelt, ids, file, cli):
    mention = {"start": 0, "end": 1, "label": "X", "concept": spelt}
    path = file("a.jsonl", json.dumps({"text": "a", "entities": [mention]}))
    (document,) = nerloom.read(path)
    assert [concept.id for concept in document.entities[0].concepts] == ids
    assert f"\tX\t{spelt}\n" in cli("convert", path, "--to", "pubtator").out


def test_an_id_corrected_by_hand_wins_over_the_list_beside_it(tmp_path):
    path = tmp_path / "a.jsonl"
    nerloom.write([Document("1", "a", [Entity(0, 1, "X", concepts=CONCEPTS[1])])], path)
    path.write_text(path.read_text().replace("MESH:D1|MESH:D2", "MESH:D1|MESH:D3"))
    (document,) = nerloom.read(path)
    assert [concept.id for concept in document.entities[0].concepts] == ["MESH:D1", "MESH:D3"]


@pytest.mark.parametrize("format", ["conll", "conllu", "doccano", "label-studio"])
def test_a_format_that_cannot_hold_them_counts_the_loss(format, tmp_path):
    losses = nerloom.write([document_with(CONCEPTS, ATTRIBUTES)], tmp_path / "out", format=format)
    assert losses["mentions' 'concept' details"] == losses["mentions' 'attributes' details"] == 5


ANN = (
    "T1\tD 3 7\tgout\nA4\tNegated T1\nN7\tReference T1 MESH:D006073\tGout\n"
    "A5\tConfidence T1 High\n#2\tAnnotatorNotes T1\tAsk again\n"
)


def test_brats_own_lines_are_read_and_stay_as_they_are(file, tmp_path):
    file("a.txt", "No gout")
    (document,) = nerloom.read(file("a.ann", ANN))
    assert document.entities[0].attributes == {"Negated": True, "Confidence": "High"}
    nerloom.write([document], tmp_path / "out", format="brat")
    assert (tmp_path / "out/a.ann").read_text() == ANN


def test_brat_keeps_no_line_for_a_concept_that_is_gone(file, tmp_path):
    file("a.txt", "No gout")
    (document,) = nerloom.read(file("a.ann", ANN + "#3\tAnnotatorNotes N7\tUnsure\n"))
    unlinked = replace(document, entities=[document.entities[0].linked_to([])])
    losses = nerloom.write([unlinked], tmp_path / "out", format="brat")
    written = (tmp_path / "out/a.ann").read_text()
    assert written == ANN.replace("N7\tReference T1 MESH:D006073\tGout\n", "")
    assert losses == {"relations and notes of mentions that are gone": 1}


def test_json_lines_that_hold_brats_lines_alone_go_back_to_brat_whole(file, cli, tmp_path):
    first, *others = ANN.splitlines()
    mention = {"start": 3, "end": 7, "label": "D", "brat": first.split()[0]}
    record = {"id": "a", "text": "No gout", "entities": [mention], "brat": others}
    cli("convert", file("a.jsonl", json.dumps(record)), "--to", "brat", "-o", "out")
    assert (tmp_path / "out/a.ann").read_text() == ANN


def test_bioc_has_an_infon_for_each_attribute(tmp_path):
    entity = Entity(0, 4, "D", attributes={"negated": True, "site": "big toe"})
    nerloom.write([Document("1", "gout", [entity])], tmp_path / "a.xml", format="bioc")
    written = (tmp_path / "a.xml").read_text()
    assert '<infon key="negated">true</infon>' in written
    assert '<infon key="site">big toe</infon>' in written
