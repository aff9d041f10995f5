"""The pages that are written to files, as a reader sees them."""

import re
from colorsys import rgb_to_hls
from dataclasses import replace
from itertools import pairwise

import pytest
from playwright.sync_api import expect

import nerloom
from browsing import caption, check_on_a_phone, click, colours
from nerloom.api import Concept, Document, Entity

MARKUP = "</script><img src=x onerror=alert(1)>"
TITLE = "Heparin in mice with gout and BRCA1 V600E."
TEXT = f"{TITLE}\nHeLa cells were grown.\nNo renal failure was seen."
PARTS = [(TITLE, "title"), ("HeLa cells were grown.", "METHODS"), (TEXT[-26:], "RESULTS")]


def mention(words, label, id=None, name=None, **attributes):
    start, concepts = TEXT.index(words), (Concept(id, name),) if id else ()
    return Entity(start, start + len(words), label, concepts=concepts, attributes=attributes)


MENTIONS = [
    mention("Heparin", "Chemical", "MESH:D006493", "Heparin"),
    mention("mice", "Species", "NCBITaxon:10090", "Mus musculus"),
    mention("gout", "Disease", "MESH:D006073", "Gout"),
    mention("BRCA1", "Gene", "NCBIGene:672"),
    mention("V600E", "Variant", "dbSNP:rs113488022"),
    mention("HeLa", "CellLine"),
    mention("renal failure", "Disease", "MESH:D051437", negated=True),
]
SECTIONS = [{"start": TEXT.index(t), "end": TEXT.index(t) + len(t), "name": n} for t, n in PARTS]
ARTICLE = Document("12345678", TEXT, MENTIONS, extra={"journal": "Gut", "sections": SECTIONS})
HOSTILE = Document(
    MARKUP,
    MARKUP,
    [Entity(0, 9, MARKUP, concepts=(Concept(f"MESH:{MARKUP}", MARKUP),), attributes={MARKUP: 1})],
    extra={"journal": MARKUP, "doi": f"10.{MARKUP}", "pmid": MARKUP},
)


@pytest.fixture
def show(page, tmp_path):
    def write_and_open(*documents):
        nerloom.write(documents, tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())

    return write_and_open


@pytest.fixture
def show_errors(page, cli, tmp_path):
    def score_and_open(gold, found):
        nerloom.write([gold], "gold.jsonl")
        nerloom.write([replace(gold, entities=found)], "found.jsonl")
        assert cli("score", "gold.jsonl", "found.jsonl", "--errors", "errors.html").status == 0
        page.goto((tmp_path / "errors.html").as_uri())

    return score_and_open


def test_the_browsers_search_finds_a_title_and_a_copy_has_no_captions(page, show):
    show(ARTICLE)
    page.locator("nav").evaluate("list => list.remove()")  # which has the title too
    for words in (TITLE, "No renal failure was seen."):
        assert page.evaluate("words => find(words)", words)
        assert page.evaluate("getSelection().toString()") == words
    assert caption(page.locator("h2 mark").first) == "Chemical"


def test_an_article_has_its_sections_links_concepts_and_attributes(page, show):
    show(ARTICLE)
    expect(page.locator("article").get_by_role("heading")).to_have_text(
        [TITLE, "METHODS", "RESULTS"]
    )
    pubmed = "https://pubmed.ncbi.nlm.nih.gov/12345678"
    expect(page.get_by_role("link", name="PMID 12345678")).to_have_attribute("href", pubmed)
    mouse = page.locator(".concepts li", has_text="Mus musculus").get_by_role("link")
    expect(mouse).to_have_attribute("href", re.compile("Taxonomy.*=10090$"))
    negated = page.locator("mark").last
    assert caption(negated) == "Disease · negated"
    expect(negated).to_have_css("text-decoration-line", "line-through")
    page.get_by_label("Ids in the text").check()
    assert "MESH:D006493 Heparin" in caption(page.locator("mark").first)
    check_on_a_phone(page)


def test_the_list_leads_to_each_document_and_the_legend_hides_a_label(page, show):
    show(*[ARTICLE] * 9, Document("note", "Nothing to mark"))
    expect(page.locator("nav a")).to_have_text([TITLE] * 9 + ["note: Nothing to mark"])
    expect(page.locator("article").last).not_to_be_in_viewport()
    page.locator("nav a").last.click()
    expect(page.locator("article").last).to_be_in_viewport()
    click(page, "Disease 18")
    expect(page.locator("#summary")).to_have_text("45 of 63 mentions in 10 documents")
    assert caption(page.locator("mark", has_text="gout").first) == "none"


def test_the_six_biomedical_labels_are_far_apart_in_hue(page, show):
    show(ARTICLE)
    painted = [map(int, re.findall(r"\d+", colour)) for colour in colours(page).values()]
    hues = sorted(360 * rgb_to_hls(*rgb)[0] for rgb in painted)
    assert len(hues) == 6 and min(b - a for a, b in pairwise([*hues, hues[0] + 360])) > 40


def test_a_page_of_no_documents_says_so(page, show):
    show()
    expect(page.get_by_text("There are no documents")).to_be_visible()


def test_users_text_stays_text(page, show, show_errors):
    show(HOSTILE)
    expect(page.locator("article .text")).to_have_text(MARKUP)
    expect(page.locator("#legend")).to_contain_text(MARKUP)
    expect(page.locator("article a")).to_have_attribute(
        "href", re.compile(r"^https://doi\.org/10\.%3C")
    )
    assert page.locator("img").count() == 0
    show_errors(HOSTILE, [])
    click(page, MARKUP)
    expect(page.locator(".excerpt")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def test_errors_are_filtered_by_label_and_by_kind(page, show_errors):
    show_errors(ARTICLE, [*MENTIONS[3:6], mention("failure", "Disease"), mention("cells", "Gene")])
    expect(page.locator("h1")).to_have_text("Errors of found.jsonl on gold.jsonl")
    expect(page.locator(".case:visible")).to_have_count(5)
    check_on_a_phone(page)
    click(page, "Disease 2")
    expect(page.locator("h2:visible")).to_have_text(["Misses: 1", "Wrong boundaries: 1"])
    click(page, "Misses 1")
    expect(page.locator("mark:visible")).to_have_text(["gout"])
    expect(page.locator(".frequent tr[data-labels]:visible")).to_contain_text(["gout (Disease)"])
    expect(page.locator("#status")).to_have_text("1 of 5 errors")


def test_wrong_ids_stand_apart_from_missing_ones_and_from_labels_that_get_none(page, show_errors):
    wrong = [mention("gout", "Disease", "MESH:D1", "Goitre"), mention("renal failure", "Disease")]
    show_errors(
        ARTICLE, [*MENTIONS[:2], *wrong, MENTIONS[3], mention("V600E", "Variant"), MENTIONS[5]]
    )
    expect(page.locator("h2")).to_have_text(["Wrong ids: 1", "Missing ids: 1"])
    expect(page.locator(".case").first).to_contain_text("MESH:D1 Goitre")
    expect(page.get_by_text("No mention found as Variant has an id")).to_be_visible()
