import json
import pickle

import pytest

import nerloom
from helpers import TINY_SPEC
from marked import ids, linker_of, marked
from nerloom.testing import check_component

DISEASES = """id,name,synonyms
D:1,Kidney failure,renal failure
D:2,Liver failure,hepatic failure
D:3,Type 1 diabetes
D:4,Type 2 diabetes
D:5,Multiple sclerosis,MS
D:6,Mitral stenosis
D:7,Gout
D:8,Thrombocytopenia
"""


@pytest.fixture
def sources(file):
    return {"Disease": [str(file("diseases.csv", DISEASES))]}


def test_it_keeps_the_contract(sources):
    check_component("linker", "dictionary", {"sources": sources})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[GOUT] and [Renal-failures]", ["D:7", "D:1"]),
        ("[thrombocytopaenia], [trombocytopenia], [thrombocytopenic]", ["D:8", "D:8", "D:8"]),
        ("[failure of the liver]", ["D:2"]),
        ("[diabetes of type 2]", ["D:4"]),
        ("[MS]", ["D:5"]),
        ("[Mitral stenosis] ([MS]) is rare. [MS] is.", ["D:6", "D:6", "D:6"]),
        ("Mitral stenosis (MS) is rare. [MS] is.", ["D:6"]),
        ("[Gout] ([podagra]) hurts.", ["D:7", None]),
        ("[Kidney failure] came. [KF] went.", ["D:1", "D:1"]),
        ("[renal and hepatic failure]", ["D:1|D:2"]),
        ("[asthma], [heart failure], [-], [the]", [None] * 4),
    ],
)
def test_a_mention_gets_the_id_that_it_means(sources, text, expected):
    assert ids(linker_of(sources).link(marked(text))) == expected


def test_a_concept_has_its_preferred_name_and_less_score_for_more_doubt(sources):
    document = marked("[kidney failure], [acute liver failure]")
    exact, near = (e.concepts[0] for e in linker_of(sources).link(document).entities)
    assert (exact.name, near.name) == ("Kidney failure", "Liver failure")
    assert near.score < 0.8 < exact.score < 1
    assert ids(linker_of(sources, min_score=0.8).link(document)) == ["D:1", None]


def test_a_label_with_no_source_is_named_once_and_gets_no_ids(sources, caplog):
    linker = linker_of(sources, labels=["Disease", "Organ"])
    text = "[Organ/gout] [disease/gout] [disease/gout]"
    assert ids(linker.link(marked(text))) == [None, None, None]
    linker.link(marked(text))
    organ, lower_case = caplog.messages
    assert "'Organ' has no source" in organ
    assert "'disease' has no source" in lower_case and "Did you mean 'Disease'?" in lower_case


def test_training_fills_gaps_with_the_terminologys_ids_in_any_spelling(sources):
    training = ["[podagra=7] [nephropathy=D:1] [MS=6] [dropsy=99] [ague=OMIM:1] [fits=-1]"] * 3
    text = "[Podagra] [nephropathies] [MS] [dropsy] [ague] [fits]"
    linked = linker_of(sources, training).link(marked(text))
    assert ids(linked) == ["D:7", "D:1", "D:5", None, None, None]
    assert linked.entities[0].concepts[0].name == "Gout"


def test_the_ids_of_another_terminology_are_not_learned(sources):
    linker = linker_of(sources, ["[gout=D006073] [podagra=D006073]"])
    assert ids(linker.link(marked("[gout] [podagra]"))) == ["D:7", None]


def test_a_users_names_come_before_the_bundled_ones(sources):
    linker = linker_of({"Disease": [*sources["Disease"], "bundled"], "Chemical": "bundled"})
    linked = linker.link(marked("[gout] [asthma] [Chemical/aspirin]"))
    assert ids(linked) == ["D:7", "MESH:D001249", "MESH:D001241"]
    with pytest.raises(nerloom.NerloomError, match="bundled terminology has no label 'Drug'"):
        linker_of({"Drug": "bundled"})


def test_the_bundled_terminology_has_four_kinds_of_id():
    text = "[Chemical/Pembrolizumab] for [Gene/BRAF] [melanoma] after [COVID-19] in [Species/mice]"
    assert ids(linker_of().link(marked(text))) == [
        "MESH:C582435", "NCBIGene:109880", "MESH:D008545", "MESH:D000086382", "NCBITaxon:10090",
    ]  # fmt: skip


def test_a_users_gene_info_adds_an_organism(file):
    row = "9823\t399500\tIL6\t-\tIL-6\t-\t9\t-\tinterleukin 6\tprotein-coding\t-\t-\tO\t-\t2024\n"
    linker = linker_of({"Gene": [str(file("Sus_scrofa.gene_info", row)), "bundled"]})
    linked = linker.link(marked("Porcine [IL-6] is like human [IL-6].", "Gene"))
    assert ids(linked) == ["NCBIGene:399500", "NCBIGene:3569"]


def test_any_saved_model_takes_a_users_ontology(cli, file):
    terms = [("S:1", "headache"), ("S:2", "backache")]
    stanzas = [f"[Term]\nid: {id}\nname: {name}\n" for id, name in terms]
    file("symptoms.obo", "\n".join(stanzas) + 'synonym: "back pain" EXACT []\n')
    linker = "linker={name: dictionary, sources: {Disease: [symptoms.obo]}}"
    text = "Aspirin caused headaches, back pain and melanoma."
    tagged = json.loads(cli("tag", "biomedical", "--set", linker, "--text", text).out)
    assert [e.get("concept") for e in tagged["entities"]] == ["MESH:D001241", "S:1", "S:2", None]


def test_a_model_with_a_terminology_pickles_whole(sources, tmp_path, monkeypatch):
    monkeypatch.setenv("NERLOOM_CACHE", str(tmp_path / "cache"))
    spec = TINY_SPEC | {
        "mixers": [{"name": "terms", "sources": sources}],
        "linker": {"name": "dictionary", "sources": sources},
    }
    model = nerloom.train(spec, "sample", out=tmp_path / "model")
    document = marked("It is [failure of the liver].")
    before = [model.tag(document), *model.link([document])]
    copy = pickle.loads(pickle.dumps(model))
    assert [copy.tag(document), *copy.link([document])] == before and ids(before[1]) == ["D:2"]


def test_a_model_keeps_one_index_and_never_uses_a_stale_one(sources, tmp_path, file, caplog):
    nerloom.write([marked("It is [gout=7] or [podagra=7].")] * 3, tmp_path / "data/train.jsonl")
    spec = TINY_SPEC | {
        "mixers": [{"name": "terms", "sources": sources}],
        "linker": {"name": "dictionary", "sources": sources},
    }
    nerloom.train(spec, tmp_path / "data", out=tmp_path / "model")
    assert len(list((tmp_path / "model").rglob("*.index"))) == 1

    def linked(**overrides):
        caplog.clear()
        model = nerloom.load(tmp_path / "model", overrides=overrides)
        return ids(next(model.link([marked("[gout] [podagra]")])))

    assert linked() == ["D:7", "D:7"] and not caplog.messages
    other = {"Disease": [str(file("other.csv", "id,name\nX:1,gout"))]}
    assert linked(**{"linker.sources": other}) == ["X:1", None]
    file("diseases.csv", "id,name\nY:1,gout")
    assert linked() == ["D:7", "D:7"] and "changed since the model was built" in caplog.text
    (tmp_path / "diseases.csv").unlink()
    assert linked() == ["D:7", "D:7"] and not caplog.messages
