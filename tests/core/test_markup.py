"""Tags and character references inside a text, and the edges of its sections."""

import json

import pytest

import nerloom
from nerloom import Document, Entity


@pytest.fixture(scope="module")
def model():
    return nerloom.load("biomedical-full")


def found(document):
    assert all(e.text == document.text[e.start : e.end] for e in document.entities)
    return [(e.label, e.score, e.concepts) for e in document.entities]


def words(document):
    return [[document.text[start:end] for start, end in row] for row in document.words]


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ("H<sub>2</sub>O<sub>2</sub> harms <i>BRCA1</i>.", "H2O2 harms BRCA1."),
        (
            "IL-1&#946; &amp; TNF-&alpha; rose in&nbsp;gout.",
            "IL-1\u03b2 & TNF-\u03b1 rose in\xa0gout.",
        ),
        ("&lt;i&gt;TP53&lt;/i&gt; and IL-1&amp;#x3b2; in gout.", "TP53 and IL-1\u03b2 in gout."),
        ("<h4>Results</h4>Aspirin lowered Ca<sup>2+</sup>.", "Results\n\nAspirin lowered Ca2+."),
        ('<jats:p>Breast <em class="hit">cancer</em>.</jats:p>', "Breast cancer."),
        (
            "Serum interleukin<sup>6</sup> rose in gout<sup>1,2</sup>.",
            "Serum interleukin rose in gout.",
        ),
        ("<i>Kras</i><sup>G12D</sup> Trp53<sup>fl/fl</sup> mice", "Kras G12D Trp53 mice"),
        (
            "<b>Wilson disease</b> (<b>WD</b>) is rare. <i>WD</i> harms the liver.",
            "Wilson disease (WD) is rare. WD harms the liver.",
        ),
    ],
)
def test_markup_gives_the_plain_sentences_mentions_and_ids(model, given, plain):
    marked, expected = model.tag(given), model.tag(plain)
    assert marked.text == given
    assert found(marked) == found(expected) != []


def test_a_mention_takes_in_the_tags_of_its_own_scripts_only(model):
    tagged = model.tag("Cells were treated with CO<sub>2</sub>, <i>BRCA1</i> and IL-1&#946;.")
    assert [e.text for e in tagged.entities] == [
        "CO<sub>2</sub>",
        "BRCA1",
        "IL-1&#946;",
    ]


@pytest.mark.parametrize(
    "text", ["p<0.05 and q>1", "a <b and c> d", "Tyrp1<b> mice", "R&D; AT&T", "0.1<p>0.05 <i>a</i>"]
)
def test_signs_that_only_look_like_markup_are_words(model, text):
    expected = text.replace("<i>a</i>", "a").replace(" ", "")
    assert "".join(word for row in words(model.tag(text)) for word in row) == expected


def test_linking_reads_mentions_without_markup_and_leaves_their_edges(model):
    text = "<i>BRCA1</i> and CO<sub>2</sub>"
    given = [Entity(0, 12, "Gene"), Entity(3, 8, "Gene"), Entity(17, 25, "Chemical")]
    (linked,) = model.link([Document("1", text, given)])
    assert [(e.start, e.end, e.concepts[0].id) for e in linked.entities] == [
        (0, 12, "NCBIGene:672"),
        (3, 8, "NCBIGene:672"),
        (17, 25, "MESH:D002245"),
    ]


def bioc(file, *passages, gap=1):
    records, offset = [], 0
    for infons, text in passages:
        records.append({"offset": offset, "infons": infons, "text": text})
        offset += len(text) + gap
    path = file("a.json", json.dumps({"documents": [{"id": "1", "passages": records}]}))
    return next(nerloom.read(path))


@pytest.mark.parametrize("gap", [0, 1])
@pytest.mark.parametrize("infons", [{"section_type": "INTRO", "type": "paragraph"}, {}])
def test_no_word_sentence_or_mention_crosses_a_sections_edge(model, file, infons, gap):
    heading = "Tumours of the ovary and of the uterus, and the <i>risk</i> of anti-"
    texts = [heading, "cancer drugs in the breast", "cancer is common."]
    tagged = model.tag(bioc(file, *((infons, text) for text in texts), gap=gap))
    assert [(row[0], row[-1]) for row in words(tagged)] == [
        ("Tumours", "-"),
        ("cancer", "breast"),
        ("cancer", "."),
    ]
    assert tagged.entities[-1].text == "cancer"


def test_a_pubtator_title_without_a_full_stop_is_a_sentence(model, file):
    title = "A long report on the patients in whom we have looked at the breast"
    path = file("a.pubtator", f"1|t|{title}\n1|a|cancer is common.\n")
    assert words(model.tag(next(nerloom.read(path)))) == [
        title.split(),
        ["cancer", "is", "common", "."],
    ]


def test_pubmed_centrals_passages_have_section_types(file):
    from nerloom.api import sections_of

    expected = {
        ("TITLE", "front"): "title",
        ("ABSTRACT", "abstract_title_1"): "abstract",
        ("INTRO", "title_1"): "introduction",
        ("METHODS", "paragraph"): "methods",
        ("RESULTS", "paragraph"): "results",
        ("DISCUSS", "paragraph"): "discussion",
        ("CONCL", "paragraph"): "discussion",
        ("FIG", "fig_caption"): "caption",
        ("TABLE", "table_caption"): "caption",
        ("TABLE", "table"): "table",
        ("REF", "title"): "other",
    }
    document = bioc(file, *(({"section_type": s, "type": t}, "Gout.") for s, t in expected))
    assert [section.type for section in sections_of(document)] == list(expected.values())


def test_a_lone_name_has_a_plain_form():
    from nerloom.documents.plain import plain_text

    assert plain_text("<i>IL-1</i>&#946;, 10<sup>6</sup>") == "IL-1\u03b2, 10^6"


def test_a_listed_name_is_not_found_across_a_sections_edge(file):
    names = {"name": "names", "add": {"Place": str(file("names.txt", "waiting room"))}}
    model = nerloom.load("biomedical", overrides={"refiners": [names]})
    tagged = model.tag(bioc(file, ({}, "On waiting"), ({}, "room was found in a waiting room.")))
    assert [(e.start, e.text) for e in tagged.entities if e.label == "Place"] == [
        (31, "waiting room")
    ]
