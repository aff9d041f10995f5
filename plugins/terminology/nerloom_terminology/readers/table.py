"""Tables of ids and names, and HGNC's table of human genes."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TextIO

from nerloom_terminology.index.entry import Entry, Standing
from nerloom_terminology.readers.malformed import Malformed, check_id

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

DELIMITERS = "\t,;"
# Headings are compared by their letters alone, in lower case. The first that a table has counts.
IDS = ("id", "conceptid", "termid", "classid", "identifier", "curie", "cui", "code", "concept")
NAMES = ("name", "preferredname", "preferredlabel", "preferredterm", "conceptname", "term", "label")
SYNONYMS = re.compile(r"(synonym|alias|aliase)s?")
OBSOLETE = ("obsolete", "isobsolete", "deprecated")
YES, NO = ("true", "yes", "y", "1"), ("false", "no", "n", "0", "")

# HGNC names its columns in one way in custom downloads, and in another in the complete set.
HGNC_SYMBOL = ("approvedsymbol", "symbol")
HGNC_NAME = ("approvedname", "name")
HGNC_NCBI = ("ncbigeneid", "ncbigeneidsuppliedbyncbi", "entrezid")
HGNC_OTHER_SYMBOLS = ("aliassymbols", "aliassymbol", "previoussymbols", "prevsymbol")
HGNC_OTHER_NAMES = ("aliasnames", "aliasname", "previousname", "prevname")


def read_table(file: TextIO, label: str) -> Iterator[Entry]:
    """A row has an id, a name, and perhaps synonyms between `|`. Rows with one id add up."""
    rows = _rows(file)
    if not (first := next(rows, None)):
        return
    headings = [re.sub(r"[^a-z]", "", cell.lower()) for cell in first[1]]
    if "hgncid" in headings and _columns(headings, HGNC_SYMBOL):
        yield from _genes(headings, _of_width(len(headings), rows))
    elif _columns(headings, IDS) and _columns(headings, NAMES):
        yield from _concepts(headings, _of_width(len(headings), rows))
    elif len(headings) in (2, 3) and _is_id(first[1][0]) and not _is_id(first[1][1]):
        yield from _concepts(["id", "name", "synonyms"], _of_width(3, chain([first], rows)))
    else:
        message = "expected a heading with the columns `id` and `name`, and perhaps `synonyms`"
        raise Malformed(first[0], f"{message}; got {first[1]!r:.80}.")


def _concepts(headings: Sequence[str], rows: Iterator[Row]) -> Iterator[Entry]:
    id_column, name_column = _columns(headings, IDS)[0], _columns(headings, NAMES)[0]
    synonym_columns = [n for n, heading in enumerate(headings) if SYNONYMS.fullmatch(heading)]
    obsolete_columns = _columns(headings, OBSOLETE)
    for line, cells in rows:
        id, name = cells[id_column], cells[name_column]
        if not id or not name:
            raise Malformed(line, f"this row has no {'name' if id else 'id'}.")
        check_id(line, id)
        if not any(_is_yes(line, cells[column]) for column in obsolete_columns):
            yield Entry(id, name, _split(cells, synonym_columns, r"\s*[|\n]\s*"))


def _genes(headings: Sequence[str], rows: Iterator[Row]) -> Iterator[Entry]:
    """A gene has its NCBI Gene id where the table gives one, and its symbol as its name."""
    ids, symbols, names, ncbi_ids, statuses, other_symbols, other_names = (
        _columns(headings, wanted)
        for wanted in [
            ("hgncid",), HGNC_SYMBOL, HGNC_NAME, HGNC_NCBI, ("status",),
            HGNC_OTHER_SYMBOLS, HGNC_OTHER_NAMES,
        ]
    )  # fmt: skip
    for line, cells in rows:
        if any("withdrawn" in cells[column].lower() for column in statuses):
            continue
        id, symbol = cells[ids[0]], cells[symbols[0]]
        if not id or not symbol:
            raise Malformed(line, f"this gene has no {'symbol' if id else 'HGNC id'}.")
        if ncbi_id := next(filter(None, (cells[column] for column in ncbi_ids)), None):
            # pandas writes a column with empty cells as floats.
            if not re.fullmatch("[0-9]+", ncbi_id := ncbi_id.removesuffix(".0")):
                raise Malformed(line, f"an NCBI Gene id is a whole number; got {ncbi_id!r:.60}.")
            id = f"NCBIGene:{ncbi_id}"
        yield Entry(id, symbol, [cells[column] for column in names])
        others = _split(cells, other_symbols, r"\s*[|,]\s*") + _split(cells, other_names, r'\||", ')
        if others:
            yield Entry(id, others[0], others[1:], standing=Standing.RELATED)


def _rows(file: TextIO) -> Iterator[Row]:
    """The rows that hold anything, below any comments. The first of them shows the delimiter."""
    skipped = 0
    for first in file:
        if first.strip().strip(DELIMITERS) and not first.startswith(("#", "sep=")):
            break
        skipped += 1
    else:
        return
    delimiter = "\t" if "\t" in first else max(",;", key=first.count)
    # Tabs need no quotes, so a name between tabs may well begin with one.
    reader = csv.reader(
        chain([first], file), delimiter=delimiter, skipinitialspace=True, strict=delimiter != "\t"
    )
    line = skipped + 1
    try:
        for cells in reader:
            if any("\t" in cell and "\n" in cell for cell in cells):
                raise Malformed(line, "a quote opens here and does not close.")
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise Malformed(line, f"not a row of a table: {error}.") from None


def _of_width(width: int, rows: Iterator[Row]) -> Iterator[Row]:
    for line, cells in rows:
        if any(cells[width:]):
            message = f"{len(cells)} columns, not {width}. Quote a name that holds the delimiter."
            raise Malformed(line, message)
        yield line, cells + [""] * (width - len(cells))


def _columns(headings: Sequence[str], wanted: Sequence[str]) -> list[int]:
    return [headings.index(heading) for heading in wanted if heading in headings]


def _split(cells: Sequence[str], columns: Sequence[int], separator: str) -> list[str]:
    return [part for column in columns for part in re.split(separator, cells[column]) if part]


def _is_id(cell: str) -> bool:
    """As `D003920` and `DRUG:aspirin` are, and a heading is not."""
    return bool(re.fullmatch(r"\S*[\d:]\S*", cell))


def _is_yes(line: int, cell: str) -> bool:
    if cell.lower() not in YES + NO:
        raise Malformed(line, f"expected true or false for obsolete; got {cell!r:.60}.")
    return cell.lower() in YES
