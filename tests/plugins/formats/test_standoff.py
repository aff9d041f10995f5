"""PubTator and brat."""

import json
from dataclasses import replace

import pytest

import nerloom
from helpers import found, named, read
from nerloom import Document, Entity, NerloomError

PUBTATOR = """\
7|t|Gout or asthma
7|a|Try aspirin | rest.
7	0	4	Gout	Disease
7	8	14	asthma	Disease	D1|D2
7	19	26	aspirin	Chemical	D3	acetyl|salicylic
7	CID	D3	D1
7	Association	672	7157	Novel

7|t|Only a title
7|a|

"""
CRLF_TEXT = "No pain.\r\nHas gout."
ANNOTATIONS = """\
T1	Symptom 3 7	pain
T2	Disease 14 18	gout
T3	Phrase 0 2;14 18	No gout
R1	Causes Arg1:T2 Arg2:T1
A1	Negated T1
#1	AnnotatorNotes R1	unsure
"""


def test_pubtator_reads_every_shape_of_line_and_writes_it_back(file, tmp_path):
    first, second = documents = read(file("a.txt", PUBTATOR))
    assert (first.id, first.text) == ("7", "Gout or asthma Try aspirin | rest.")
    assert named(first) == [("Gout", "Disease"), ("asthma", "Disease"), ("aspirin", "Chemical")]
    assert (second.id, second.text) == ("7", "Only a title")
    assert nerloom.write(documents, tmp_path / "b.pubtator") == {}
    assert (tmp_path / "b.pubtator").read_text() == PUBTATOR


@pytest.mark.parametrize(
    "line",
    [
        "7\t0\tx\tGout\tDisease",
        "7\tx\t4\tGout\tDisease",
        "8\t0\t4\tGout\tX",
        "7\t4\t0\tGout\tX",
        "7 0 4",
    ],
)
def test_pubtator_reports_a_malformed_line(file, line):
    with pytest.raises(NerloomError, match=r"a\.txt:3: expected"):
        read(file("a.txt", f"7|t|Gout\n7|a|\n{line}\n"))


def test_brat_offsets_count_carriage_returns(file, caplog):
    file("a.txt", CRLF_TEXT)
    (document,) = read(file("a.ann", "T1\tDisease 14 18\tgout\r\n"))
    assert (document.text, found(document), caplog.text) == (CRLF_TEXT, [(14, 18, "Disease")], "")


def test_brat_offsets_that_miss_their_text_are_reported_and_never_misread(file, caplog):
    file("a.txt", CRLF_TEXT)
    (document,) = read(file("a.ann", "T1\tDisease 13 17\tgout\n"))
    assert "a.ann:1: the mention 'gout' does not match the text at 13-17" in caplog.text
    assert (found(document), named(document)) == ([(14, 18, "Disease")], [("gout", "Disease")])


@pytest.fixture
def brat_document(file, tmp_path):
    file("in/a.txt", CRLF_TEXT)
    file("in/a.ann", ANNOTATIONS)
    file("in/annotation.conf", "[entities]")
    (document,) = read(tmp_path / "in")
    return document


def test_brat_keeps_fragments_relations_and_notes(brat_document, tmp_path):
    assert brat_document.entities[2].fragments == ((0, 2), (14, 18))
    assert nerloom.write([brat_document], tmp_path / "out", format="brat") == {}
    assert (tmp_path / "out/a.ann").read_text() == ANNOTATIONS
    assert (tmp_path / "out/a.txt").read_bytes() == CRLF_TEXT.encode()


def test_brat_drops_and_counts_what_refers_to_a_replaced_mention(brat_document, tmp_path):
    tagged = replace(brat_document, entities=[Entity(3, 7, "New")])
    losses = nerloom.write([tagged], tmp_path / "out", format="brat")
    assert losses == {"relations and notes of mentions that are gone": 3}
    assert (tmp_path / "out/a.ann").read_text() == "T3\tNew 3 7\tpain\n"


def test_brat_keeps_odd_and_repeated_ids_apart_and_inside_its_folder(tmp_path):
    documents = [Document(name, str(n)) for n, name in enumerate(["../a", "b", "B", "b-2"])]
    nerloom.write(documents, tmp_path / "out", format="brat")
    assert sorted(document.text for document in read(tmp_path / "out")) == ["0", "1", "2", "3"]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_brat_names_its_missing_text(file):
    with pytest.raises(NerloomError, match=r"needs a\.txt beside"):
        read(file("a.ann", ANNOTATIONS))


def test_brats_fragments_around_a_line_end_are_one_range(file, tmp_path):
    file("in/a.txt", "Has renal\nfailure")
    line = "T1\tD 4 9;10 17\trenal failure\n"
    (document,) = read(file("in/a.ann", line))
    assert [(e.ranges, e.text) for e in document.entities] == [(((4, 17),), "renal\nfailure")]
    nerloom.write(
        [Document("a", document.text, [Entity(4, 17, "D")])], tmp_path / "out", format="brat"
    )
    assert (tmp_path / "out/a.ann").read_text() == line


def test_an_ellipsis_between_fragments_matches(file, caplog):
    text = "lung and skin cancer"
    file("a.txt", text)
    places = [{"offset": 0, "length": 4}, {"offset": 14, "length": 6}]
    mention = {"infons": {"type": "D"}, "text": "lung ... cancer", "locations": places}
    bioc = {"id": "1", "passages": [{"offset": 0, "text": text, "annotations": [mention]}]}
    for path in file("a.ann", "T1\tD 0 4;14 20\tlung ... cancer"), file("a.json", json.dumps(bioc)):
        assert named(*read(path)) == [("lung cancer", "D")]
    assert not caplog.text


@pytest.mark.parametrize("start", ["in", "in/a.txt", "in/a.a1"])
def test_bionlps_a1_and_a2_are_read_as_brat(file, tmp_path, start):
    file("in/a.txt", "p53 binds")
    file("in/a.a1", "T1\tProtein 0 3\tp53\n")
    file("in/a.a2", "T2\tBinding 4 9\tbinds\nE1\tBinding:T2 Theme:T1\n")
    assert named(*read(tmp_path / start)) == [("p53", "Protein"), ("binds", "Binding")]


def test_a_folders_readme_is_left_out_and_its_links_are_followed(file, tmp_path, caplog):
    for name in ("in/a", "elsewhere/b"):
        file(f"{name}.txt", "Gout")
        file(f"{name}.ann", "T1\tD 0 4\tGout\n")
    for name in ("README.md", "LICENSE", "annotation.conf"):
        file(f"in/{name}", "About these files.")
    (tmp_path / "in/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "in")
    assert [document.id for document in read(tmp_path / "in")] == ["a", "b"]
    assert "README.md" in caplog.text and "LICENSE" in caplog.text


def test_pubtator_reads_back_with_a_space_in_its_id(tmp_path):
    documents = [Document("my notes", "Has gout.", [Entity(4, 8, "D")])]
    nerloom.write(documents, tmp_path / "a.txt", format="pubtator")
    assert read(tmp_path / "a.txt") == documents


def test_tagging_drops_pubtators_gold_relations_and_says_so(cli, file, model_folder):
    path = file("a.txt", "1|t|Aspirin for gout.\n1|a|\n1\t12\t16\tgout\tD\tD1\n1\tCID\tC1\tD1\n")
    assert "CID" in cli("convert", path, "--to", "pubtator").out
    _, out, err = cli("tag", model_folder, path, "--to", "pubtator")
    assert "CID" not in out and "relations of mentions that are gone: 1 lost" in err


def test_linking_brat_keeps_no_reference_to_an_id_that_is_gone(file, cli, tmp_path):
    file("a.txt", "Has xqzvw.")
    path = file("a.ann", "T1\tDisease 4 9\txqzvw\nN1\tReference T1 MESH:D006073\tGout\n")
    assert cli("link", "biomedical-full", path, "--to", "brat", "-o", "out").status == 0
    assert (tmp_path / "out/a.ann").read_text() == "T1\tDisease 4 9\txqzvw\n"
