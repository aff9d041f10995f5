import re
from functools import cache
from importlib import import_module
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import reference
from helpers import ROOT

FOLDER = ROOT / "docs/reference"


def test_the_generated_pages_are_current():
    stale = [n for n, text in reference.pages().items() if (FOLDER / n).read_text("utf-8") != text]
    assert not stale, "run: make reference"


@pytest.mark.parametrize("module", ["nerloom", "nerloom.api", "nerloom.testing"])
def test_every_public_name_is_in_the_reference(module):
    lines = (FOLDER / "api.md").read_text("utf-8").splitlines()
    names = import_module(module).__all__
    assert names and [name for name in names if f"### `{module}.{name}`" not in lines] == []


@cache
def tokens_of(page):
    return MarkdownIt("gfm-like", {"linkify": False}).parse(page.read_text("utf-8"))


def links_in(page):
    inline = (child for token in tokens_of(page) for child in token.children or ())
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    return [urlsplit(unquote(target)) for target in targets if target]


def anchors_in(page):
    """As GitHub makes them of the headings."""
    titles = (b.content for a, b in pairwise(tokens_of(page)) if a.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_between_pages_resolve():
    folders = ("benchmarks", "core", "docs", "examples", "plugins", "tools")
    pages = [
        *ROOT.glob("*.md"),
        *(page for name in folders for page in (ROOT / name).rglob("*.md")),
    ]
    links = [(page, link) for page in pages for link in links_in(page) if not link.scheme]
    dead = []
    for page, link in links:
        target = (page.parent / link.path).resolve() if link.path else page
        if not target.exists() or (link.fragment and link.fragment not in anchors_in(target)):
            dead.append(f"{page.relative_to(ROOT)}: {link.geturl()}")
    assert links and dead == []
