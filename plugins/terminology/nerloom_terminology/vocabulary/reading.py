"""A vocabulary's file to names: a table, a workbook, a plain list, or any terminology."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from nerloom.api import NerloomError, Source, how_to_install
from nerloom_terminology import readers
from nerloom_terminology.index.entry import NameType
from nerloom_terminology.readers import table
from nerloom_terminology.readers.malformed import Malformed, check_id
from nerloom_terminology.readers.table import Row

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TERMINOLOGIES = (".obo", ".xml", ".gene_info", ".xz")
HEADING = "expected a heading with `name` and `label`, and perhaps `id`, `synonyms` and `action`"

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_COLUMNS = re.compile(r'\t|^"(?:[^"]|"")*"[,;]|[,;]"[^"]*"$|^"[^"]*$')
_SECOND_CELL = re.compile(r"[,;]\s*[^\W\d]")

Kind = Literal["name", "synonym", "related", "drop"]


class Name(NamedTuple):
    text: str
    kind: Kind
    """A related name, which an ontology does not call exact, links mentions but finds none."""
    label: str
    ids: Sequence[str] = ()
    concept: str = ""
    """The name of its row or term."""


class NameFile(NamedTuple):
    path: Path
    label: str | None
    """For names that have none. None makes a file of names to drop."""


def read(file: NameFile, notes: list[str]) -> Iterator[Name]:
    """The names in one file. `notes` gets what the user should be told."""
    path, found = file.path, False
    try:
        for name in _names(path, notes):
            found = True
            if file.label is None or name.kind == "drop":
                yield name._replace(kind="drop")
            else:
                yield name._replace(label=name.label or file.label)
    except Malformed as fault:
        raise NerloomError(f"{path}:{fault.line}: {fault.message}") from None
    if not found:
        notes.append(f"{path.name} has no names.")


def _names(path: Path, notes: list[str]) -> Iterator[Name]:
    if path.suffix.lower() in WORKBOOKS:
        return _of_workbook(path, notes)
    if set(TERMINOLOGIES) & set(map(str.lower, path.suffixes[-2:])):
        return _of_terminology(path)
    lines = _lines(path)
    filled = (n for n, line in enumerate(lines) if line.strip().strip(table.DELIMITERS))
    for n in islice(filled, table.MOST_TITLE_ROWS):
        cells = lines[n].split(table.delimiter_of(lines[n]))
        if not lines[n].startswith("#") and _is_heading(cells):
            rows = table.rows_of(io.StringIO("\n" * n + "".join(lines[n:]), newline=""))
            return _of_table(rows, notes)
    return _of_list(path, lines)


def _lines(path: Path) -> list[str]:
    """UTF-8, or the UTF-16 that a spreadsheet calls "Unicode Text"."""
    with path.open("rb") as file:
        is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    try:
        with Source(path, "utf-16" if is_utf16 else None) as source:
            return [line for _, line in source.lines(keep_ends=True)]
    except NerloomError as error:  # That flag is for the texts.
        message = re.sub(r"[^.]*--encoding.*", " Save it as UTF-8.", str(error))
        raise NerloomError(message) from None


def _of_terminology(path: Path) -> Iterator[Name]:
    preferred: dict[str | None, str] = {}
    for entry in readers.read(path, "the vocabulary"):
        is_first = entry.id not in preferred
        concept = preferred.setdefault(entry.id, entry.name)
        other: Kind = "synonym" if entry.type <= NameType.SYNONYM else "related"
        for place, text in enumerate([entry.name, *entry.synonyms]):
            kind: Kind = "name" if is_first and not place else other
            if text:
                yield Name(text, kind, "", [entry.id] if entry.id else [], concept)


def _of_list(path: Path, lines: Sequence[str]) -> Iterator[Name]:
    """One name to a line. A spreadsheet quotes some names, and may add empty columns."""
    cells = {number: line.strip().rstrip(",;") for number, line in enumerate(lines, 1)}
    cells = {number: cell for number, cell in cells.items() if cell.strip()}
    bare = {number: cell for number, cell in cells.items() if not _QUOTED.fullmatch(cell)}
    wide = [number for number, cell in bare.items() if _COLUMNS.search(cell)]
    split = [number for number, cell in bare.items() if _SECOND_CELL.search(cell)]
    if not wide and not (".csv" in path.name.lower() and 2 * len(split) > len(cells)):
        texts = (c if n in bare else c[1:-1].replace('""', '"') for n, c in cells.items())
        return (Name(text, "name", "") for text in texts)
    try:  # HGNC's table, or ids and names with no heading
        return iter(list(_of_terminology(path)))
    except NerloomError:
        line = min(wide + split)
        raise Malformed(
            line, f"{HEADING}, or one name to a line; got {cells[line]!r:.60}."
        ) from None


def _of_workbook(path: Path, notes: list[str]) -> Iterator[Name]:
    """Every visible sheet that has a heading."""
    try:
        import python_calamine as calamine
    except ImportError as error:
        raise NerloomError(f"{error}. {how_to_install('tables')}") from None
    try:
        with calamine.CalamineWorkbook.from_path(path) as book:
            sheets = {
                about.name: book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
                for about in book.sheets_metadata
                if about.visible == calamine.SheetVisibleEnum.Visible
            }
    except (calamine.CalamineError, OSError) as error:
        raise NerloomError(f"{path}: cannot be read as a workbook: {error}.") from None
    unread = []
    for title, values in sheets.items():
        rows = [(n, list(map(_text, row))) for n, row in enumerate(values, 1)]
        rows = [row for row in rows if any(row[1])]
        top = enumerate(rows[: table.MOST_TITLE_ROWS])
        if (first := next((n for n, (_, cells) in top if _is_heading(cells)), None)) is not None:
            yield from _of_table(iter(rows[first:]), notes)
        elif rows:
            unread.append(title)
    if len(unread) == sum(any(map(any, values)) for values in sheets.values()):
        raise Malformed(1, f"{HEADING}, on a visible sheet.")
    notes += [f"the sheet {title!r} has no column `name`, and is not read." for title in unread]


class _Date(str):
    """What a spreadsheet makes of the gene MARCH1."""


def _text(value: Any) -> str:
    if isinstance(value, date):
        return _Date(value)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


class _Columns(NamedTuple):
    """The places of a table's columns. A table of ids and labels has its names under `label`."""

    name: list[int]
    label: list[int]
    id: list[int]
    action: list[int]
    obsolete: list[int]
    synonyms: list[int]

    @classmethod
    def of(cls, heading: Sequence[str]) -> "_Columns":
        names = table.headings_of(heading)
        label_last = sorted(table.NAMES, key=lambda each: each == "label")
        wanted = [label_last, ["label"], table.IDS, ["action"], table.OBSOLETE]
        name, label, id, action, obsolete = (table.columns_of(names, each)[:1] for each in wanted)
        synonyms = [n for n, each in enumerate(names) if table.SYNONYMS.fullmatch(each)]
        if name == label:
            name, label = label if id else [], []
        return cls(name, label, id, action, obsolete, synonyms)


def _is_heading(cells: Sequence[str]) -> bool:
    columns, names = _Columns.of(cells), list(filter(None, table.headings_of(cells)))
    is_plain = "name" in names or any(columns[1:])  # A list may well begin with "term" or "title".
    return bool(columns.name) and is_plain and not table.is_hgnc(names)


def _of_table(rows: Iterator[Row], notes: list[str]) -> Iterator[Name]:
    top, heading = next(rows)
    columns = _Columns.of(heading)
    if unread := [c for n, c in enumerate(heading) if c and n not in chain(*columns)]:
        notes.append(f"these columns are not read: {', '.join(map(repr, unread))}.")
    if (unread or columns.action) and heading[columns.name[0]].lower() == "label":
        raise Malformed(top, f"{HEADING}; got {heading!r:.80}.")  # These may be labels, not names.
    for line, cells in table.of_width(len(heading), rows):
        name, label, id, action, obsolete = (cells[c[0]] if c else "" for c in columns[:-1])
        if not table.is_yes(line, obsolete):
            synonyms = (text for n in columns.synonyms for text in table.names_in(cells[n]))
            yield from _of_row(line, name, label, id, action or "add", synonyms)
            if columns.label and not label and action.lower() != "drop":
                raise Malformed(line, f"{name!r:.60} has no label.")


def _of_row(
    line: int, name: str, label: str, id: str, action: str, synonyms: Iterable[str]
) -> Iterator[Name]:
    if action.lower() not in ("add", "drop"):
        raise Malformed(line, f"an action is `add` or `drop`; got {action!r:.60}.")
    if not name:
        raise Malformed(line, "this row has no name.")
    if isinstance(name, _Date):
        raise Malformed(line, f"this name has become the date {name}. Format its column as text.")
    ids = list(filter(None, map(str.strip, id.split("|"))))
    for each in ids:
        check_id(line, each)
    drops = action.lower() == "drop"
    yield Name(name, "drop" if drops else "name", label, ids, name)
    for synonym in synonyms:
        yield Name(synonym, "drop" if drops else "synonym", label, ids, name)
