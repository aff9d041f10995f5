"""CSV and TSV tables, as spreadsheets save them and so that none runs a cell as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, ClassVar, NamedTuple

from nerloom.api import Document, Format, Match, NerloomError, Source, Target
from nerloom_formats import TableOptions
from nerloom_formats.records import Record, to_documents
from nerloom_formats.tables import formulas, frames, headings
from nerloom_formats.tables.rows import AS_RECORDS, ENTITIES, to_records
from nerloom_formats.tables.writing import as_text, to_table
from nerloom_formats.tagged import PREFIXED
from nerloom_formats.text_columns import Wanted, column, no_text_column

_NO_QUOTES = "If quotes are plain text here, give --option quotes=false."

csv.field_size_limit(2**31 - 1)  # the core limits a document's length, with a better message


class Heading(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]

    @property
    def names(self) -> list[str]:
        return [cell.strip() for cell in self.cells]


class Csv(Format):
    suffixes: ClassVar[tuple[str, ...]] = (".csv",)
    delimiters = ",;"
    """The first is written."""

    @classmethod
    def match(cls, source: Source) -> Match:
        if source.suffix not in ("", ".txt", *cls.suffixes):
            return Match.NO
        heading = find_heading(source, None)
        if heading and any(map(PREFIXED.fullmatch, heading.cells)):
            heading = None  # just the word "text" with its tag
        if source.suffix in cls.suffixes:
            return Match.LIKELY if heading else Match.POSSIBLE
        if heading and heading.line == 1 and heading.delimiter in cls.delimiters:
            return _match_against_prose(source, heading)
        return Match.NO

    def keeps(self, key: str) -> bool:
        return True  # `to_table` counts what it loses, since that depends on the values

    def read(self, source: Source) -> Iterator[Document]:
        return to_documents(table_records(source, self.options), AS_RECORDS, source)

    def read_frame(self, frame: Any) -> Iterator[Document]:
        """For `Model.tag`: a pandas DataFrame or Series is a table too."""
        return frames.to_documents(frame)

    def write(self, documents: Iterable[Document], target: Target) -> None:
        writer = csv.writer(target.stream, delimiter=self.delimiters[0])
        with to_table(documents, self.options.rows, target, escapes_formulas=True) as table:
            writer.writerow(map(_cell, table.columns))
            for batch in table.batches:
                writer.writerows([_cell(row.get(name)) for name in table.columns] for row in batch)


class Tsv(Csv):
    suffixes = (".tsv", ".tab")
    delimiters = "\t"


def table_records(source: Source, options: TableOptions) -> Iterator[tuple[int, Record]]:
    """The record of each row, after its line."""
    if not source.head.strip():
        return
    if not (heading := find_heading(source, options.text_column)):
        guesses = map(headings.likeliest_heading, _first_rows(source).values())
        names = max(guesses, key=lambda cells: sum(map(headings.is_name, cells)))
        message = no_text_column(names, options.text_column)
        raise NerloomError(f"{source.name}:1: the table {message}.")
    rows = rows_below(source, heading, options)
    yield from to_records(heading.names, heading.line, rows, options, source)


def heading_names(source: Source) -> list[str]:
    """Those of the heading, or of the first line if no column is known to be text."""
    heading = find_heading(source, None)
    return (
        headings.filled(heading.cells) if heading else next(iter(_first_rows(source).values()))[0]
    )


def _first_rows(source: Source) -> dict[str, list[list[str]]]:
    """The cells of the first lines by each delimiter, the likeliest first."""
    lines = re.split(r"\r\n?|\n", source.head, maxsplit=headings.ROWS_ABOVE)[: headings.ROWS_ABOVE]
    lines = ["" if line.startswith("sep=") else line[:100_000] for line in lines]
    return {
        delimiter: [next(csv.reader([line], delimiter=delimiter), []) for line in lines]
        for delimiter in ("\t,;" if source.suffix in Tsv.suffixes else ",;\t")
    }


def find_heading(source: Source, wanted: Wanted) -> Heading | None:
    found = (
        Heading(index + 1, delimiter, rows[index])
        for delimiter, rows in _first_rows(source).items()
        for index in range(len(rows))
        if headings.is_heading(rows, index, wanted)
    )
    return min(found, key=lambda heading: heading.line, default=None)


def _match_against_prose(source: Source, heading: Heading) -> Match:
    """A file with no ending of a table must have bare names over rows of the same width."""
    names = headings.filled(heading.cells)
    if len(names) < 2 or not all(map(headings.is_name, names)):
        return Match.NO
    has_id = column(names, "id", "pmid", ENTITIES)
    table = csv.reader(io.StringIO(source.head, newline=""), delimiter=heading.delimiter)
    widths = [len(row) for row in islice(table, 1, 50) if row]
    even = widths.count(len(heading.cells))
    if any(cell.startswith(" ") for cell in heading.cells):  # as prose has after each comma
        return Match.LIKELY if has_id and 2 * even > len(widths) else Match.NO
    # The head may end inside a row.
    if (has_id and even >= len(widths) / 2) or even >= max(len(widths) - (even > 1), 1):
        return Match.LIKELY
    return Match.POSSIBLE if widths else Match.NO


def rows_below(
    source: Source, heading: Heading, options: TableOptions
) -> Iterator[tuple[int, list[str]]]:
    lines, delimiter = source.lines(keep_ends=True), heading.delimiter
    for number, line in islice(lines, heading.line):
        is_empty = not line.strip(f'{delimiter}" \r\n') or line.startswith("sep=")
        if number < heading.line and not is_empty:
            source.warn(number, "this line is above the heading, and is not read.")
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for _, line in lines:
            taken.append(line)
            yield line

    quoting: Any = csv.QUOTE_MINIMAL if options.quotes else csv.QUOTE_NONE
    # Typed by hand, with a space after each comma. Offsets would count that space.
    spaced = heading.cells[-1].startswith(" ") and not column(heading.names, ENTITIES)
    table = csv.reader(
        remembered(), delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=spaced
    )
    # Many programs write TSV without any quoting. Ours has it, and so has one that is said to.
    unsure = delimiter == "\t" and "quotes" not in options.model_fields_set
    unsure &= not column(heading.cells, ENTITIES)
    while True:
        number = heading.line + table.line_num + 1
        taken.clear()
        try:
            cells = next(table)
        except StopIteration:
            return
        except csv.Error as error:
            source.invalid(number, f"a quote is out of place ({error}). {_NO_QUOTES}")
            source.omit("lines from a quote that is out of place", len(taken))
            continue
        if unsure and _are_whole_rows(taken, len(heading.cells)):
            raise NerloomError(
                f"{source.name}:{number}: quotes join {len(taken)} lines that each look like a "
                f"row. {_NO_QUOTES} If they are one row, give --option quotes=true."
            )
        if any(cell.strip() for cell in cells):
            yield number, cells


def _are_whole_rows(lines: list[str], width: int) -> bool:
    if len(lines) == 1 or width == 1:
        return False
    return all(line.count("\t") == width - 1 for line in (lines[0], lines[-1]))


def _cell(value: Any) -> Any:
    cell = as_text(value) if isinstance(value, list | dict) else value
    return formulas.escaped(cell) if isinstance(cell, str) else cell
