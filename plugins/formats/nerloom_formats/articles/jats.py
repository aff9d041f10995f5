"""JATS, PubMed Central's full articles. Each paragraph, heading or cell is a passage."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from nerloom.api import Document, Format, Match, Source
from nerloom_formats.articles import ABSTRACT, TITLE, Part, article
from nerloom_formats.articles.formulas import local_name
from nerloom_formats.articles.inline import finished, special_text, text_of
from nerloom_formats.xml_records import root_name, xml_records

_SETS, _SINGLES = ("pmc-articleset",), ("article",)
# The root of what PubMed Central's harvesting service gives.
_OAI = "OAI-PMH"

_BLOCKS = {
    "p", "title", "td", "th", "term", "def", "label", "caption", "sec", "list-item", "attrib",
    "preformat", "disp-quote", "disp-formula", "verse-line", "break", "hr", "table-wrap-foot",
}  # fmt: skip
# These may stand in the middle of a sentence, so they follow their paragraph.
_FLOATS = {"fig", "fig-group", "table-wrap", "boxed-text", "supplementary-material", "fn"}
_NO_PROSE = {
    "ref-list", "element-citation", "mixed-citation", "contrib-group", "aff", "sec-meta",
    "permissions", "object-id", "annotation", "alt-text",
}  # fmt: skip
_KINDS = {
    "caption": "caption", "fig": "caption", "fig-group": "caption", "table-wrap": "caption",
    "td": "table", "th": "table", "table-wrap-foot": "table",
}  # fmt: skip
_FRONT = re.compile(r"<(\w+:)?front\b")
_NOTES = re.compile(r"\^\[.*?\]")

Passages = list[tuple[str, list[str]]]
"""The kind of each, and the pieces of its text."""


class Jats(Format):
    suffixes = (".nxml",)

    @classmethod
    def match(cls, source: Source) -> Match:
        root = root_name(source)
        is_jats = root in _SETS or (root in (*_SINGLES, _OAI) and _FRONT.search(source.head))
        return Match.CERTAIN if is_jats else super().match(source)

    def read(self, source: Source) -> Iterator[Document]:
        for number, record in enumerate(_articles(source), 1):
            if (meta := record.find("front/article-meta")) is None:
                source.invalid(None, f"record {number}, a <{record.tag}>, has no <article-meta>.")
                continue
            source.omit("reviews and replies", len(record.findall("sub-article")))
            source.omit("reviews and replies", len(record.findall("response")))
            source.omit("translations of abstracts", len(meta.findall("trans-abstract")))
            years = [year.text.strip() for year in meta.iterfind("pub-date/year") if year.text]
            name = _id(meta) or (source.id if number == 1 else f"{source.id}-{number}")
            try:
                journal = text_of(record.find("front/journal-meta//journal-title"), source)
                yield article(name, _parts(record, meta, source), min(years, default=""), journal)
            except RecursionError:
                source.invalid(None, f"the article {name!r} is nested too deeply.")


def _articles(source: Source) -> Iterator[Element]:
    for record in xml_records(source, "JATS", (*_SETS, _OAI), _SINGLES):
        for element in record.iter():
            element.tag = local_name(element)
        if root_name(source) != _OAI:
            yield record
            continue
        articles = record.findall("record/metadata/article")
        source.omit("records that hold no article", len(record.findall("record")) - len(articles))
        yield from articles


def _id(meta: Element) -> str | None:
    ids = {e.get("pub-id-type"): (e.text or "").strip() for e in meta.iterfind("article-id")}
    pmc = ids.get("pmcid") or ids.get("pmc")
    return ids.get("pmid") or (pmc and f"PMC{pmc.removeprefix('PMC')}") or ids.get("doi")


def _parts(record: Element, meta: Element, source: Source) -> Iterator[Part]:
    """Each passage, under the name of its outermost section."""
    holders = [
        *((TITLE, title) for title in meta.iterfind("title-group/article-title")),
        *((TITLE, title) for title in meta.iterfind("title-group/subtitle")),
        *((ABSTRACT, abstract) for abstract in meta.iterfind("abstract")),
    ]
    for place in ("body", "floats-group", "back"):
        for part in record.iterfind(f"{place}/*"):
            heading = _NOTES.sub("", text_of(part.find("title"), source))
            holders.append((heading or place.removesuffix("-group"), part))
    for name, holder in holders:
        passages: Passages = [(holder.get("sec-type", ""), [])]
        _gather(holder, passages, source)
        for kind, pieces in passages:
            yield name, finished("".join(pieces)), {"kind": kind} if kind else {}


def _gather(root: Element, passages: Passages, source: Source) -> None:
    """Add the text of an element, with a new passage at each edge of a block."""
    floats: list[Element] = []

    def visit(element: Element, in_paragraph: bool) -> None:
        tag, (outer_kind, pieces) = element.tag, passages[-1]
        if tag in _NO_PROSE:
            return
        if tag in _FLOATS and in_paragraph:
            floats.append(element)
            return
        if is_block := tag in _BLOCKS or tag in _FLOATS:
            passages.append((_KINDS.get(tag, outer_kind), []))
        if (text := special_text(element, source)) is not None:
            passages[-1][1].append(text)
        else:
            # A reference that is no mere mark may still touch the word before it.
            gap = " " * (tag == "xref" and bool(pieces) and pieces[-1][-1:].isalnum())
            passages[-1][1].append(gap + (element.text or ""))
            for child in element:
                visit(child, in_paragraph or tag == "p")
                if child.tail:
                    passages[-1][1].append(child.tail)
        if is_block:
            passages.append((outer_kind, []))
        while floats and tag == "p" and not in_paragraph:
            _gather(floats.pop(0), passages, source)

    visit(root, False)
