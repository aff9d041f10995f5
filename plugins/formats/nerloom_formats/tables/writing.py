"""From documents to the rows of any table."""

import json
import pickle
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from nerloom.api import MENTION_COLUMNS, Document, Target, columns_of, mention_rows, sections_of
from nerloom_formats import concepts
from nerloom_formats.passages import SECTIONS
from nerloom_formats.records import Record
from nerloom_formats.spans import entity_record
from nerloom_formats.tables import formulas
from nerloom_formats.tables.rows import ENTITIES

DOCUMENT_COLUMNS: dict[str, type] = {"id": str, "text": str, ENTITIES: str}
BATCH = 5000
# A document's row holds its whole text, so a batch has fewer.
DOCUMENT_BATCH = 500
_IN_A_ROW = {*MENTION_COLUMNS, *concepts.KEPT, "attributes"}


class Table(NamedTuple):
    columns: dict[str, type]
    """Each with a type that holds all of its values."""
    batches: Iterator[list[Record]]


@contextmanager
def to_table(
    documents: Iterable[Document], kind: str, target: Target, escapes_formulas: bool = False
) -> Iterator[Table]:
    """`kind` is `documents` or `mentions`.

    The last row may still bring a column or a type, so all rows wait in a temporary file.
    """
    if kind == "documents":
        own, rows = DOCUMENT_COLUMNS, _document_rows(documents, target, escapes_formulas)
    else:
        own, rows = MENTION_COLUMNS, _mention_rows(documents, target)
    types = defaultdict[str, set[type]](set, {name: {own[name]} for name in own})
    inexact, n_batches = set(), 0
    with TemporaryFile() as spool:
        while batch := list(islice(rows, DOCUMENT_BATCH if kind == "documents" else BATCH)):
            for row in batch:
                for name, value in row.items():
                    types[name].add(type(value))
                    if type(value) is int and abs(value) > 2**53:  # which a float would round
                        inexact.add(name)
                        types[name].add(int if abs(value) < 2**63 else str)
            pickle.dump(batch, spool)
            n_batches += 1
        spool.seek(0)
        columns = {name: _common_type(found, name in inexact) for name, found in types.items()}
        yield Table(columns, (pickle.load(spool) for _ in range(n_batches)))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def sections_cell(document: Document) -> Record:
    """The document's own `sections`, as a key to add to a record; or nothing."""
    is_ours = isinstance(document.extra.get(SECTIONS), list) and sections_of(document)
    return {SECTIONS: document.extra[SECTIONS]} if is_ours else {}


def count_beyond_columns(document: Document, target: Target) -> None:
    """Count what a document has that is neither a column nor its sections."""

    def keeps(key: str) -> bool:
        if key not in document.extra:  # so it is a format's details
            return False
        value = document.extra[key]
        if not (value and isinstance(value, list | dict)):
            return True
        return isinstance(value, dict) if key == "table" else key in sections_cell(document)

    target.count_lost(document, keeps)


def count_beyond_spans(document: Document, target: Target, held: Collection[str] = ()) -> None:
    """Count the details of mentions other than these, where a mention is a range and a label."""
    for entity in document.entities:
        target.count_lost(entity, lambda key: key in held)
        target.losses["gaps in discontinuous mentions"] += bool(entity.fragments)


def _document_rows(
    documents: Iterable[Document], target: Target, escapes_formulas: bool
) -> Iterator[Record]:
    for document in documents:
        count_beyond_columns(document, target)
        ranges = {ENTITIES: list(map(entity_record, document.entities))} | sections_cell(document)
        if escapes_formulas and formulas.escaped(document.text) != document.text:
            ranges = {name: formulas.shifted(value) for name, value in ranges.items()}
        own = {"id": document.id, "text": document.text}
        cells = {name: as_text(value) for name, value in ranges.items()}  # a third of the memory
        yield own | columns_of(document, [*own, *ranges]) | cells


def _mention_rows(documents: Iterable[Document], target: Target) -> Iterator[Record]:
    for document in documents:
        count_beyond_columns(document, target)
        count_beyond_spans(document, target, _IN_A_ROW)
        yield from mention_rows(document, target.sentences)


def _common_type(types: set[type], has_long_integers: bool) -> type:
    kinds = {float if issubclass(kind, float) else kind for kind in types} - {type(None)}
    if kinds == {int, float} and not has_long_integers:
        return float
    return kinds.pop() if kinds in ({int}, {float}, {bool}) else str
