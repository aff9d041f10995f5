"""One file that finds, links, corrects and drops, wherever a model is loaded."""

import json
import pickle
import shutil

import pytest

import nerloom
from helpers import named, read
from nerloom import Document, Entity, NerloomError
from served import in_thread

TABLE = """name,label,id,synonyms,action
zorblatide,Chemical,ACME:1,Zorbex|ZB-12,
macrophage,CellType,CL:0000235,,
heparin,chemical,ACME:2,,add
Quixel,Chemical,MESH:D007052,,
insulin,Chemical,,,
asthma,Disease,,,drop
"""
TEXT = "ZORBEX and heparin, but not aspirin, helped macrophages in asthma and gout."
EXPECTED = [
    ("ZORBEX", "Chemical", "ACME:1"),
    ("heparin", "Chemical", "ACME:2"),
    ("aspirin", "Chemical", "MESH:D001241"),
    ("macrophages", "CellType", "CL:0000235"),
    ("gout", "Disease", "MESH:D006073"),
]
LINKING = ["linker=dictionary"]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "ours.csv"
    path.write_text(TABLE)
    return path


@pytest.fixture(scope="module")
def own(table):
    return nerloom.load("biomedical", overrides=LINKING, vocabulary=table)


def facts(document):
    return [(e.text, e.label, "|".join(c.id for c in e.concepts)) for e in document.entities]


def refined(model, text, *mentions):
    """What the vocabulary makes of some mentions, once the linker has seen them."""
    entities = [Entity(text.index(m), text.index(m) + len(m), label) for m, label in mentions]
    linker, vocabulary = model.steps[-3:-1]
    return facts(vocabulary.refine(linker.link(Document("", text, entities))))


def test_it_finds_links_corrects_and_drops(own):
    assert facts(own.tag(TEXT)) == EXPECTED
    assert own.labels == ["Chemical", "Disease", "CellType"]


def test_what_it_does_not_name_stays_as_it_was(own):
    text = "Wilson disease (WD) was treated with penicillamine. WD causes cirrhosis."
    plain = nerloom.load("biomedical", overrides=LINKING).tag(text)
    assert len(plain.entities) == 5
    assert own.tag(f"{text} Zorbex.").entities[:-1] == plain.entities


def test_a_name_wins_over_a_wrong_label_or_boundary(own):
    right = [("Zorbex", "Chemical", "ACME:1")]
    assert refined(own, "Zorbex helps", ("Zorbex", "Disease")) == right
    assert refined(own, "ZB-12 helps", ("ZB", "Chemical")) == [("ZB-12", *right[0][1:])]
    assert right[0] in refined(own, "took Zorbex qz", ("Zorbex qz", "Disease"))


def test_a_name_inside_a_longer_linked_mention_is_left_alone(own):
    longer = ("insulin resistance", "Disease")
    assert refined(own, "insulin resistance", longer) == [(*longer, "MESH:D007333")]


def test_a_name_without_an_id_is_the_linkers_to_link(own):
    assert refined(own, "Give insulin.") == [("insulin", "Chemical", "MESH:D007328")]


def test_a_drop_keeps_to_its_label(own):
    assert refined(own, "Asthma", ("Asthma", "Disease")) == []
    assert len(refined(own, "Asthma", ("Asthma", "Chemical"))) == 1


def test_a_name_with_two_ids_gets_neither_and_is_reported(model_folder, file, caplog):
    table = file("two.csv", "name,label,id\nZorbex,Brand,A:1\nZorbex,Brand,A:2\n")
    model = nerloom.load(model_folder, vocabulary=table, only=["Brand"])
    assert facts(model.tag("Give Zorbex.")) == [("Zorbex", "Brand", "")]
    assert "several ids" in caplog.text
    assert [concept.id for concept in model.lookup("zorbex")] == ["A:1", "A:2"]


def test_lookup_gives_the_vocabularys_ids_first(own):
    assert [concept.id for concept in own.lookup("Heparin")[:2]] == ["ACME:2", "MESH:D006493"]
    assert own.lookup("zb 12")[0][:4] == ("ACME:1", "zorblatide", 1.0, "synonym")


def test_link_gives_its_ids_and_neither_adds_nor_drops(own):
    given = Document(
        "", "Zorbex, asthma, heparin", [Entity(0, 6, "Chemical"), Entity(8, 14, "Disease")]
    )
    assert [id for *_, id in facts(*own.link([given]))] == ["ACME:1", "MESH:D001249"]


def test_the_command_line_takes_it_and_its_new_label(cli, table, model_folder):
    arguments = "--text", TEXT, "--vocabulary", table, "--only", "CellType", "-o", "out.jsonl"
    assert cli("tag", model_folder, *arguments).status == 0
    assert facts(*read("out.jsonl")) == [EXPECTED[3]]
    answer = json.loads(cli("lookup", model_folder, "Zorbex", "--vocabulary", table, "--json").out)
    assert answer["candidates"][0]["concept"] == "ACME:1"


@pytest.mark.slow
def test_a_bulk_job_takes_it_and_notices_an_edit(cli, file, model_folder):
    file("in/a.txt", "Give Zorbex."), file("ours.csv", TABLE)
    job = "tag", model_folder, "in", "-o", "out", "--jobs", 1, "--vocabulary", "ours.csv"
    assert cli(*job).status == 0
    assert ("Zorbex", "Chemical", "ACME:1") in facts(*read("out"))
    file("ours.csv", TABLE.replace("ACME:1", "ACME:9"))
    status, _, err = cli(*job)
    assert status == 2 and "ours.csv" in err


def test_the_server_and_a_worker_give_the_same(own):
    with in_thread(own) as client:
        entities = client.tag(TEXT).body["documents"][0]["entities"]
    assert [(e["text"], e["label"], e["concept"]) for e in entities] == EXPECTED
    assert pickle.loads(pickle.dumps(own.steps[-2])).candidates("Zorbex")[0].id == "ACME:1"


def test_a_saved_model_needs_neither_the_file_nor_the_cache(file, tmp_path, monkeypatch):
    monkeypatch.setenv("NERLOOM_CACHE", str(tmp_path / "cache"))
    table = file("ours.csv", TABLE)
    nerloom.load("biomedical", overrides=LINKING, vocabulary=table).save(tmp_path / "saved")
    table.unlink()
    shutil.rmtree(tmp_path / "cache")
    assert facts(nerloom.load(tmp_path / "saved").tag(TEXT)) == EXPECTED

    more = file("more.csv", "name,label,id\nheparin,Chemical,ACME:3\n")
    ids = [id for *_, id in facts(nerloom.load(tmp_path / "saved", vocabulary=more).tag(TEXT))]
    assert ids[:2] == ["ACME:1", "ACME:3"]


def test_an_edited_file_counts_at_once_but_not_in_a_saved_model(model_folder, file, caplog):
    table = file("ours.csv", "name,label\nZorbex,Brand\n")
    nerloom.load(model_folder, vocabulary=table).save(saved := table.with_name("saved"))
    table.write_text("name,label\nZorbex,Trade\n")
    assert "Trade" in nerloom.load(model_folder, vocabulary=table).labels
    assert "Trade" not in nerloom.load(saved).labels
    assert "changed since the model was saved" in caplog.text
    assert named(nerloom.load(saved, vocabulary=table).tag("Zorbex")) == [("Zorbex", "Trade")]
    assert nerloom.load(saved, overrides={"refiners.0.file": str(table)}).labels[2:] == ["Trade"]


@pytest.mark.slow
def test_spacy_takes_it_and_saves_it(model_folder, file, tmp_path):
    import spacy

    table, nlp = file("ours.csv", TABLE), spacy.blank("en")
    nlp.add_pipe("nerloom", config={"model": str(model_folder), "vocabulary": str(table)})
    nlp.to_disk(tmp_path / "saved")
    table.unlink()
    for pipeline in (nlp, spacy.load(tmp_path / "saved")):
        assert EXPECTED[0] in [(s.text, s.label_, s.kb_id_) for s in pipeline(TEXT).ents]


def test_an_ontology_takes_a_label_and_finds_only_exact_synonyms(model_folder, file, caplog):
    obo = file(
        "signs.obo",
        '[Term]\nid: S:1\nname: zorbing\nsynonym: "zorb fit" EXACT []\n'
        'synonym: "spin" RELATED []\n\n'
        "[Term]\nid: S:2\nname: quaxing\nis_obsolete: true\n",
    )
    model = nerloom.load(model_folder, vocabulary=f"Sign={obo}", only=["Sign"])
    assert facts(model.tag("Zorb fits, spin and quaxing.")) == [("Zorb fits", "Sign", "S:1")]
    assert nerloom.load(model_folder, vocabulary=obo).labels[-1] == "signs"
    assert "LABEL=" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"\xef\xbb\xbfName;Label;ID\r\nZorbex;Brand;A:1\r\n;;\r\n"),
        ("a.csv", b'Our brands,,\n\nid,"label","name"\nA:1, Brand , Zorbex \n'),
        ("a.csv", b"sep=;\nname;label;id\nZorbex;Brand;A:1"),
        ("a.txt", "name\tlabel\tid\r\nZorbex\tBrand\tA:1\r\n".encode("utf-16")),
        ("a.tsv", b"\tname\tlabel\tid\n0\tZorbex\tBrand\tA:1\n"),
        ("a.xlsx", [["name", "label", "id"], ["Zorbex", "Brand", "A:1"]]),
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(model_folder, file, name, content):
    path = file(name, content if isinstance(content, bytes) else b"")
    if name.endswith("xlsx"):
        import pandas

        pandas.DataFrame(content).to_excel(path, header=False, index=False)
    model = nerloom.load(model_folder, vocabulary=path, only=["Brand"])
    assert facts(model.tag("Give Zorbex.")) == [("Zorbex", "Brand", "A:1")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,label,action\na,B,add\nb,B,remove", "v.csv:3: an action is `add` or `drop`"),
        ("name,label\nZorbex,", "v.csv:2: 'Zorbex' has no label"),
        ("name,label\n,Brand", "v.csv:2: this row has no name"),
        ("name,label\n1,2-diol,Chemical", "v.csv:2: 3 columns"),
        ("drug,label,id\nZorbex,Brand,A:1", "v.csv:1: expected a heading"),
        ("drug,kind\nZorbex,Brand", "v.csv:1: expected a heading"),
    ],
)
def test_a_faulty_table_is_refused_at_its_line(model_folder, file, content, message):
    with pytest.raises(NerloomError, match=message):
        nerloom.load(model_folder, vocabulary=file("v.csv", content))


def test_a_missing_file_is_named(cli, model_folder):
    status, _, err = cli("tag", model_folder, "--text", TEXT, "--vocabulary", "absent.csv")
    assert status == 2 and "absent.csv" in err
