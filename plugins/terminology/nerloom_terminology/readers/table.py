"""Tables of ids and names, and HGNC's table of human genes."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TextIO

from nerloom_terminology.index.entry import HUMAN, Entry, NameType
from nerloom_terminology.readers.malformed import Malformed, check_id

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

DELIMITERS = "\t,;"
# Headings are compared by their letters alone, in lower case. The first that a table has counts.
IDS = ("id", "conceptid", "termid", "classid", "identifier", "curie", "cui", "code", "concept")
NAMES = (
    "name", "preferredname", "preferredlabel", "preferredterm", "conceptname", "term", "label",
    "title", "description", "longdescription", "shortdescription",
)  # fmt: skip
SYNONYMS = re.compile(
    r".*(synonym|alias|aliase|abbreviation)s?|(other|alt|alternat.*|brand|trade)(name|term|label)s?"
)
# Where no heading is among IDS, as in `ICD10`, `MeSH ID` or `drug_code`.
_ID_HEADING = re.compile(
    r"(?i:.*(?:[\W_]id|code))|.*[a-z]I[Dd]|[A-Z]{3,}[- ]?\d{1,2}(?:[- ]?[A-Z]+)?"
)
MOST_TITLE_ROWS = 10
# HGNC's custom download writes a cell as `"one", "two"`, which is no quoting that `csv` knows.
_QUOTED_LIST = re.compile(r'(?<![^\t])"[^"\t]*"(?:, "[^"\t]*")+(?![^\t\r\n])')
OBSOLETE = ("obsolete", "isobsolete", "deprecated")
YES, NO = ("true", "yes", "y", "1"), ("false", "no", "n", "0", "")

# HGNC names its columns in one way in custom downloads, and in another in the complete set.
HGNC_SYMBOL = ("approvedsymbol", "symbol")
HGNC_NAME = ("approvedname", "name")
HGNC_NCBI = ("ncbigeneid", "ncbigeneidsuppliedbyncbi", "entrezid")
HGNC_OTHER_SYMBOLS = ("aliassymbols", "aliassymbol", "previoussymbols", "prevsymbol")
HGNC_OTHER_NAMES = ("aliasnames", "aliasname", "previousname", "prevname")


def read_table(file: TextIO, label: str) -> Iterator[Entry]:
    """A row has an id, a name, and perhaps synonyms between `|` or `;`. Rows with one id add up."""
    rows = rows_of(file)
    if not (first := next(rows, None)):
        return
    headings = headings_of(first[1])
    if is_hgnc(headings):
        yield from _genes(headings, of_width(len(headings), rows))
    elif _is_heading(headings):
        yield from _concepts(headings, of_width(len(headings), rows))
    elif _is_headless(body := [first, *rows]):
        yield from _concepts(["id", "name", "synonyms"], of_width(3, iter(body)))
    else:
        message = "expected a heading with the columns `id` and `name`, and perhaps `synonyms`"
        raise Malformed(first[0], f"{message}; got {first[1]!r:.80}.")


def headings_of(cells: Sequence[str]) -> list[str]:
    headings = [re.sub(r"[^a-z]", "", cell.lower()) for cell in cells]
    if not columns_of(headings, IDS) and not is_hgnc(headings):
        id_columns = [n for n, cell in enumerate(cells) if _ID_HEADING.fullmatch(cell.strip())]
        if len(id_columns) == 1:
            headings[id_columns[0]] = "id"
    return headings


def is_hgnc(headings: Sequence[str]) -> bool:
    return "hgncid" in headings and bool(columns_of(headings, HGNC_SYMBOL))


def _is_heading(headings: Sequence[str]) -> bool:
    return is_hgnc(headings) or bool(columns_of(headings, IDS) and columns_of(headings, NAMES))


def _is_headless(rows: Sequence[Row]) -> bool:
    """Whether the rows are plainly ids, names and synonyms, from the first row on."""
    first = rows[0][1]
    if len(first) not in (2, 3) or not _is_id(first[0]) or _is_id(first[1]):
        return False
    # A heading such as ICD10 holds a digit too, but is not shaped like the ids below it.
    shapes = [_id_shape(cells[0]) for _, cells in rows]
    if len(rows) > 1 and shapes[0] not in shapes[1:]:
        return False
    # A third column that many ids share holds categories, not synonyms.
    thirds = {(cells[0], cells[2]) for _, cells in rows if len(cells) > 2 and cells[2]}
    return len({third for _, third in thirds}) >= 0.8 * len(thirds)


def _id_shape(id: str) -> int:
    """How many characters come before its first digit, or -1 if it has a namespace."""
    return -1 if ":" in id else len(re.split(r"\d", id)[0])


def _concepts(headings: Sequence[str], rows: Iterator[Row]) -> Iterator[Entry]:
    id_column, name_column = columns_of(headings, IDS)[0], columns_of(headings, NAMES)[0]
    synonym_columns = [n for n, heading in enumerate(headings) if SYNONYMS.fullmatch(heading)]
    obsolete_columns = columns_of(headings, OBSOLETE)
    for line, cells in rows:
        id, name = cells[id_column], cells[name_column]
        if not id or not name:
            raise Malformed(line, f"this row has no {'name' if id else 'id'}.")
        check_id(line, id)
        if not any(is_yes(line, cells[column]) for column in obsolete_columns):
            yield Entry(id, name, [name for n in synonym_columns for name in names_in(cells[n])])


def _genes(headings: Sequence[str], rows: Iterator[Row]) -> Iterator[Entry]:
    """A gene has its NCBI Gene id where the table gives one, and its symbol as its name."""
    ids, symbols, names, ncbi_ids, statuses, other_symbols, other_names = (
        columns_of(headings, wanted)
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
        yield Entry(id, symbol, [cells[column] for column in names], taxon=HUMAN)
        others = [name for n in other_symbols for name in names_in(cells[n].replace(",", "|"))]
        others += [name for n in other_names for name in names_in(cells[n])]
        if others:
            yield Entry(id, "", others, type=NameType.RELATED, taxon=HUMAN)


def rows_of(file: TextIO) -> Iterator[Row]:
    """The rows that hold anything, below any comments and title. The first shows the delimiter."""
    top: list[str] = []
    candidates: list[int] = []
    while len(candidates) <= MOST_TITLE_ROWS and (text := file.readline()):
        if text.strip().strip(DELIMITERS) and not text.startswith(("#", "sep=")):
            candidates.append(len(top))
        top.append(text)
    if not candidates:
        return
    headed = (n for n in candidates if _is_heading(headings_of(top[n].split(delimiter_of(top[n])))))
    skipped = next(headed, candidates[0])
    delimiter = delimiter_of(top[skipped])
    lines: Iterator[str] = chain(top[skipped:], file)
    if delimiter == "\t":
        lines = (_QUOTED_LIST.sub(lambda cell: cell[0].replace('", "', "|"), row) for row in lines)
    # Tabs need no quotes, so a name between tabs may well begin with one.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=delimiter != "\t")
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


def delimiter_of(line: str) -> str:
    return "\t" if "\t" in line else max(",;", key=line.count)


def of_width(width: int, rows: Iterator[Row]) -> Iterator[Row]:
    for line, cells in rows:
        if any(cells[width:]):
            message = f"{len(cells)} columns, not {width}. Quote a name that holds the delimiter."
            raise Malformed(line, message)
        yield line, cells + [""] * (width - len(cells))


def columns_of(headings: Sequence[str], wanted: Sequence[str]) -> list[int]:
    return [headings.index(heading) for heading in wanted if heading in headings]


def names_in(cell: str) -> list[str]:
    """The names between `|` or line breaks, in a list of quoted names, or else between `;`."""
    if quoted := re.fullmatch(r"""\[?["'](.*)["']\]?""", cell):
        cell = re.sub(r"""["'], ?["']""", "|", quoted[1])
    # The semicolon of t(9;22) is part of a name.
    separator = r"[|\n]" if "|" in cell else r"\n|;(?![^()]*\))"
    return [name for name in map(str.strip, re.split(separator, cell)) if name]


def _is_id(cell: str) -> bool:
    """As `D003920` and `DRUG:aspirin` are, and a heading is not."""
    return bool(re.fullmatch(r"\S*[\d:]\S*", cell))


def is_yes(line: int, cell: str) -> bool:
    if cell.lower() not in YES + NO:
        raise Malformed(line, f"expected true or false for obsolete; got {cell!r:.60}.")
    return cell.lower() in YES
