"""The page, in a real browser."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from nerloom.api import Concept, Entity
from served import in_thread, stand_in

MARKUP = "<img src=x onerror=alert(1)>"
TEXT = f"\U0001f48a\U0001d6fc heparin for {MARKUP} renal failure,\n  lung or skin cancer"


def mention(words, label, score, *concepts):
    ranges = [(TEXT.index(word), TEXT.index(word) + len(word)) for word in words]
    fragments = tuple(ranges) if len(ranges) > 1 else ()
    entity = Entity(ranges[0][0], ranges[-1][1], label, score=score, fragments=fragments)
    return entity.linked_to(concepts)


MENTIONS = [
    mention(["heparin"], "Chemical", 0.9, Concept("MESH:D006493", "Heparin", 0.8)).with_attributes(
        negated=True, by=MARKUP
    ),
    mention([MARKUP], MARKUP, 0.3, Concept(MARKUP, MARKUP)),
    mention(["renal failure"], "Disease", 0.9),
    mention(["renal"], "Organ", 0.9),
    mention(["lung", "cancer"], "Disease", 0.9),
]
MODEL = stand_in(lambda documents: [replace(d, entities=MENTIONS) for d in documents])


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def submit(page, text):
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_role("button", name="Find mentions").click()


def test_mentions_are_marked_in_place_and_text_stays_text(page):
    urls, errors = [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    with in_thread(MODEL) as client:
        page.goto(home := f"http://127.0.0.1:{client.port}/")
        submit(page, TEXT)
        expect(page.locator("#status")).to_have_text("5 mentions", timeout=30_000)
    marks = page.locator("mark")
    assert marks.all_text_contents() == ["heparin", MARKUP, "renal", " failure", "lung", "cancer"]
    assert page.locator("#marked").text_content() == TEXT
    first, second = (page.locator("tbody tr").nth(n).locator("td") for n in (0, 1))
    details = ["Heparin MESH:D006493 0.80", f"negated, by={MARKUP}"]
    expect(first).to_have_text(["heparin", "Chemical", *details, "3–10", "0.90"])  # noqa: RUF001
    assert second.all_inner_texts()[:3] == [MARKUP, MARKUP, f"{MARKUP} {MARKUP}"]
    assert page.locator("img").count() == 0

    page.get_by_label("Least score").first.fill("0.5")
    page.get_by_role("button", name="Disease").click()
    expect(marks).to_have_text(["heparin", "renal"])
    expect(page.locator("#status")).to_have_text("2 of 5 mentions")
    assert errors == []
    assert all(url.startswith(home) for url in urls)


def test_the_page_asks_for_the_token_and_shows_refusals(page):
    with in_thread(MODEL, token="sesame", max_bytes=200) as client:
        page.goto(f"http://127.0.0.1:{client.port}/")
        submit(page, TEXT)
        expect(page.get_by_role("alert")).to_contain_text("needs its token", timeout=30_000)
        page.get_by_label("Token").fill("sesame")
        submit(page, TEXT)
        expect(page.locator("mark").first).to_have_text("heparin", timeout=30_000)
        submit(page, TEXT * 3)
        expect(page.get_by_role("alert")).to_contain_text("200 bytes", timeout=30_000)
        expect(page.locator("#result")).to_be_hidden()
