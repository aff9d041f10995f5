"""From the rows of any table to records."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from nerloom.api import (
    NerloomError,
    Source,
)
from nerloom_formats import JsonlOptions, TextColumnOptions
from nerloom_formats.passages import SECTIONS
from nerloom_formats.records import Record, explain
from nerloom_formats.spans import SPAN_KEYS, holds_spans
from nerloom_formats.tables import formulas
from nerloom_formats.text_columns import ID_NAMES, column, count_untagged, text_columns, text_of

ENTITIES = "entities"
NO_TEXT = "rows with no text"
AS_RECORDS = JsonlOptions(text_column="text")
"""How to read what `to_records` gives."""

Rows = Iterable[tuple[int, Sequence[str]]]
"""Each after its line."""
Cells = tuple[int, int, dict[str, str]]
"""A row's number, its line, and its cells by name."""

_MENTION_HEADING = {"id", "start", "end", "label", "mention", "sentence_number", "sentence"}
_WHOLE = re.compile(r"[0-9]+\.0")
_OUR_SECTIONS = re.compile(r'\[\{"(start|end|name)": ')
_LIST_OF_RECORDS = re.compile(r"\s*\[\s*[\[({]")


def to_records(
    heading: Sequence[str], line: int, rows: Rows, options: TextColumnOptions, source: Source
) -> Iterator[tuple[int, Record]]:
    """The record of each row after its line. Other columns go under the key `table`."""
    heading = [ENTITIES if name.lower() == ENTITIES else name for name in heading]
    if ENTITIES in heading:
        heading = list(map(formulas.unescaped, heading))
    check_heading(heading, options, f"{source.name}:{line}")
    id_column = id_column_of(heading, options)
    all_texts = text_columns(heading, options.text_column)
    spanned = text_columns(heading, options.text_column, annotated=True)
    # Unless the user joins several, the offsets under `entities` count one column.
    counted = spanned if options.text_column else spanned[-1:]
    for number, line, table in _with_whole_ids(_cells(heading, rows, source), id_column):
        if ENTITIES in table:
            table = {name: formulas.unescaped(cell) for name, cell in table.items()}
        if not (is_annotated := bool(table.get(ENTITIES, "").strip())):
            table.pop(ENTITIES, None)
        row_id = number if source.is_only_input else f"{source.id}-{number}"
        record: Record = {"id": (table[id_column] or None) if id_column else row_id}
        try:
            taken = take_json(table)
            texts = counted if is_annotated else spanned if taken else all_texts
            record |= text_of([(name, table[name]) for name in texts])
            record |= {name: formulas.unshifted(value) for name, value in taken.items()}
        except (ValueError, RecursionError) as error:
            source.invalid(line, explain(error))
            continue
        table = {name: cell for name, cell in table.items() if name not in (id_column, *texts)}
        if not options.text_column:
            count_untagged(table, source)
        if record["text"].strip() or is_annotated:
            yield line, record | {"table": table} if table else record
        else:
            source.omit(NO_TEXT)


def _cells(heading: Sequence[str], rows: Rows, source: Source) -> Iterator[Cells]:
    names = [name or f"column {number}" for number, name in enumerate(heading, 1)]
    width = max(number for number, name in enumerate(heading, 1) if name)
    for number, (line, cells) in enumerate(rows, 1):
        if any(cells[len(heading) :]) or len(cells) < width:
            counts = f"{len(cells)} cells, and the heading has {len(heading)}"
            source.invalid(line, f"this row has {counts}.")
            continue
        named = zip(names, heading, cells, strict=False)
        yield number, line, {name: cell for name, given, cell in named if given or cell}


def _with_whole_ids(rows: Iterator[Cells], id_column: str | None) -> Iterator[Cells]:
    """pandas writes `101.0` for 101 in a column that has a gap.

    A PMID is always whole. Other ids may count 1.0, 1.1 and so on, or be ones that nerloom wrote.
    """
    first = list(islice(rows, 500))
    if not first:
        return
    names = {column(first[0][2], "pmid", "pubmed id")}
    if id_column and ENTITIES not in first[0][2]:
        ids = (table[id_column] for _, _, table in first)
        names |= {id_column} if all(_WHOLE.fullmatch(cell) for cell in ids if cell) else set()
    for number, line, table in chain(first, rows):
        whole = {name: table[name][:-2] for name in names if name and _WHOLE.fullmatch(table[name])}
        yield number, line, table | whole


def id_column_of(heading: Sequence[str], options: TextColumnOptions) -> str | None:
    return column(heading, *([options.id_column] if options.id_column else ID_NAMES))


def check_heading(heading: Sequence[str], options: TextColumnOptions, place: str) -> None:
    named = [name for name in heading if name]
    if len(set(named)) < len(named):
        raise NerloomError(f"{place}: two columns have one heading. Rename one.")
    if options.id_column and not column(heading, options.id_column):
        raise NerloomError(f"{place}: no column is {options.id_column!r}.")
    if set(heading) >= _MENTION_HEADING and not options.text_column:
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
