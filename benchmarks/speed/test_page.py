"""How soon the server's page answers a filter on 10,000 mentions, in Chromium."""

import random
from dataclasses import replace
from statistics import median

import pytest

from browsing import chromium, click
from nerloom.api import Concept, Entity
from served import in_thread, stand_in

MENTIONS = 10_000
ROUNDS = 6
UNITS = ("seconds", "CPU seconds")
SENTENCE = "The patient was given heparin after a second attack of gout."
FOUND = [
    ("heparin", "Chemical", Concept("MESH:D006493", "Heparin", 0.9)),
    ("gout", "Disease", Concept("MESH:D006073", "Gout", 0.9)),
]
FILTERS = {
    "a step of the least score": "byId('least').stepUp(); byId('least').oninput()",
    "the least score to 1 or back to 0": (
        "byId('least').value = +(byId('least').value < 1); byId('least').oninput()"
    ),
    "a label off or on": "byId('labels').firstChild.click()",
}
# The browser lays out and paints between the two frames.
TIMED = """async () => {{
  const began = performance.now();
  {};
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return (performance.now() - began) / 1000;
}}"""


def mentions():
    rng = random.Random(0)
    for number in range(MENTIONS // len(FOUND)):
        for word, label, concept in FOUND:
            start = number * (len(SENTENCE) + 1) + SENTENCE.index(word)
            yield Entity(start, start + len(word), label, score=rng.random(), concepts=(concept,))


def cpu_seconds(browser):
    """Of all the browser's processes."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    return sum(process["cpuTime"] for process in processes["processInfo"])


@pytest.mark.parametrize(("shape", "between"), [("a sentence a line", "\n"), ("one line", " ")])
def test_filter(record, shape, between):
    entities = list(mentions())
    model = stand_in(lambda documents: [replace(d, entities=entities) for d in documents])
    with in_thread(model, max_bytes=2_000_000) as client, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.goto(f"http://127.0.0.1:{client.port}/")
        # Playwright's `fill` takes minutes over so many lines.
        text = between.join([SENTENCE] * (MENTIONS // len(FOUND)))
        page.evaluate("text => { byId('text').value = text }", text)
        click(page, "Find mentions")
        status = page.locator("#status")
        status.filter(has_text=f"{MENTIONS:,} mentions").wait_for()
        for name, action in FILTERS.items():
            rounds = []
            for _ in range(ROUNDS):
                shown, busy = status.inner_text(), cpu_seconds(browser)
                rounds.append([page.evaluate(TIMED.format(action)), cpu_seconds(browser) - busy])
                assert status.inner_text() != shown
            for unit, seconds in zip(UNITS, zip(*rounds, strict=True), strict=True):
                group = f"A filter on {MENTIONS:,} mentions: {unit}"
                record(group, f"{name}, {shape}", median(seconds), seconds=seconds)
