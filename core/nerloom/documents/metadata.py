"""What a file said about a document beside its text: its sections, and its other columns."""

from collections.abc import Collection
from typing import Any

from nerloom.documents.document import Document

Section = tuple[int, int, str]


def sections_of(document: Document) -> list[Section]:
    """The start, end and name of each named part of the text, if its file had any."""
    match document.extra:
        case {"sections": list(sections)} if sections and all(map(_is_section, sections)):
            return [(section["start"], section["end"], section["name"]) for section in sections]
        case {"pubtator": {"title_end": int(end)}}:
            return [(0, end, "title"), (end + 1, len(document.text), "abstract")]
        case {"bioc": {"document": {"passages": list(passages)}}}:
            return [section for passage in passages if (section := _of_passage(passage))]
    return []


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


def _is_section(value: Any) -> bool:
    match value:
        case {"start": int(), "end": int(), "name": str()}:
            return True
    return False


def _of_passage(passage: Any) -> Section | None:
    match passage:
        case {"range": [start, end], "infons": {"section_type": name} | {"type": name}}:
            # A passage that is given sentence by sentence has no text of its own.
            ends = [sentence["range"][1] for sentence in passage.get("sentences", ())]
            return start, max([end, *ends]), str(name)
    return None
