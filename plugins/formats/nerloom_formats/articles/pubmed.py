"""PubMed XML: what a search exports, and the baseline with its update files."""

import pickle
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from xml.etree.ElementTree import Element

from nerloom.api import Document, Format, InputFiles, Match, NerloomError, Source
from nerloom_formats.articles import ABSTRACT, TITLE, Part, article, first_title
from nerloom_formats.articles.inline import text_of
from nerloom_formats.articles.revisions import Record, Revisions
from nerloom_formats.xml_records import root_name, xml_records

_SETS = ("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", "BookDocumentSet")
_SINGLES = ("PubmedArticle", "PubmedBookArticle")
_CITATIONS = ("MedlineCitation", "BookDocument")
_DELETIONS = ("DeleteCitation", "DeleteDocument")
# Four fifths of a file, which are quicker to cut out than to parse.
_UNWANTED = (
    "AuthorList", "ChemicalList", "CommentsCorrectionsList", "DateCompleted", "DateRevised",
    "GrantList", "InvestigatorList", "KeywordList", "MedlineJournalInfo", "MeshHeadingList",
    "PubmedData", "PublicationTypeList", "ArticleDate", "ELocationID", "Pagination",
)  # fmt: skip

Fields = tuple[str, list[Part], str, str]
"""The arguments of `article`."""
Numbered = Iterator[tuple[int, Fields]]


class PubMed(Format):
    @classmethod
    def match(cls, source: Source) -> Match:
        return Match.CERTAIN if root_name(source) in (*_SETS, *_SINGLES) else Match.NO

    def read(self, source: Source) -> Iterator[Document]:
        if len(source.inputs.paths) < 2 or not source.path or not source.path.is_file():
            return _on_its_own(source)
        revisions = _revisions(source.inputs, source.encoding)
        return _but(revisions.articles(source.path, live=False), _articles(source, []), source)


def live_pmids(files: Iterable[str | PathLike[str]]) -> Iterator[tuple[Path, set[str]]]:
    """Each file, with the PMIDs of its articles that no other of the files revises or deletes."""
    paths = [Path(file) for file in files]
    revisions = Revisions(paths, lambda path: _scan(path, None))
    return ((path, set(revisions.articles(path, live=True).values())) for path in paths)


def _on_its_own(source: Source) -> Iterator[Document]:
    """The articles wait in a temporary file, as a later record may replace any of them."""
    ids: list[Record] = []
    count, fault = 0, None
    with TemporaryFile() as waiting:
        try:
            for numbered in _articles(source, ids):
                pickle.dump(numbered, waiting)
                count += 1
        except NerloomError as error:
            ids, fault = [], error
        waiting.seek(0)
        outdated = Revisions([Path()], lambda _: ids).articles(Path(), live=False)
        yield from _but(outdated, (pickle.load(waiting) for _ in range(count)), source)
    if fault:
        raise fault


def _but(outdated: Collection[int], articles: Numbered, source: Source) -> Iterator[Document]:
    source.omit("articles that another record replaces or deletes", len(outdated))
    return (article(*fields) for number, fields in articles if number not in outdated)


@lru_cache(1)
def _revisions(inputs: InputFiles, encoding: str | None) -> Revisions:
    def scan(path: Path) -> Iterator[Record]:
        # Another format's file, or a fault, is met again when that file is read.
        with suppress(NerloomError):
            yield from _scan(path, encoding)

    return Revisions([path for path in inputs.paths if path.is_file()], scan)


def _scan(path: Path, encoding: str | None) -> Iterator[Record]:
    with Source(path, encoding) as source:
        for number, record in _records(source, ("Article", *_UNWANTED)):
            yield from _ids(number, record)


def _articles(source: Source, ids: list[Record]) -> Numbered:
    """Each after the number of its record. This adds the PMID of every record to `ids`."""
    for number, record in _records(source, _UNWANTED):
        ids += (found := _ids(number, record))
        if record.tag in _DELETIONS:
            source.omit("notices that an article was deleted", len(found))
        elif not found:
            source.invalid(None, f"record {number}, a <{record.tag}>, has no PMID.")
        else:
            try:
                yield number, _fields(found[0].pmid, _citation(record), source)
            except RecursionError:
                source.invalid(None, f"the article {found[0].pmid!r} is nested too deeply.")


def _ids(number: int, record: Element) -> list[Record]:
    is_deletion = record.tag in _DELETIONS
    pmids = record.findall("PMID") if is_deletion else _citation(record).findall("PMID")[:1]
    return [
        Record(number, id, pmid.get("Version", "1").strip(), is_deletion)
        for pmid in pmids
        if (id := (pmid.text or "").strip())
    ]


def _records(source: Source, unwanted: Collection[str]) -> Iterator[tuple[int, Element]]:
    return enumerate(xml_records(source, "PubMed XML", _SETS, _SINGLES, unwanted), 1)


def _citation(record: Element) -> Element:
    for part in (record, *record):
        if part.tag in _CITATIONS:
            return part
    return Element("none")


def _fields(pmid: str, citation: Element, source: Source) -> Fields:
    is_book = citation.tag == "BookDocument"
    work = citation if is_book else _child(citation, "Article")
    issue = _child(work, "Book" if is_book else "Journal")
    journal = text_of(issue.find("BookTitle" if is_book else "Title"), source)
    date = _child(issue if is_book else _child(issue, "JournalIssue"), "PubDate")
    title = first_title(
        text_of(work.find("ArticleTitle"), source),
        text_of(work.find("VernacularTitle"), source),
        journal if is_book else "",
    )
    abstracts = work.findall("Abstract")
    for other in citation.findall("OtherAbstract"):
        if other.get("Language", "eng") == "eng":
            abstracts.append(other)
        else:
            source.omit("translations of abstracts")
    parts = [_part(part, source) for each in abstracts for part in each.findall("AbstractText")]
    return (
        pmid,
        [(TITLE, title), *parts],
        date.findtext("Year") or "".join(date.itertext()),
        journal,
    )


def _part(element: Element, source: Source) -> Part:
    label, text = element.get("Label", "").strip(), text_of(element, source)
    if label in ("", "UNLABELLED"):
        return ABSTRACT, text
    category = element.get("NlmCategory", label)
    kind = {} if category in (label, "UNASSIGNED") else {"kind": category}
    return label, text, {"abstract": True, **kind}


def _child(parent: Element, tag: str) -> Element:
    child = parent.find(tag)
    return Element(tag) if child is None else child
