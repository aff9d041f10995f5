"""Between documents and the rows of any table."""

import ast
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from nerloom.api import (
    MENTION_COLUMNS,
    Document,
    NerloomError,
    Source,
    Target,
    columns_of,
    mention_rows,
    sections_of,
)
from nerloom_formats import TextColumnOptions, passages
from nerloom_formats.passages import SECTIONS
from nerloom_formats.records import Record, explain
from nerloom_formats.spans import SPAN_KEYS, entity_record, holds_spans

ENTITIES = "entities"
DOCUMENT_COLUMNS: dict[str, type] = {"id": str, "text": str, ENTITIES: str}
# A table's columns are those that its first rows have.
FIRST_ROWS = 500

_OUR_SECTIONS = re.compile(r'\[\{"(start|end|name)": ')
_LIST_OF_RECORDS = re.compile(r"\s*\[\s*[\[({]")


def to_records(
    heading: Sequence[str],
    line: int,
    rows: Iterable[tuple[int, Sequence[str]]],
    options: TextColumnOptions,
    source: Source,
) -> Iterator[tuple[int, Record]]:
    """The record of each row after its line. Other columns go under the key `table`."""
    heading = [ENTITIES if name.lower() == ENTITIES else name for name in heading]
    check_heading(heading, options, f"{source.name}:{line}")
    texts = passages.text_columns(heading, options.text_column)
    if ENTITIES in heading and not options.text_column:
        texts = texts[-1:]  # the offsets count one column
    id_column = id_column_of(heading, options)
    names = [name or f"column {number}" for number, name in enumerate(heading, 1)]
    width = max(number for number, name in enumerate(heading, 1) if name)
    for number, (line, cells) in enumerate(rows, 1):
        if any(cells[len(heading) :]) or len(cells) < width:
            counts = f"{len(cells)} cells, and the heading has {len(heading)}"
            source.invalid(line, f"this row has {counts}.")
            continue
        row_id = number if source.is_only_input else f"{source.id}-{number}"
        named = zip(names, heading, cells, strict=False)
        table = {name: cell for name, given, cell in named if given or cell}
        record: Record = {"id": (table[id_column] or None) if id_column else row_id}
        record |= passages.text_of([(name, table[name]) for name in texts])
        table = {name: cell for name, cell in table.items() if name not in (id_column, *texts)}
        try:
            record |= take_json(table)
        except (ValueError, RecursionError) as error:
            source.invalid(line, explain(error))
            continue
        if not options.text_column and ENTITIES not in record:
            passages.note_untagged(table, source)
        yield line, record | {"table": table} if table else record


def id_column_of(heading: Sequence[str], options: TextColumnOptions) -> str | None:
    wanted = [options.id_column] if options.id_column else passages.ID_NAMES
    return passages.column(heading, *wanted)


def check_heading(heading: Sequence[str], options: TextColumnOptions, place: str) -> None:
    named = [name for name in heading if name]
    if len(set(named)) < len(named):
        raise NerloomError(f"{place}: two columns have one heading. Rename one.")
    if options.id_column and not passages.column(heading, options.id_column):
        raise NerloomError(f"{place}: no column is {options.id_column!r}.")
    if set(MENTION_COLUMNS) <= set(heading) and not options.text_column:
        raise NerloomError(f"{place}: a table of mentions lacks the whole texts, and is not read.")


def take_json(cells: Record) -> Record:
    """Remove and decode the cells that hold mentions or sections."""
    taken = {}
    for name, cell in cells.items():
        if not isinstance(cell, str):
            continue
        if name == ENTITIES:
            taken[name] = _decode(cell or "[]", name)
        elif name == SECTIONS and _OUR_SECTIONS.match(cell):
            taken[name] = _decode(cell, name)
        elif ENTITIES in cells:
            continue
        elif name.lower() in SPAN_KEYS and (cell == "[]" or _LIST_OF_RECORDS.match(cell)):
            taken[name] = _decode(cell, name)
        elif _LIST_OF_RECORDS.match(cell):
            with suppress(ValueError):
                if holds_spans(value := _decode(cell, name)):
                    taken[name] = value
    for name in taken:
        del cells[name]
    return {name.lower(): value for name, value in taken.items()}


def _decode(cell: str, name: str) -> Any:
    try:
        return json.loads(cell)
    except ValueError as error:
        # pandas writes a list as Python spells it.
        with suppress(ValueError, SyntaxError, TypeError, MemoryError):
            return json.loads(json.dumps(ast.literal_eval(cell)))
        raise ValueError(f"the cell under {name!r} is not valid JSON: {error}") from None


def to_table(
    documents: Iterable[Document], kind: str, target: Target
) -> tuple[dict[str, type], Iterator[list[Any]]]:
    """The columns with their types, and the rows. `kind` is `documents` or `mentions`."""
    own = DOCUMENT_COLUMNS if kind == "documents" else MENTION_COLUMNS
    records = (_document_rows if kind == "documents" else _mention_rows)(documents, target)
    first = list(islice(records, FIRST_ROWS))
    others = dict.fromkeys(name for record in first for name in record if name not in own)
    columns = own | {name: _type_of([record.get(name) for record in first]) for name in others}

    def rows() -> Iterator[list[Any]]:
        for record in chain(first, records):
            target.losses["cells outside the first rows' columns"] += len(record.keys() - columns)
            yield [record.get(name) for name in columns]

    return columns, rows()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def sections_cell(document: Document) -> Record:
    """The document's own `sections`, as a key to add to a record; or nothing."""
    is_ours = isinstance(document.extra.get(SECTIONS), list) and sections_of(document)
    return {SECTIONS: document.extra[SECTIONS]} if is_ours else {}


def count_beyond_columns(document: Document, target: Target) -> None:
    """Count the details of a document that are neither columns nor sections."""
    for key, value in document.extra.items():
        is_held = isinstance(value, dict) if key == "table" else key in sections_cell(document)
        if value and isinstance(value, list | dict) and not is_held:
            target.losses[f"documents' {key!r} details"] += 1


def count_beyond_spans(document: Document, target: Target, held: Collection[str] = ()) -> None:
    """Count the details of mentions other than these, where a mention is a range and a label."""
    for entity in document.entities:
        target.losses.update(f"mentions' {k!r} details" for k in entity.extra if k not in held)
        target.losses["mentions' scores"] += entity.score is not None and "score" not in held
        target.losses["gaps in discontinuous mentions"] += bool(entity.fragments)


def _document_rows(documents: Iterable[Document], target: Target) -> Iterator[Record]:
    for document in documents:
        count_beyond_columns(document, target)
        entities = as_text(list(map(entity_record, document.entities)))
        own = {"id": document.id, "text": document.text, ENTITIES: entities}
        sections = sections_cell(document)
        yield own | columns_of(document, [*own, *sections]) | sections


def _mention_rows(documents: Iterable[Document], target: Target) -> Iterator[Record]:
    for document in documents:
        count_beyond_columns(document, target)
        count_beyond_spans(document, target, MENTION_COLUMNS)
        yield from mention_rows(document, target.sentences)


def _type_of(values: Sequence[Any]) -> type:
    kinds = {type(value) for value in values if value is not None}
    if kinds == {int, float}:
        return float
    return kinds.pop() if kinds in ({int}, {float}, {bool}) else str
