"""The table of mentions: one row for each, with all that an analysis groups or filters by."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from nerloom.documents.concepts import Concept
from nerloom.documents.document import Document, Words
from nerloom.documents.entity import Entity
from nerloom.documents.metadata import Section, columns_of, sections_of

MENTION_COLUMNS: dict[str, type] = {
    "id": str,
    "start": int,
    "end": int,
    "label": str,
    "mention": str,
    "score": float,
    "concept": str,
    "concept_name": str,
    "concept_score": float,
    "concept_match": str,
    "concept_taxon": str,
    "concept_ortholog": str,
    "section": str,
    "section_type": str,
    "sentence_number": int,
    "sentence": str,
}
"""The columns that every table of mentions starts with, and the type of each."""

# Every row repeats its sentence, so a longer one is cut to a margin around the mention.
LONGEST_SENTENCE = 1000
MARGIN = 200


def mention_rows(
    document: Document, sentences: Callable[[Document], Words]
) -> Iterator[dict[str, Any]]:
    """For each mention: `MENTION_COLUMNS`, the document's other columns, and its attributes."""
    if not document.entities:
        return
    bounds = [(words[0][0], words[-1][1]) for words in sentences(document)]
    starts = [start for start, _ in bounds]
    sections, others = _sections_by_offset(document), columns_of(document, MENTION_COLUMNS)
    taken = {name.lower() for name in (*MENTION_COLUMNS, *others)}
    for entity in document.entities:
        row: dict[str, Any] = dict.fromkeys(MENTION_COLUMNS)
        row |= {"id": document.id, "start": entity.start, "end": entity.end, "label": entity.label}
        row |= {"mention": entity.text, "score": entity.score, **Concept.columns(entity.concepts)}
        if section := sections.get(entity.start):
            row["section"], row["section_type"] = section.name or None, section.type
        if bounds:
            first = max(bisect_right(starts, entity.start), 1)
            last = max(bisect_right(starts, entity.end - 1), first)
            start, end = bounds[first - 1][0], bounds[last - 1][1]
            row["sentence_number"] = first
            row["sentence"] = _excerpt(document.text, start, end, entity)
        row |= others
        for name, value in entity.attributes.items():
            row[f"{name} (attribute)" if name.lower() in taken else name] = value
        yield row


def _sections_by_offset(document: Document) -> dict[int, Section]:
    """For the start of each mention, the first section that holds it."""
    offsets = sorted(entity.start for entity in document.entities)
    found: dict[int, Section] = {}
    for section in reversed(sections_of(document)):
        first, last = bisect_left(offsets, section.start), bisect_left(offsets, section.end)
        found |= dict.fromkeys(offsets[first:last], section)
    return found


def _excerpt(text: str, start: int, end: int, entity: Entity) -> str:
    if end - start <= LONGEST_SENTENCE:
        return text[start:end]
    low, high = max(start, entity.start - MARGIN), min(end, entity.end + MARGIN)
    return "…" * (low > start) + text[low:high] + "…" * (high < end)
