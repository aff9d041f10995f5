"""The refiner `names`, and the spellings that it and a vocabulary find."""

import json

import pytest

from helpers import build, named
from nerloom import Document, Entity, NerloomError


def listed(text, *mentions, **options):
    """Each mention is where its text first stands."""
    entities = [
        Entity(text.index(mention), text.index(mention) + len(mention), label, score=score)
        for mention, label, score in mentions
    ]
    return build("refiner", "names", options).refine(Document("", text, entities))


@pytest.mark.parametrize(
    ("name", "spellings", "others"),
    [
        ("macrophage", ["macrophages", "Macrophages", "MACROPHAGE"], ["macrophagic"]),
        ("T cell", ["T-cell", "T cells", "T\u2011cells", "t\xa0cell"], ["NKT cell", "T. Cell"]),
        ("T cells", ["T cell"], []),
        ("antibody", ["antibodies", "anti-body"], ["anti body"]),
        ("metastasis", ["metastases"], ["metastatic"]),
        ("toes", ["toe"], ["to"]),
        ("spina", ["spinae"], ["spine"]),
        ("IL6", ["IL 6", "IL-6"], ["IL 61"]),
        ("virus", ["viruses"], []),
        ("mouse", ["mice"], []),
        ("Advil", ["advil", "ADVIL"], ["Advils2"]),
        ("IL-1β", ["IL1β", "IL-1 beta", "il-1beta"], ["IL-11β", "IL-1"]),
        ("Crohn's disease", ["Crohn\u2019s disease", "Crohn disease"], []),
        ("tumor", ["tumours"], []),
        ("NSAID", ["NSAIDs"], []),
        ("MET", ["MET"], ["met", "Met"]),
        ("AIDS", ["AIDS"], ["aids", "AID"]),
        ("atrial", ["Atrial"], ["a trial"]),
        ("CD4+", ["CD4+", "CD4 +"], ["CD4", "CD4-"]),
        ("(S)-ketamine", ["(S)-ketamine"], ["(R)-ketamine"]),
        ("1,2-diol", ["1,2-diol"], ["12-diol", "1.2-diol"]),
    ],
)  # fmt: skip
def test_a_name_is_found_whatever_its_plural_hyphen_or_case(file, name, spellings, others):
    refiner = build("refiner", "names", {"add": {"X": file("add.txt", name)}})
    for text in [*spellings, *others]:
        found = named(refiner.refine(Document("", f"See {text} here.")))
        assert found == [(text, "X")] * (text in spellings)


def test_adding_a_list_takes_nothing_away_and_its_label_can_be_asked_for(cli, file):
    file("brands.txt", "Zorbex")
    tag = "tag", "biomedical", "--text", "Mild cystic jaundice (MCJ). MCJ fades on Zorbex."
    adding = "--set", "refiners+=[{name: names, add: {Brand: brands.txt}}]"

    def mentions(*arguments):
        return [(e["text"], e["label"]) for e in json.loads(cli(*tag, *arguments).out)["entities"]]

    others = [mention for mention in mentions() if mention[0] != "Zorbex"]
    assert others.count(("MCJ", "Disease")) == 2
    assert mentions(*adding) == [*others, ("Zorbex", "Brand")]
    assert mentions(*adding, "--only", "Brand") == [("Zorbex", "Brand")]


def test_a_table_made_for_the_linker_adds_its_names_with_their_ids(file):
    table = file("drugs.csv", "id,name,synonyms\nD:1,zorblatide,Zorbex|ZB-12\n")
    (entity,) = listed("Give ZB12.", add={"Chemical": table}).entities
    assert (entity.text, entity.concepts[0][:2]) == ("ZB12", ("D:1", "zorblatide"))


@pytest.mark.parametrize("ignore_case", [None, True])
def test_a_veto_of_a_word_spares_the_symbol(file, ignore_case):
    given = [(text, "Gene", 0.9) for text in ("Met", "met", "MET")]
    left = listed("Met, met, MET", *given, veto=file("veto.txt", "met"), ignore_case=ignore_case)
    assert named(left) == [("MET", "Gene")]


def test_lists_add_the_longest_name_and_veto(file):
    lists = {
        "add": {"C": file("add.txt", "\ufefffolic acid \r\n\r\nacid\r\nzinc")},
        "veto": file("veto.txt", "pain\n"),
    }
    text, given = "Folic acid, zinc lack, pain", [("zinc lack", "D", 0.5), ("pain", "D", 0.9)]
    assert named(listed(text, *given, **lists)) == [("Folic acid", "C"), ("zinc lack", "D")]
    assert named(listed(text, *given, **lists, ignore_case=False))[0] == ("acid", "C")


def test_a_list_wins_over_the_model_unless_told_not_to(file):
    add, given = {"Gene": file("add.txt", "BRCA1")}, [("BRCA1", "C", 0.9), ("gout", "D", 0.9)]
    for override, label in [(False, "C"), (True, "Gene"), (None, "Gene")]:
        document = listed("BRCA1 in gout", *given, add=add, override=override)
        assert named(document) == [("BRCA1", label), ("gout", "D")]


def test_a_list_saved_by_a_spreadsheet_matches(file):
    add = {"C": file("add.csv", '"1,2-diol"\r\n"zinc",\r\n2,4-D,,\r\n"the ""pill"""\r\n')}
    names = ["1,2-diol", "zi\xadnc", "2,4-D", 'the "pill"']
    assert [e.text for e in listed(" or ".join(names), add=add).entities] == names


def test_a_very_long_name_is_found(file):
    name = " ".join(f"w{number}" for number in range(1000))
    assert named(listed(name, add={"C": file("add.txt", name)})) == [(name, "C")]


@pytest.mark.parametrize("content", [b"zinc\tC", b'"zinc","C"', b'"zinc\noxide"', b"caf\xe9"])
def test_a_list_that_would_match_nothing_is_refused(file, content):
    with pytest.raises(NerloomError, match=r"veto\.txt"):
        listed("zinc", veto=file("veto.txt", content))
