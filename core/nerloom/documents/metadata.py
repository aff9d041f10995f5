"""What a file said about a document beside its text: its sections, and its other columns."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from nerloom.documents.document import Document
from nerloom.documents.entity import Offsets

# The first that fits a heading gives its type, so "Methods and results" are results.
_HEADINGS = {
    "title": r"^(article |document |primary )?title$|^ti$",
    "abstract": r"^abstract( ?text| note)?$|^ab$",
    "caption": r"^fig$|^((fig|figure|table) )?(title )?(caption|legend)s?$",
    "table": r"^tables?( footnote)?$",
    "results": r"\b(results?|findings)\b",
    "methods": r"\b(method(s|ology)?|experimental (section|procedures?|design)|study design)\b"
    r"|^(materials|experimental)$",
    "discussion": r"\b(discuss(ions?)?|concl(usions?|uding)?|limitations)\b",
    "introduction": r"\b(intro(duction)?|background|objectives?|aims?|purpose)\b",
}
# These say as much only as the labels of a structured abstract.
_LABELS = {
    "methods": r"\b(design|settings?|participants|patients|subjects|interventions?|measure\w*"
    r"|exposures?|data|selection|procedures?|materials?)\b",
    "results": r"\boutcomes?\b",
    "introduction": r"\b(importance|context|rationale|motivation|hypothesis|goals?)\b",
    "discussion": r"\b(interpretation|implications?|significance|lessons)\b",
}
SECTION_TYPES = (*_HEADINGS, "other")


class Section(NamedTuple):
    """A part of a text."""

    start: int
    end: int
    name: str
    """Its heading, which may be empty."""
    type: str
    """One of `SECTION_TYPES`."""
    in_abstract: bool
    """True for the parts of a structured abstract too, which have types such as `methods`."""


def sections_of(document: Document) -> list[Section]:
    """The parts of the text, if its file had any."""
    return [_section(**record) for record in _records(document)]


def with_sections_moved(document: Document, move: Callable[[Offsets], Offsets]) -> Document:
    """For a document whose text is about to change."""
    moved = [
        record | dict(zip(("start", "end"), move((record["start"], record["end"])), strict=True))
        for record in _records(document)
    ]
    return replace(document, extra=document.extra | {"sections": moved}) if moved else document


def columns_of(document: Document, taken: Collection[str] = ()) -> dict[str, Any]:
    """A table's other cells, and the plain values that a record or an article came with.

    A name that is taken, in any case of letters, gets " (given)" after it.
    """
    columns = {k: v for k, v in document.extra.items() if not isinstance(v, list | dict)}
    if isinstance(cells := document.extra.get("table"), dict):
        columns |= cells
    renamed: dict[str, Any] = {}
    for name, value in columns.items():
        while name.lower() in taken or name in renamed:
            name += " (given)"
        renamed[name] = value
    return renamed


def _records(document: Document) -> list[dict[str, Any]]:
    """As under `sections`, where `kind` is the file's own word for a type."""
    match document.extra:
        case {"sections": list(sections)} if sections and all(map(_is_section, sections)):
            return sections
    match document.details:
        case {"pubtator": {"title_end": int(end)}}:
            abstract = {"start": end + 1, "end": len(document.text), "name": "abstract"}
            return [{"start": 0, "end": end, "name": "title"}, abstract]
        case {"bioc": {"document": {"passages": list(passages)}}}:
            return [_of_passage(passage) for passage in passages if "range" in passage]
    return []


def _is_section(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    start, end, name = value.get("start"), value.get("end"), value.get("name")
    return isinstance(start, int) and isinstance(end, int) and isinstance(name, str)


def _of_passage(passage: dict[str, Any]) -> dict[str, Any]:
    infons, (start, end) = passage.get("infons", {}), passage["range"]
    # A passage that is given sentence by sentence has no text of its own.
    end = max([end, *(sentence["range"][1] for sentence in passage.get("sentences", ()))])
    kind, name = str(infons.get("type", "")), str(infons.get("section_type", ""))
    kind = kind if "caption" in kind else ""  # PubMed Central's `title` may be any heading
    record = {"start": start, "end": end, "name": name or str(infons.get("type", ""))}
    return record | {"kind": kind, "abstract": infons.get("in_abstract") == "true"}


def _section(start: int, end: int, name: str, **more: Any) -> Section:
    is_labelled = more.get("abstract") is True
    type = _type_of(str(more.get("kind", "")), name, is_labelled)
    return Section(start, end, name, type, is_labelled or type == "abstract")


@lru_cache(1024)
def _type_of(kind: str, name: str, is_labelled: bool) -> str:
    patterns = [*_HEADINGS.items(), *(_LABELS.items() if is_labelled else ())]
    for heading in (kind, name):
        words = " ".join(re.findall(r"[^\W\d_]+", heading.lower()))
        for section_type, pattern in patterns:
            if re.search(pattern, words):
                return section_type
    return "abstract" if is_labelled else "other"
