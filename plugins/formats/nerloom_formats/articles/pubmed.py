"""PubMed XML: what a search exports, and the files of the baseline."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from nerloom.api import Document, Format, Match, Source
from nerloom_formats.articles import ABSTRACT, TITLE, article
from nerloom_formats.xml_records import one_line, root_name, xml_records

_SETS = ("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", "BookDocumentSet")
_SINGLES = ("PubmedArticle", "PubmedBookArticle")
_CITATIONS = ("MedlineCitation", "BookDocument")


class PubMed(Format):
    @classmethod
    def match(cls, source: Source) -> Match:
        return Match.CERTAIN if root_name(source) in (*_SETS, *_SINGLES) else Match.NO

    def read(self, source: Source) -> Iterator[Document]:
        for number, record in enumerate(xml_records(source, "PubMed XML", _SETS, _SINGLES), 1):
            if record.tag in ("DeleteCitation", "DeleteDocument"):
                source.omit("notices that an article was deleted", len(record.findall("PMID")))
                continue
            citation = next((part for part in (record, *record) if part.tag in _CITATIONS), None)
            if citation is None or not (pmid := _text(citation.find("PMID"))):
                source.invalid(None, f"record {number}, a <{record.tag}>, has no PMID.")
            else:
                yield _document(pmid, citation, source)


def _document(pmid: str, citation: Element, source: Source) -> Document:
    work = _child(citation, "Article")
    if citation.tag == "BookDocument":
        work, book = citation, _child(citation, "Book")
        journal, date = _text(book.find("BookTitle")), _text(book.find("PubDate"))
        title = _text(work.find("ArticleTitle")) or journal
    else:
        issue = _child(work, "Journal")
        journal = _text(issue.find("Title"))
        date = _text(_child(issue, "JournalIssue").find("PubDate"))
        title = _text(work.find("ArticleTitle")) or _text(work.find("VernacularTitle"))
    abstracts = work.findall("Abstract")
    for other in citation.findall("OtherAbstract"):
        if other.get("Language", "eng") == "eng":
            abstracts.append(other)
        else:
            source.omit("translations of abstracts")
    parts = [
        (_section(part), _text(part))
        for abstract in abstracts
        for part in abstract.findall("AbstractText")
    ]
    return article(pmid, [(TITLE, title), *parts], date, journal)


def _section(part: Element) -> str:
    label = part.get("Label", "").strip()
    return ABSTRACT if label in ("", "UNLABELLED") else label


def _child(parent: Element, tag: str) -> Element:
    child = parent.find(tag)
    return Element(tag) if child is None else child


def _text(element: Element | None) -> str:
    """With that of any markup inside it."""
    return "" if element is None else one_line("".join(element.itertext()))
