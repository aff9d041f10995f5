"""What calamine does not tell about a workbook's sheets, found in their XML before it reads one.

calamine fills the whole rectangle of a sheet's cells, so one far cell can take all memory.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

MAX_BYTES = 1_000_000_000
MAX_EMPTY_CELLS = 5_000_000
MAX_EMPTY_PER_CELL = 100

_CELL = re.compile(
    rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]*(?<!/)>(?!\s*</)',
)
# Excel marks a formula whose stored value is the empty text with t="str".
_UNCALCULATED = re.compile(
    rb'<c\s(?![^<>]*t="str")[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)\b(?!-)([^<>]*)>")
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="([0-9]{1,9})"')


@dataclass
class Extent:
    """How far a sheet's filled cells reach."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    uncalculated: int = 0
    """How many formulas have no stored value."""

    @property
    def is_mostly_empty(self) -> bool:
        return self.rows * self.columns > MAX_EMPTY_CELLS + MAX_EMPTY_PER_CELL * self.filled


def xlsx_extents(path: Path) -> dict[str, Extent]:
    """By the sheet's name. Empty for a workbook of another kind."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as book:
        if "xl/workbook.xml" not in book.namelist():
            return {}
        relations = ElementTree.fromstring(_member(book, "xl/_rels/workbook.xml.rels"))
        files = {each.get("Id"): each.get("Target", "") for each in relations}
        sheets = ElementTree.fromstring(_member(book, "xl/workbook.xml")).iterfind(".//{*}sheet")
        return {
            sheet.get("name", ""): _xlsx_extent(_member(book, _in_archive(files[value])))
            for sheet in sheets
            for key, value in sheet.items()
            if key.endswith("}id") and value in files
        }


def ods_extents(path: Path) -> Iterator[Extent]:
    """Nothing for a workbook of another kind. A repeated cell counts as one filled cell."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as book:
        content = _member(book, "content.xml") if "content.xml" in book.namelist() else b""
    extent, row, column = Extent(), 0, 0
    for tag in _ODS_TAG.finditer(content):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(tag[2])) else 1
        if tag[1] == b"table":
            yield extent
            extent, row = Extent(), 0
        elif tag[1] == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type=" in tag[2] or b"formula=" in tag[2]:
                extent.rows, extent.columns = row, max(extent.columns, column)
                extent.filled += 1
    yield extent


def _xlsx_extent(sheet: bytes) -> Extent:
    extent, letters = Extent(uncalculated=len(_UNCALCULATED.findall(sheet))), set()
    for cell in _CELL.finditer(sheet):
        letters.add(cell[1])
        extent.rows = max(extent.rows, int(cell[2]))
        extent.filled += 1
    numbers = (reduce(lambda n, letter: 26 * n + letter - 64, name, 0) for name in letters)
    extent.columns = max(numbers, default=0)
    return extent


def _in_archive(target: str) -> str:
    return str(PurePosixPath("/xl", target))[1:]


def _member(book: zipfile.ZipFile, name: str) -> bytes:
    if book.getinfo(name).file_size > MAX_BYTES:
        raise ValueError(f"{name} unpacks to over {MAX_BYTES:,} bytes. Save the sheet as CSV")
    return book.read(name)
