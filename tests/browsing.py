"""A real browser, and what a reader sees in it."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic"]
PHONE = {"width": 360, "height": 3000}

# The words of up to ten letters that are broken over two lines.
BROKEN_WORDS = """() => {
  const [nodes, range, broken] = [document.createTreeWalker(document.body, 4), new Range(), []];
  while (nodes.nextNode()) {
    for (const word of nodes.currentNode.data.matchAll(/(?<!\\S)\\w{2,10}(?!\\S)/g)) {
      range.setStart(nodes.currentNode, word.index);
      range.setEnd(nodes.currentNode, word.index + word[0].length);
      const tops = [...range.getClientRects()].filter((box) => box.width).map((box) => box.top);
      if (new Set(tops).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


def click(page, name):
    page.get_by_role("button", name=name).click()


def submit(page, text):
    page.get_by_label("Text", exact=True).fill(text)
    click(page, "Find mentions")


def caption(mark):
    return mark.evaluate("mark => getComputedStyle(mark, '::after').content").strip('"')


def colours(page):
    """Of each label's marks, as they are painted."""
    pair = "mark => [mark.dataset.label, getComputedStyle(mark).backgroundColor]"
    return dict(page.locator("mark:not(.negated)").evaluate_all(f"all => all.map({pair})"))


def check_on_a_phone(page):
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.evaluate(BROKEN_WORDS) == []
