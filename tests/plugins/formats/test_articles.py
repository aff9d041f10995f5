"""PubMed XML, MEDLINE text and JATS."""

import gzip
import re
from xml.etree import ElementTree

import pytest

import nerloom
from helpers import SAMPLES, read
from nerloom import NerloomError

PUBMED = (SAMPLES / "pubmed.xml").read_text()


def passages(document):
    return [(s["name"], document.text[s["start"] : s["end"]]) for s in document.extra["sections"]]


def about(documents):
    return [(d.id, d.extra["year"], d.extra["journal"]) for d in documents]


def test_pubmed_xml_gives_titles_and_abstracts_and_nothing_else(caplog):
    documents = read(SAMPLES / "pubmed.xml")
    assert about(documents) == [
        ("101", 2019, "Examples in Medicine"),
        ("102", 1998, "Examples in Medicine"),
        ("103", 2005, "A Book of Examples"),
    ]
    assert list(map(passages, documents)) == [
        [
            ("title", "Colchicine for gout in ABCG2 carriers"),
            ("BACKGROUND", "Gout raises Ca2+ & IL-1\u03b2."),
            ("RESULTS", "Pain fell (p < 0.05). Nausea was rare."),
        ],
        [("title", "[Hepatitis B].")],
        [("title", "Wilson disease"), ("abstract", "Copper builds up.")],
    ]
    assert documents[2].text == "Wilson disease\n\nCopper builds up."
    assert "an article was deleted: 2 left out" in caplog.text
    assert "translations of abstracts: 1 left out" in caplog.text


def test_a_file_that_is_cut_short_gives_its_whole_articles_before_the_error(file):
    article = re.search("<PubmedArticle>.*?</PubmedArticle>", PUBMED, re.S)[0].replace("\n", "")
    cut_short = gzip.compress(f"<PubmedArticleSet>{article * 300}<Pubmed".encode())
    ids = []
    with pytest.raises(NerloomError, match=r"a\.xml\.gz:1: not valid XML"):
        ids.extend(document.id for document in nerloom.read(file("a.xml.gz", cut_short)))
    assert ids == ["101"] * 299


def test_a_doctype_is_never_opened_and_entities_are_refused(file):
    file("pubmed.dtd", '<!ENTITY drug "colchicine">')
    using = PUBMED.replace("Copper", "&drug;")
    with pytest.raises(NerloomError, match="undefined entity"):
        read(file("a.xml", using))
    declaring = using.replace('"pubmed.dtd">', '"pubmed.dtd" [<!ENTITY drug "colchicine">]>')
    with pytest.raises(NerloomError, match="entities are refused"):
        read(file("a.xml", declaring))


def test_an_article_without_a_pmid_is_named_or_skipped(file):
    path = file("a.xml", PUBMED.replace('<PMID Version="1">102</PMID>', ""))
    with pytest.raises(NerloomError, match="record 2, a <PubmedArticle>, has no PMID"):
        read(path)
    assert [document.id for document in read(path, skip_invalid=True)] == ["101", "103"]


def test_medline_unwraps_its_fields_and_finds_the_sections():
    first, second = read(SAMPLES / "medline.nbib")
    assert about([first, second]) == [
        ("101", 2019, "Examples in Medicine"),
        ("102", 1998, "Ex Med"),
    ]
    assert passages(first) == [
        ("title", "Colchicine for gout in ABCG2 carriers"),
        ("BACKGROUND", "BACKGROUND: Gout is common."),
        ("RESULTS", "RESULTS: Pain fell (p < 0.05). Nausea was rare."),
    ]
    assert second.text == "[Hepatitis B]."


def test_a_medline_line_that_is_no_field_is_named(file):
    with pytest.raises(NerloomError, match=r"a\.nbib:3: expected a field"):
        read(file("a.nbib", "PMID- 1\nTI  - Gout in\nthe elderly\n"))


def test_jats_gives_prose_captions_and_cells_but_no_authors_or_references():
    (document,) = read(SAMPLES / "jats.nxml")
    assert about([document]) == [("101", 2019, "Examples in Medicine")]
    results = ["Results", "Colchicine eased pain^[12] in most.", "Urate by week.", "Nausea", "3"]
    assert passages(document) == [
        ("title", "Gout in ABCG2 carriers"),
        ("abstract", "Background"),
        ("abstract", "Gout is\xa0common."),
        *(("Results", text) for text in results),
    ]


def test_a_set_of_jats_articles_falls_back_on_the_pmc_id(file):
    article = (SAMPLES / "jats.nxml").read_text().partition("\n")[2].replace("&nbsp;", " ")
    both = article + article.replace('"pmid"', '"other"')
    documents = read(file("a.xml", f"<pmc-articleset>{both}</pmc-articleset>"))
    assert [document.id for document in documents] == ["101", "PMC55"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.xml", "a.csv", "a.parquet"])
def test_sections_survive_a_conversion(tmp_path, name):
    from nerloom.api import sections_of

    documents = read(SAMPLES / "pubmed.xml")
    assert nerloom.write(documents, tmp_path / name) == {}
    back = read(tmp_path / name)
    assert [(d.id, d.text, sections_of(d)) for d in back] == [
        (d.id, d.text, sections_of(d)) for d in documents
    ]


def test_real_exports_lose_no_title_abstract_or_paragraph(shared):
    def solid(text):
        return "".join(text.split())

    folder = shared / "samples/pubmed"
    assert len(read(folder)) == 12
    wanted = {"*.xml": [".//ArticleTitle", ".//Abstract/AbstractText"], "*.nxml": ["body//p"]}
    for pattern, places in wanted.items():
        for path in folder.glob(pattern):
            text, root = solid("".join(d.text for d in read(path))), ElementTree.parse(path)
            pieces = [t for place in places for e in root.iterfind(place) for t in e.itertext()]
            assert pieces and [piece for piece in pieces if solid(piece) not in text] == []
