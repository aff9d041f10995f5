"""CSV and TSV tables, as spreadsheets save them and so that none runs a cell as a formula."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, ClassVar

from nerloom.api import Document, Format, Match, NerloomError, Source, Target
from nerloom_formats import JsonlOptions
from nerloom_formats.records import entity_record, explain, to_document
from nerloom_formats.tagged import PREFIXED

ENTITIES = "entities"
TEXT_HEADINGS = ("text", "abstract", "sentence", "note", "body")
ID_HEADINGS = ("id", "pmid")
# A title or a few empty rows may stand above the heading.
LINES_ABOVE = 20

# Quotes before a formula are escaped too, so that reading can tell ours from the user's.
_FORMULA = re.compile(r"(?!-?[0-9.]+\Z)'*(?:\s*[=+\-@]|[\t\r])")

csv.field_size_limit(2**31 - 1)  # the core limits a document's length, with a better message


class Csv(Format):
    suffixes: ClassVar[tuple[str, ...]] = (".csv",)
    delimiter = ","

    @classmethod
    def match(cls, source: Source) -> Match:
        found = _find_heading(source, TEXT_HEADINGS)
        if found and any(map(PREFIXED.fullmatch, found[2])):
            found = None  # just the word "text" with its tag
        if source.suffix in cls.suffixes:
            ours = found and ENTITIES in found[2]
            return Match.CERTAIN if ours else Match.LIKELY if found else Match.POSSIBLE
        unnamed = source.suffix in ("", ".txt") and found and found[:2] == (1, cls.delimiter)
        return Match.LIKELY if unnamed and found and len(found[2]) > 1 else Match.NO

    def keeps(self, key: str) -> bool:
        return key == "score" or self.options.rows == "documents"

    def read(self, source: Source) -> Iterator[Document]:
        if not source.head.strip():
            return
        wanted = [self.options.text_column] if self.options.text_column else TEXT_HEADINGS
        if not (found := _find_heading(source, wanted)):
            raise NerloomError(
                f"{source.name}:1: no column has the heading {wanted[0]!r}. "
                "Name the one to read with --option text_column=NAME."
            )
        start, delimiter, heading = found
        text_column = _column(heading, wanted)
        id_column = _column(
            heading, [self.options.id_column] if self.options.id_column else ID_HEADINGS
        )
        if self.options.id_column and id_column is None:
            raise NerloomError(f"{source.name}:{start}: no column is {self.options.id_column!r}.")
        named = [name for name in heading if name]
        if len(set(named)) < len(named):
            raise NerloomError(f"{source.name}:{start}: two columns have one heading. Rename one.")
        rows = self._rows(source, start, delimiter)
        for number, (line, cells) in enumerate(rows, 1):
            try:
                record = _record(heading, cells, text_column, id_column)
                yield to_document({"id": number} | record, JsonlOptions(), source, line)
            except (ValueError, RecursionError) as error:
                source.invalid(line, explain(error))

    def write(self, documents: Iterable[Document], target: Target) -> None:
        table = csv.writer(target.stream, delimiter=self.delimiter)
        rows = _document_rows if self.options.rows == "documents" else _mention_rows
        table.writerows(map(_inert, row) for row in rows(iter(documents), target))

    def _rows(self, source: Source, start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        lines = source.lines(keep_ends=True)
        for number, line in lines:
            if number == start:
                break
            if line.strip(f'{delimiter}" \r\n') and not line.startswith("sep="):
                source.warn(number, "this line is above the heading, and is not read.")
        quoting: Any = csv.QUOTE_MINIMAL if self.options.quotes else csv.QUOTE_NONE
        texts = (line for _, line in lines)
        table = csv.reader(texts, delimiter=delimiter, quoting=quoting, strict=True)
        while True:
            number = start + table.line_num + 1
            try:
                cells = next(table)
                if any(cell.strip() for cell in cells):
                    yield number, cells
            except StopIteration:
                return
            except csv.Error as error:
                hint = "If quotes are plain text here, give --option quotes=false."
                source.invalid(number, f"a quote is out of place ({error}). {hint}")


class Tsv(Csv):
    suffixes = (".tsv", ".tab")
    delimiter = "\t"


def _find_heading(source: Source, wanted: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """The number, the delimiter and the cells of the first line that names a wanted column."""
    delimiters = "\t,;" if source.suffix in Tsv.suffixes else ",;\t"
    for number, line in enumerate(re.split(r"\r\n?|\n", source.head)[:LINES_ABOVE], 1):
        for delimiter in delimiters if len(line) < 100_000 else ():
            heading = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])]
            if _column(heading, wanted) is not None:
                return (
                    number,
                    delimiter,
                    [ENTITIES if h.lower() == ENTITIES else h for h in heading],
                )
    return None


def _column(heading: Sequence[str], wanted: Sequence[str]) -> int | None:
    names = [name.lower() for name in heading]
    return next((names.index(name.lower()) for name in wanted if name.lower() in names), None)


def _record(
    heading: list[str], cells: list[str], text_column: int | None, id_column: int | None
) -> dict[str, Any]:
    if any(cells[len(heading) :]) or len(cells) < len("\t".join(heading).rstrip("\t").split("\t")):
        raise ValueError(f"this row has {len(cells)} cells, and the heading has {len(heading)}")
    names = [name or f"column {number}" for number, name in enumerate(heading, 1)]
    if ENTITIES in heading:  # nerloom wrote this table, and escaped its formulas
        cells, names = list(map(_unescaped, cells)), list(map(_unescaped, names))
    keys = {text_column: "text", id_column: "id"}
    record: dict[str, Any] = {}
    for index, (name, cell) in enumerate(zip(names, cells, strict=False)):
        if name == ENTITIES:
            record[name] = json.loads(cell or "[]")
        elif index in keys:
            record[keys[index]] = cell
        elif cell or heading[index]:
            record.setdefault("table", {})[name] = cell
    return record


def _document_rows(documents: Iterator[Document], target: Target) -> Iterator[list[Any]]:
    first = next(documents, None)
    own = ["id", "text", ENTITIES]
    others = list(first.extra.get("table", {})) if first else []
    yield [*own, *(f"{name} (given)" if name.lower() in own else name for name in others)]
    for document in chain([first] if first else [], documents):
        cells = document.extra.get("table", {})
        target.losses["cells outside the first row's columns"] += len(cells.keys() - others)
        target.losses.update(f"documents' {k!r} details" for k in document.extra if k != "table")
        entities = json.dumps(list(map(entity_record, document.entities)), ensure_ascii=False)
        yield [document.id, document.text, entities, *(cells.get(name, "") for name in others)]


def _mention_rows(documents: Iterator[Document], target: Target) -> Iterator[list[Any]]:
    yield ["id", "start", "end", "label", "mention", "score"]
    for document in documents:
        for e in document.entities:
            target.losses["gaps in discontinuous mentions"] += bool(e.fragments)
            yield [document.id, e.start, e.end, e.label, e.text, e.score]


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell
