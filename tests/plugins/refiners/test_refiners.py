import pytest

from helpers import build, found, named
from nerloom import Document, Entity
from nerloom.api import abbreviations_in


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
        ("given TA (tranexamic acid, 1 g)", {"TA": "tranexamic acid"}),
        ("given tranexamic acid [TA]", {"TA": "tranexamic acid"}),
        ("bleeding (with TA [tranexamic acid])", {"TA": "tranexamic acid"}),
        ("Ten (the eldest nine) had TA (not a tablet)", {}),
        ("(WD) and sodium (WD)", {}),
    ],
)
def test_definitions_are_found(text, expected):
    assert {short: text[slice(*place)] for short, place in abbreviations_in(text)} == expected


def test_an_abbreviation_takes_its_long_forms_label_and_score_everywhere():
    text = "Wilson disease (WD). WDR5 is not WD."
    document = refined("abbreviations", text, ("Wilson disease", "D", 0.9), ("WD", "Other", 0.4))
    assert [(e.start, e.label, e.score) for e in document.entities] == [
        (start, "D", 0.9) for start in (0, 16, 33)
    ]


def test_an_abbreviation_stays_inside_a_longer_mention():
    text = "Wilson disease (WD) and the WD gene"
    nested = [Entity(0, 14, "D"), Entity(28, 35, "Gene"), Entity(28, 30, "D")]
    document = build("refiner", "abbreviations").refine(Document("", text, nested))
    assert found(document) == [(0, 14, "D"), (16, 18, "D"), (28, 30, "D"), (28, 35, "Gene")]


@pytest.mark.parametrize(("veto", "left"), [(True, []), (False, [("CT", "D")])])
def test_an_abbreviation_of_no_mention_is_none(veto, left):
    text = "computed tomography (CT)"
    assert named(refined("abbreviations", text, ("CT", "D", 0.7), veto=veto)) == left


def test_only_confident_mentions_are_repeated_and_only_as_whole_words():
    text = "renal failure, gout; renal\nfailure, gout, adrenal failure"
    document = refined("repeats", text, ("renal failure", "D", 0.9), ("gout", "D", 0.3))
    assert [e.text for e in document.entities] == ["renal failure", "gout", "renal\nfailure"]


def test_an_abbreviation_keeps_the_attributes_that_an_earlier_refiner_gave_it():
    given = [Entity(0, 14, "D"), Entity(16, 18, "Other", attributes={"negated": True})]
    document = build("refiner", "abbreviations").refine(Document("", "Wilson disease (WD)", given))
    assert [(e.label, e.attributes) for e in document.entities][1] == ("D", {"negated": True})
