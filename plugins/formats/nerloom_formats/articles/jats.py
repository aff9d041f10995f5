"""JATS, PubMed Central's full articles. Each paragraph, heading or cell is a passage."""

from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from nerloom.api import Document, Format, Match, Source
from nerloom_formats.articles import ABSTRACT, TITLE, article
from nerloom_formats.xml_records import one_line, root_name, xml_records

_SETS, _SINGLES = ("pmc-articleset",), ("article",)

_BLOCKS = {
    "p", "title", "td", "th", "term", "def", "label", "caption", "sec", "list-item", "attrib",
    "preformat", "disp-quote", "disp-formula", "verse-line", "break",
}  # fmt: skip
# These may stand in the middle of a sentence, so they follow their paragraph.
_FLOATS = {"fig", "fig-group", "table-wrap", "boxed-text", "supplementary-material", "fn"}
_NO_PROSE = {
    "ref-list", "element-citation", "mixed-citation", "contrib-group", "aff", "sec-meta",
    "permissions", "object-id", "tex-math", "annotation", "alt-text",
}  # fmt: skip
_BREAK = None


class Jats(Format):
    suffixes = (".nxml",)

    @classmethod
    def match(cls, source: Source) -> Match:
        root = root_name(source)
        is_jats = root in _SETS or (root in _SINGLES and "<front" in source.head)
        return Match.CERTAIN if is_jats else super().match(source)

    def read(self, source: Source) -> Iterator[Document]:
        for number, record in enumerate(xml_records(source, "JATS", _SETS, _SINGLES), 1):
            if (meta := record.find("front/article-meta")) is None:
                source.invalid(None, f"record {number}, a <{record.tag}>, has no <article-meta>.")
                continue
            source.omit("reviews and replies", len(record.findall("sub-article")))
            source.omit("reviews and replies", len(record.findall("response")))
            source.omit("translations of abstracts", len(meta.findall("trans-abstract")))
            years = [year.text.strip() for year in meta.iterfind("pub-date/year") if year.text]
            journal = " ".join(_passages(record.find("front/journal-meta//journal-title")))
            name = _id(meta) or (source.stem if number == 1 else f"{source.stem}-{number}")
            try:
                yield article(name, _parts(record, meta), min(years, default=""), journal)
            except RecursionError:
                source.invalid(None, f"the article {name!r} is nested too deeply.")


def _id(meta: Element) -> str | None:
    ids = {e.get("pub-id-type"): (e.text or "").strip() for e in meta.iterfind("article-id")}
    pmc = ids.get("pmcid") or ids.get("pmc")
    return ids.get("pmid") or (pmc and f"PMC{pmc.removeprefix('PMC')}") or ids.get("doi")


def _parts(record: Element, meta: Element) -> Iterator[tuple[str, str]]:
    """Each passage after the name of its outermost section."""
    holders = [
        *((TITLE, title) for title in meta.iterfind("title-group/article-title")),
        *((TITLE, title) for title in meta.iterfind("title-group/subtitle")),
        *((ABSTRACT, abstract) for abstract in meta.iterfind("abstract")),
    ]
    for place in ("body", "floats-group", "back"):
        for part in record.iterfind(f"{place}/*"):
            heading = " ".join(_passages(part.find("title")))
            holders.append((heading or place.removesuffix("-group"), part))
    return ((name, text) for name, holder in holders for text in _passages(holder))


def _passages(element: Element | None) -> list[str]:
    pieces: list[str | None] = []
    if element is not None:
        _gather(element, pieces)
    runs = ("".join(filter(None, run)) for _, run in groupby(pieces, lambda p: p is _BREAK))
    return [text for run in runs if (text := one_line(run))]


def _gather(root: Element, pieces: list[str | None]) -> None:
    """Add the text of an element, with a break around each block."""
    floats: list[Element] = []

    def visit(element: Element, in_paragraph: bool) -> None:
        tag = element.tag.rpartition("}")[2]
        if tag in _NO_PROSE:
            return
        if tag in _FLOATS and in_paragraph:
            floats.append(element)
            return
        # A raised citation would otherwise join the word before it, as in "cancer12".
        if tag == "xref" and pieces and (pieces[-1] or "")[-1:].isalnum():
            pieces.append(" ")
        edge = [_BREAK] if tag in _BLOCKS or tag in _FLOATS else []
        pieces.extend([*edge, element.text] if element.text else edge)
        for child in element:
            visit(child, in_paragraph or tag == "p")
            if child.tail:
                pieces.append(child.tail)
        pieces.extend(edge)
        while floats and tag == "p" and not in_paragraph:
            _gather(floats.pop(0), pieces)

    visit(root, False)
