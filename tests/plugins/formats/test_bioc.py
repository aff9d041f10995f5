import json

import pytest
from bioc import biocjson, biocxml

import nerloom
from helpers import found, named, read
from nerloom import NerloomError

XML = """\
<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><source>Lab</source><date>2020</date><key>k</key>
<document><id>1</id><infon key="year">1999</infon>
<passage><infon key="type">title</infon><offset>100</offset><text>β blocker: atenolol</text>
<annotation id="a"><infon key="type">Chemical</infon><infon key="MESH">D1</infon>
<location offset="{offset}" length="8"/><text>atenolol</text></annotation></passage>
<passage><offset>120</offset>
<sentence><offset>120</offset><text>Eye and ear pain.</text>
<annotation id="b"><infon key="type">Disease</infon><location offset="120" length="3"/>
<location offset="132" length="4"/><text>Eye pain</text></annotation></sentence></passage>
<relation id="r"><infon key="kind">CID</infon><node refid="a" role="cause"/></relation>
</document></collection>
"""
GOOD = XML.format(offset=111)


def test_offsets_count_characters_from_the_first_passage(file, caplog):
    (document,) = read(file("a.xml", GOOD))
    assert document.text == "β blocker: atenolol\nEye and ear pain."
    assert found(document) == [(11, 19, "Chemical"), (20, 36, "Disease")]
    assert (document.entities[1].text, caplog.text) == ("Eye pain", "")


def test_an_offset_in_bytes_is_reported_with_its_line(file, caplog):
    (document,) = read(file("a.xml", XML.format(offset=112)))
    assert "a.xml:5: the mention 'atenolol' does not match" in caplog.text
    assert named(document)[0] == ("atenolol", "Chemical")


def test_the_bioc_library_sees_no_change_in_a_round_trip(file, tmp_path):
    assert nerloom.write(read(file("a.xml", GOOD)), tmp_path / "b.xml") == {}
    before, after = (biocxml.loads(text) for text in (GOOD, (tmp_path / "b.xml").read_text()))
    assert biocjson.toJSON(after) == biocjson.toJSON(before)


def test_json_from_the_bioc_library_reads_as_its_xml_does(file):
    (document,) = read(file("a.json", biocjson.dumps(biocxml.loads(GOOD))))
    assert (document.text, found(document)) == ((d := read(file("a.xml", GOOD))[0]).text, found(d))


def test_a_pubtator3_export_keeps_its_wrapper_and_odd_infons(file, tmp_path):
    infons = {"type": "Disease", "identifier": "MESH:D1", "valid": True, "normalized": ["D1"]}
    mention = {
        "id": "1",
        "infons": infons,
        "text": "Gout",
        "locations": [{"offset": 0, "length": 4}],
    }
    passage = {"offset": 0, "text": "Gout.", "annotations": [mention], "relations": []}
    record = {"id": "7", "infons": {}, "passages": [passage], "annotations": [], "relations": []}
    export = {"PubTator3": [record | {"authors": ["Li J"]}]}
    nerloom.write(read(file("a.json", json.dumps(export))), tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_text()) == export


def test_concept_ids_and_titles_cross_between_pubtator_and_bioc(file, tmp_path):
    content = "7|t|Gout\n7|a|Try rest.\n7\t0\t4\tGout\tDisease\tD1\n\n"
    nerloom.write(read(file("a.txt", content)), tmp_path / "b.xml")
    nerloom.write(read(tmp_path / "b.xml"), tmp_path / "c.pubtator")
    assert (tmp_path / "c.pubtator").read_text() == content


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY a "aaaa"><!ENTITY e "&a;&a;&a;&a;">]',
        '[<!ENTITY e SYSTEM "secret.txt">]',
        'SYSTEM "BioC.dtd"',
    ],
)
def test_entities_are_refused(file, doctype):
    file("secret.txt", "secret")
    content = GOOD.replace('SYSTEM "BioC.dtd"', doctype).replace("Lab", "&e;")
    with pytest.raises(NerloomError, match=r"a\.xml:\d: XML entities"):
        read(file("a.xml", content))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", GOOD[:-30], r"a\.xml:11: not valid XML"),
        ("a.xml", XML.format(offset="x"), r"a\.xml:3: not a BioC document: .*offset"),
        ("a.xml", "<article/>", "not BioC: it starts with <article>"),
        ("a.json", '{"documents": [\n{"id": 1,', r"a\.json:2: not valid JSON"),
        ("a.json", '{"documents": [\n\n{"id": 1, "passages": [{}]}]}', r"a\.json:3: not a BioC"),
    ],
)
def test_a_malformed_file_is_reported_with_its_line(file, name, content, message):
    with pytest.raises(NerloomError, match=message):
        read(file(name, content))


def test_a_long_collection_holds_no_part_of_its_documents(file):
    text = "Gout.\n" * 100
    document = (
        f"<document><id>1</id><passage><offset>0</offset><text>{text}</text></passage></document>"
    )
    documents = read(file("a.xml", f"<collection><key>k</key>{document * 200}</collection>"))
    assert [d.details["bioc"]["collection"] for d in documents] == [{"key": "k"}] * 200
