"""Superscripts, citation marks, formulas and section types in PubMed XML and JATS."""

import pytest

import nerloom
from helpers import read
from nerloom import NerloomError

MATH = '<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML">{}</mml:math>'
TEX = "<inline-formula>\n<tex-math><![CDATA[{}]]></tex-math>\n</inline-formula>"
PREAMBLE = r"\documentclass[12pt]{minimal} \usepackage{upgreek} \begin{document}"


def jats(body, root="<article>"):
    meta = '<article-meta><article-id pub-id-type="pmid">1</article-id></article-meta>'
    return f"{root}<front>{meta}</front><body>{body}</body></article>"


def pubmed(title, abstract=""):
    work = f"<Article><ArticleTitle>{title}</ArticleTitle>{abstract}</Article>"
    return f"<PubmedArticle><MedlineCitation><PMID>1</PMID>{work}</MedlineCitation></PubmedArticle>"


def paragraph(inline):
    return jats(f"<p>{inline}</p>")


def cite(label, kind="bibr"):
    return f'<xref ref-type="{kind}">{label}</xref>'


def types(document):
    from nerloom.api import sections_of

    return [(document.text[s.start : s.end], s.type) for s in sections_of(document)]


@pytest.fixture(scope="module")
def model():
    return nerloom.load("biomedical-full")


@pytest.mark.parametrize("shape", [paragraph, pubmed])
def test_superscripts_and_formulas_keep_their_meaning(file, shape):
    expected = {
        "2 x 10<sup>6</sup> cells": "2 x 10^6 cells",
        "10<sup>-4</sup>-10<sup>-3</sup>M": "10^-4-10^-3 M",
        "2<sup>-\u0394\u0394Ct</sup>": "2^-\u0394\u0394Ct",
        "Ca<sup>2+</sup> in CD4<sup>+</sup> cells": "Ca2+ in CD4+ cells",
        "H<sub>2</sub>O<sub>2</sub>, 5 kg/m<sup>2</sup>": "H2O2, 5 kg/m2",
        "<sup>18</sup>F-FDG, m<sup>6</sup>A, 1<sup>st</sup>": "18F-FDG, m6A, 1st",
        "Kras<sup>G12D</sup>;Apoe<sup>-/-</sup>": "Kras G12D;Apoe -/-",
        "N<sup>G</sup>,N<sup>G</sup>-dimethylarginine": "NG,NG-dimethylarginine",
        "Trp53<sup>fl/fl</sup> mice": "Trp53^[fl/fl] mice",
        "melanoma<sup>1,2</sup>, IL-10<sup>3</sup>": "melanoma^[1,2], IL-10^[3]",
        "hepatitis B<sup>12</sup>": "hepatitis B^[12]",
        "<sup>a</sup>Heparin<sup>b</sup>": "^[a] Heparin^[b]",
        MATH.format("\n <mml:mi>V</mml:mi>\n <mml:msub>\n <mml:mi>O</mml:mi>\n <mml:mn> 2 </mml:mn>"
                    "\n </mml:msub>\n"): "VO2",
        "IL-1" + MATH.format("<mml:semantics><mml:mi>\U0001d6fd</mml:mi><mml:annotation>\\beta"
                             "</mml:annotation></mml:semantics>"): "IL-1\u03b2",
        MATH.format("<mml:msup><mml:mn>10</mml:mn><mml:mn>6</mml:mn></mml:msup>"): "10^6",
        MATH.format("<mml:mfrac><mml:mn>1</mml:mn><mml:mn>2</mml:mn></mml:mfrac>"): "1/2",
        "IL-1" + TEX.format(r"$\beta$"): "IL-1\u03b2",
        "NF-" + TEX.format(PREAMBLE + r"$$\upkappa B$$\end{document}"): "NF-\u03baB",
        TEX.format(r"$\mathrm{Ca}^{2+}$") + " " + TEX.format(r"\hbox {CO}_2"): "Ca2+ CO2",
        "TNF-<inline-formula><alternatives><tex-math>\\alpha</tex-math>"
        + MATH.format("<mml:mi>\u03b1</mml:mi>")
        + "<inline-graphic/></alternatives></inline-formula>": "TNF-\u03b1",
    }  # fmt: skip
    texts = [read(file("a.xml", shape(inline)))[0].text for inline in expected]
    assert texts == list(expected.values())


def test_a_formula_with_no_text_is_counted(file, caplog):
    formulas = TEX.format(r"\mysymbol") + "<inline-formula><inline-graphic/></inline-formula>"
    body = f"<p>Let {formulas} be.</p><disp-formula><graphic/></disp-formula>"
    assert read(file("a.xml", jats(body)))[0].text.split() == ["Let", "be."]
    assert "formulas that have no text: 3 left out" in caplog.text


@pytest.mark.parametrize(
    ("mark", "text"),
    [
        (f"<sup>{cite(6)}</sup>", "^[6]"),
        (cite("<sup>6</sup>"), "^[6]"),
        ("<sup>6</sup>", "^[6]"),
        ("<sup>[6]</sup>", "^[6]"),
        (f"<sup>[{cite(6)}]</sup>", "^[6]"),
        (f"<sup>{cite(6)},{cite(7)}</sup>", "^[6,7]"),
        (f"{cite(6)}<sup>-</sup>{cite(9)}", "^[6-9]"),
        (f" [{cite(6)}, {cite(7)}]", " [^6, 7]"),
        (f" {cite('[6]')}", " ^[6]"),
        (f" ({cite(6)})", " (^[6])"),
        (cite("b", "table-fn"), "^[b]"),
    ],
)
def test_a_citation_or_footnote_mark_is_no_part_of_a_name(model, file, mark, text):
    (document,) = read(file("a.xml", paragraph(f"Serum interleukin{mark} was measured in gout.")))
    assert document.text == f"Serum interleukin{text} was measured in gout."
    found, plain = model.tag([document, "Serum interleukin was measured in gout."])
    assert [(e.text, e.concepts) for e in found.entities] == [
        (e.text, e.concepts) for e in plain.entities
    ]


def test_a_reference_in_words_stays_in_its_sentence(file):
    inline = f"Gout ({cite('Li et al. 2001')}; {cite('2002')}) is in Figure {cite(2, 'fig')}."
    assert read(file("a.xml", paragraph(inline)))[0].text == (
        "Gout (Li et al. 2001; 2002) is in Figure 2."
    )


def test_a_gene_is_found_under_its_allele(model, file):
    inline = "We crossed Kras<sup>G12D</sup> mice with Trp53<sup>fl/fl</sup> mice."
    tagged = model.tag(read(file("a.xml", paragraph(inline)))[0])
    assert [e.text for e in tagged.entities if e.label != "Species"] == ["Kras", "G12D", "Trp53"]


def test_jats_is_read_whatever_its_namespace(file):
    plain = jats("<p>Gout.</p>")
    spaced = jats("<p>Gout.</p>", '<article xmlns="https://jats.nlm.nih.gov/ns/archiving/1.3/">')
    prefixed = plain.replace("<", "<j:").replace("<j:/", "</j:")
    harvested = (
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><responseDate/><GetRecord><record>'
        f"<header/><metadata>{spaced}</metadata></record></GetRecord></OAI-PMH>"
    )
    expected = read(file("a.xml", plain))
    assert [read(file("a.xml", xml)) for xml in (spaced, prefixed, harvested)] == [expected] * 3


BIOC = "<collection><document><id>1</id><passage><offset>0</offset><text>{}</text></passage>"


@pytest.mark.parametrize("shape", [paragraph, pubmed, (BIOC + "</document></collection>").format])
@pytest.mark.parametrize(("declared", "real"), [("ISO-8859-1", "latin-1"), ("utf-16", "utf-8")])
def test_xml_is_decoded_as_it_declares_if_it_can_be(file, shape, declared, real):
    xml = f"<?xml version='1.0' encoding='{declared}'?>\n" + shape("Sj\xf6gren, 5 \xb5g")
    assert read(file("a.xml", xml.encode(real)))[0].text == "Sj\xf6gren, 5 \xb5g"


def test_a_fault_after_the_authors_is_named_by_its_line(file):
    xml = pubmed("Gout", "<AuthorList>\n<Author/>\n</AuthorList>\n<Language></Abstract>")
    with pytest.raises(NerloomError, match=r"a\.xml:4: not valid XML: mismatched tag"):
        read(file("a.xml", xml))


def test_a_missing_closing_tag_never_swallows_the_next_article(file):
    first, second = pubmed("Gout", "<AuthorList>"), pubmed("Flu", "<AuthorList></AuthorList>")
    with pytest.raises(NerloomError, match="not valid XML"):
        read(file("a.xml", f"<PubmedArticleSet>{first}{second}</PubmedArticleSet>"))


@pytest.mark.parametrize("n_authors", [1, 700, 30_000])
def test_the_parts_that_are_not_parsed_may_end_in_any_later_block(file, n_authors):
    authors = "<Author>An AuthorList or two</Author>\n" * n_authors
    abstract = "<Abstract><AbstractText>Flu</AbstractText></Abstract>"
    rest = f"<AuthorList>{authors}</AuthorList>{abstract}"
    articles = [pubmed(f"Gout {n}", rest).replace(">1<", f">{n}<") for n in range(1, 8)]
    found = read(file("a.xml", f"<PubmedArticleSet>{''.join(articles)}</PubmedArticleSet>"))
    assert [document.text for document in found] == [f"Gout {n}\n\nFlu" for n in range(1, 8)]


def test_the_passages_of_jats_have_section_types(file):
    table = (
        "<table-wrap><label>T1</label><caption><p>Doses</p></caption><table><tr><td><p>Heparin</p>"
        "</td></tr></table><table-wrap-foot><fn><p>Daily</p></fn></table-wrap-foot></table-wrap>"
    )
    body = (
        "<sec><title>1. Introduction</title></sec>"
        '<sec sec-type="materials|methods"><title>What we did</title><sec><p>Mice</p></sec></sec>'
        f"<sec><title>Results and Discussion</title><p>Pain {table}fell</p><p>Gout</p>"
        "<fig><caption><title>Urate</title></caption></fig></sec>"
        "<sec><title>Concluding remarks</title></sec><sec><title>Patients with gout</title></sec>"
    )
    assert types(read(file("a.xml", jats(body)))[0]) == [
        ("1. Introduction", "introduction"),
        ("What we did", "methods"),
        ("Mice", "methods"),
        ("Results and Discussion", "results"),
        ("Pain fell", "results"),
        ("T1", "caption"),
        ("Doses", "caption"),
        ("Heparin", "table"),
        ("Daily", "table"),
        ("Gout", "results"),
        ("Urate", "caption"),
        ("Concluding remarks", "discussion"),
        ("Patients with gout", "other"),
    ]


def test_structured_abstracts_have_the_same_types_in_xml_medline_and_their_conversions(file):
    labels = {
        "AIMS": "introduction",
        "SETTING": "methods",
        "METHODS AND RESULTS": "results",
        "CONCLUSION": "discussion",
        "FUNDING": "abstract",
    }
    parts = "".join(f'<AbstractText Label="{label}">Gout.</AbstractText>' for label in labels)
    xml = file("a.xml", pubmed("Gout", f"<Abstract>{parts}</Abstract>"))
    abstract = " ".join(f"{label}: Gout." for label in labels)
    paths = [xml, file("a.nbib", f"PMID- 1\nTI  - Gout\nAB  - {abstract}\n")]
    paths.append(file("c.nbib", f"PMID- 1\nTI  - Gout\nAB  - {abstract.title()}\n"))
    for name in ("b.jsonl", "b.csv", "b.parquet"):
        nerloom.write(read(xml), xml.with_name(name))
        paths.append(xml.with_name(name))
    for path in paths:
        assert [kind for _, kind in types(read(path)[0])] == ["title", *labels.values()]


def test_nlms_category_types_a_label_that_says_nothing(file):
    part = '<AbstractText Label="WHAT WE DID" NlmCategory="METHODS">Mice</AbstractText>'
    (document,) = read(file("a.xml", pubmed("Gout", f"<Abstract>{part}</Abstract>")))
    assert types(document) == [("Gout", "title"), ("Mice", "methods")]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.pubtator", "1|t|Gout\n1|a|Pain\n"), ("a.csv", "pmid,Article Title,Abstract\n1,Gout,Pain")],
)
def test_pubtator_and_tables_have_section_types(file, name, content):
    assert types(read(file(name, content))[0]) == [("Gout", "title"), ("Pain", "abstract")]


def test_an_untranslated_title_gives_way_to_the_articles_own(file):
    xml = pubmed("[Not Available].", "<VernacularTitle>La goutte.</VernacularTitle>")
    medline = "PMID- 1\nTI  - [Not Available].\nTT  - La goutte.\n"
    paths = [file("a.xml", xml), file("a.nbib", medline), file("b.xml", pubmed("[Not Available]."))]
    assert [read(path)[0].text for path in paths] == ["La goutte.", "La goutte.", ""]
