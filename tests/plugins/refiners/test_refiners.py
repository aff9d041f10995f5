import pytest

from helpers import build, named
from nerloom import Document, Entity, NerloomError
from nerloom_refiners.abbreviations import definitions


def refined(name, text, *mentions, **options):
    """Each mention is where its text first stands."""
    entities = [
        Entity(text.index(mention), text.index(mention) + len(mention), label, score=score)
        for mention, label, score in mentions
    ]
    return build("refiner", name, options).refine(Document("", text, entities))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They had Wilson disease (WD).", {"WD": "Wilson disease"}),
        ("with ataxia-telangiectasia ( A - T )", {"A - T": "ataxia-telangiectasia"}),
        ("given cyclosporine A (CsA; 5 mg)", {"CsA": "cyclosporine A"}),
        ("in ten patients (P < 0.05) of rats (n = 4) with gout (Fig. 2)", {}),
        ("(WD) and sodium (WD)", {}),
    ],
)
def test_definitions_are_found(text, expected):
    assert {short: text[slice(*place)] for short, place in definitions(text)} == expected


def test_an_abbreviation_takes_its_long_forms_label_and_score_everywhere():
    text = "Wilson disease (WD). WDR5 is not WD."
    document = refined("abbreviations", text, ("Wilson disease", "D", 0.9), ("WD", "Other", 0.4))
    assert [(e.start, e.label, e.score) for e in document.entities] == [
        (start, "D", 0.9) for start in (0, 16, 33)
    ]


@pytest.mark.parametrize(("veto", "left"), [(True, []), (False, [("CT", "D")])])
def test_an_abbreviation_of_no_mention_is_none(veto, left):
    text = "computed tomography (CT)"
    assert named(refined("abbreviations", text, ("CT", "D", 0.7), veto=veto)) == left


def test_only_confident_mentions_are_repeated_and_only_as_whole_words():
    text = "renal failure, gout; renal\nfailure, gout, adrenal failure"
    document = refined("repeats", text, ("renal failure", "D", 0.9), ("gout", "D", 0.3))
    assert [e.text for e in document.entities] == ["renal failure", "gout", "renal\nfailure"]


def test_lists_add_the_longest_name_and_veto(file):
    lists = {
        "add": {"C": file("add.txt", "\ufefffolic acid \r\n\r\nacid\r\nzinc")},
        "veto": file("veto.txt", "pain\n"),
    }
    text, found = "Folic acid, zinc lack, pain", [("zinc lack", "D", 0.5), ("pain", "D", 0.9)]
    assert named(refined("names", text, *found, **lists)) == [("acid", "C"), ("zinc lack", "D")]
    assert named(refined("names", text, *found, **lists, ignore_case=True))[0][0] == "Folic acid"


@pytest.mark.parametrize("content", [b"zinc\tChemical", "zinc".encode("utf-16"), b"caf\xe9"])
def test_a_list_that_would_match_nothing_is_refused(file, content):
    with pytest.raises(NerloomError, match=r"veto\.txt"):
        refined("names", "zinc", veto=file("veto.txt", content))
