"""The table of mentions: one row for each, with all that an analysis groups or filters by."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from nerloom.documents import concepts
from nerloom.documents.document import Document, Words
from nerloom.documents.metadata import columns_of, sections_of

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
    "section": str,
    "sentence_number": int,
    "sentence": str,
}
"""The columns that every table of mentions starts with, and the type of each."""


def mention_rows(
    document: Document, sentences: Callable[[Document], Words]
) -> Iterator[dict[str, Any]]:
    """For each mention, its values of `MENTION_COLUMNS`, then the document's other columns."""
    if not document.entities:
        return
    bounds = [(words[0][0], words[-1][1]) for words in sentences(document)]
    starts = [start for start, _ in bounds]
    sections, others = sections_of(document), columns_of(document, MENTION_COLUMNS)
    for entity in document.entities:
        first = max(bisect_right(starts, entity.start), 1)
        last = max(bisect_right(starts, entity.end - 1), first)
        around = bounds[first - 1 : last]
        names = (name for start, end, name in sections if start <= entity.start < end)
        concept_score = entity.extra.get(concepts.SCORE)
        row = {
            "id": document.id,
            "start": entity.start,
            "end": entity.end,
            "label": entity.label,
            "mention": entity.text,
            "score": entity.score,
            "concept": _as_text(entity.extra.get(concepts.ID)),
            "concept_name": _as_text(entity.extra.get(concepts.NAME)),
            "concept_score": concept_score if isinstance(concept_score, int | float) else None,
            "section": next(names, None),
            "sentence_number": first if around else None,
            "sentence": document.text[around[0][0] : around[-1][1]] if around else None,
        }
        yield row | others


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)
