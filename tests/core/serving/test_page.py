"""The server's page, in a real browser."""

import csv
import re
import threading
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import nerloom
from browsing import caption, check_on_a_phone, click, colours, submit
from helpers import named, read
from nerloom.api import Concept, Document, Entity
from served import in_thread, stand_in

MARKUP = "<img src=x onerror=alert(1)>"
TEXT = f"\U0001f48a\U0001d6fc heparin for {MARKUP} renal failure,\n  lung or skin cancer =1+1"
LABELS = ("Chemical", "Disease", "Organ", MARKUP)


def mention(words, label, score, *concepts):
    ranges = [(TEXT.index(word), TEXT.index(word) + len(word)) for word in words]
    fragments = tuple(ranges) if len(ranges) > 1 else ()
    entity = Entity(ranges[0][0], ranges[-1][1], label, score=score, fragments=fragments)
    return entity.linked_to(concepts)


HEPARIN = mention(["heparin"], "Chemical", 0.9, Concept("MESH:D006493", "Heparin", 0.8))
MENTIONS = [
    HEPARIN.with_attributes(negated=True, by=MARKUP),
    mention([MARKUP], MARKUP, 0.396, Concept(MARKUP, MARKUP)),
    mention(["renal failure"], "Disease", 0.9),
    mention(["renal"], "Organ", 0.57),
    mention(["lung", "cancer"], "Disease", 0.9),
    mention(["=1+1"], "Chemical", 0.9),
]
MODEL = stand_in(lambda ds: [replace(d, entities=MENTIONS) for d in ds], labels=LABELS)


@pytest.fixture(scope="module")
def client():
    with in_thread(MODEL) as started:
        yield started


@pytest.fixture
def tagged(page, client):
    visit(page, client)
    submit(page, TEXT)
    expect(page.locator("#status")).to_have_text("6 mentions")
    return page


def visit(page, client):
    page.goto(f"http://127.0.0.1:{client.port}/")


def set_least_score(page, score):
    page.get_by_role("slider").fill(f"{float(score):g}")


def saved(page, name, folder):
    with page.expect_download() as started:
        click(page, name)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_mentions_are_shown_with_their_concepts_and_attributes_and_text_stays_text(tagged):
    marks = tagged.locator("mark:not(:has(mark))")
    assert marks.all_text_contents()[:6] == [
        "heparin",
        MARKUP,
        "renal",
        " failure",
        "lung",
        "cancer",
    ]
    assert tagged.locator("#marked").text_content() == TEXT
    assert caption(marks.first) == f"Chemical · negated · by={MARKUP}"
    expect(marks.first).to_have_css("text-decoration-line", "line-through")
    first, second = (tagged.locator("tbody tr").nth(n).locator("td") for n in (0, 1))
    details = ["Heparin MESH:D006493 0.80", f"negated, by={MARKUP}"]
    expect(first).to_have_text(["heparin", "Chemical", *details, "3–10", "0.90"])  # noqa: RUF001
    expect(first.get_by_role("link")).to_have_attribute("href", re.compile(r"nih\.gov.*D006493$"))
    assert second.all_inner_texts()[:3] == [MARKUP, MARKUP, f"{MARKUP} {MARKUP}"]
    assert tagged.locator("img").count() == 0
    check_on_a_phone(tagged)


def test_a_label_has_the_colour_that_it_has_in_a_written_page(tagged, tmp_path):
    served = colours(tagged)
    nerloom.write([Document("1", TEXT, MENTIONS)], tmp_path / "page.html")
    tagged.goto((tmp_path / "page.html").as_uri())
    assert colours(tagged) == served and len(set(served.values())) == len(LABELS)


def test_what_passes_the_filters_is_shown_and_saved(tagged, tmp_path):
    set_least_score(tagged, 0.5)
    click(tagged, "Disease")
    kept = [("heparin", "Chemical"), ("renal", "Organ"), ("=1+1", "Chemical")]
    expect(tagged.locator("mark")).to_have_text([text for text, _ in kept])
    expect(tagged.locator("#status")).to_have_text("3 of 6 mentions")
    assert tagged.locator("#marked").text_content() == TEXT

    (document,) = read(saved(tagged, "Save as JSON lines", tmp_path))
    assert (document.text, named(document)) == (TEXT, kept)
    assert document.entities[0] == replace(MENTIONS[0], text="heparin")
    lines = saved(tagged, "Save as CSV", tmp_path).read_text("utf-8").splitlines(keepends=True)
    rows = list(csv.DictReader(lines))
    assert [row["mention"] for row in rows] == ["heparin", "renal", "'=1+1"]
    assert (rows[0]["concept"], rows[0]["negated"]) == ("MESH:D006493", "True")


def test_a_mention_stays_until_the_least_score_passes_the_one_that_it_shows(tagged):
    for text in (MARKUP, "renal"):
        row = tagged.locator("tbody tr", has=tagged.get_by_text(text, exact=True))
        score = float(row.locator(".score").inner_text())
        set_least_score(tagged, score)
        assert row.count() == 1
        set_least_score(tagged, score + 0.01)
        assert row.count() == 0


def test_the_text_and_its_result_outlast_a_reload_and_back(tagged):
    tagged.reload()
    expect(tagged.locator("#marked")).to_have_text(TEXT)
    tagged.get_by_label("Text", exact=True).fill("Not yet tagged")
    tagged.goto(f"{tagged.url}health")
    tagged.go_back()
    expect(tagged.get_by_label("Text", exact=True)).to_have_value("Not yet tagged")


def test_the_marks_go_when_the_text_changes(tagged):
    tagged.get_by_label("Text", exact=True).press("x")
    expect(tagged.locator("#result")).to_be_hidden()
    assert tagged.locator("mark").count() == 0


def test_a_long_text_is_whole_and_its_table_comes_in_parts(page, tmp_path):
    text = "The gout is back. " * 700 + ("Or gout? " * 30 + "\n\n") * 10
    mentions = [Entity(*found.span(), "Disease") for found in re.finditer("gout", text)]
    with in_thread(stand_in(lambda ds: [replace(d, entities=mentions) for d in ds])) as client:
        visit(page, client)
        submit(page, text)
        expect(page.locator("mark")).to_have_count(1000)
    assert page.locator("#marked").text_content() == text
    click(page, "Show more (800 left)")
    assert page.locator("tbody tr").count() == 400
    assert len(named(*read(saved(page, "Save as JSON lines", tmp_path)))) == 1000


def test_a_hung_request_can_be_cancelled(page):
    release = threading.Event()
    with in_thread(stand_in(lambda documents: release.wait(60) and documents)) as client:
        visit(page, client)
        submit(page, "Hangs")
        with page.expect_event("requestfailed"):
            click(page, "Cancel")
        release.set()
        expect(page.locator("#status")).to_have_text("Cancelled")
        click(page, "Find mentions")
        expect(page.locator("#status")).to_have_text("0 mentions")


def test_the_page_tells_a_missing_token_from_a_wrong_one_and_shows_refusals(page):
    refusals = {"": "needs its token", "barley": "token is wrong.", "“sesame”": "curly quote"}
    with in_thread(MODEL, token="sesame", max_bytes=200) as client:
        visit(page, client)
        for token, words in refusals.items():
            page.get_by_label("Token").fill(token)
            submit(page, TEXT)
            expect(page.get_by_role("alert")).to_contain_text(words)
        page.get_by_label("Token").fill("sesame")
        submit(page, TEXT)
        expect(page.locator("mark").first).to_have_text("heparin")
        submit(page, TEXT * 3)
        expect(page.get_by_role("alert")).to_contain_text("200 bytes")
        expect(page.locator("#result")).to_be_hidden()
    submit(page, TEXT)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


@pytest.mark.parametrize("path", ["/", "/serve.js", "/health", "/openapi.json"])
def test_head_is_answered_wherever_get_is(client, path):
    with client.connect() as connection:
        connection.request("HEAD", path)
        assert connection.getresponse().status == 200


def test_a_program_is_told_that_its_token_is_wrong():
    with in_thread(MODEL, token="sesame") as client:
        assert "needs its token" in client.ask("/tag", "{}").body["detail"]
        assert "is wrong" in client.ask("/tag", "{}", Authorization="Bearer barley").body["detail"]
