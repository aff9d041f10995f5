"""Excel and OpenDocument workbooks, read by calamine. Cells are read as text, as a CSV's are."""

import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from nerloom.api import Document, Format, NerloomError, Source
from nerloom_formats.records import to_documents
from nerloom_formats.tables import headings, library, plain_file
from nerloom_formats.tables.extents import Extent, ods_extents, xlsx_extents
from nerloom_formats.tables.rows import AS_RECORDS, to_records
from nerloom_formats.text_columns import no_text_column

_UNCALCULATED = "formulas with no stored value (to store them, save the file in a spreadsheet)"


class Sheet(NamedTuple):
    name: str
    is_visible: bool
    extent: Extent
    rows: dict[int, list[str]]
    """Those that are not empty, by number. None are loaded if the extent is mostly empty."""


class Workbook(Format):
    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")
    binary = True

    def read(self, source: Source) -> Iterator[Document]:
        sheets = _sheets(source)
        if self.options.sheet is not None:
            wanted = str(self.options.sheet)  # a name such as 2024 comes as a number
            names = ", ".join(repr(sheet.name) for sheet in sheets)
            sheets = [sheet._replace(is_visible=True) for sheet in sheets if sheet.name == wanted]
            if not sheets:
                raise NerloomError(f"{source.name}: no sheet is {wanted!r}. It has {names}.")
        sheets = [sheet for sheet in sheets if sheet.rows or sheet.extent.is_mostly_empty]
        if not sheets:
            return
        sheet, line = self._heading(sheets, source)
        for other in sheets:
            if other is not sheet:
                what = f"rows of the sheet {other.name!r}, which --option sheet=NAME reads"
                source.omit(what, len(other.rows) or other.extent.rows)
        source.omit(_UNCALCULATED, sheet.extent.uncalculated)
        for number in range(1, line):
            if number in sheet.rows:
                source.warn(number, "this row is above the heading, and is not read.")
        heading = [cell.strip() for cell in sheet.rows[line]]
        below = ((number, row) for number, row in sheet.rows.items() if number > line)
        records = to_records(heading, line, below, self.options, source)
        yield from to_documents(records, AS_RECORDS, source)

    def _heading(self, sheets: list[Sheet], source: Source) -> tuple[Sheet, int]:
        """The first visible sheet that has a column of text, and the number of its heading."""
        visible = [sheet for sheet in sheets if sheet.is_visible]
        for sheet in visible:
            _check_extent(sheet.extent, f"{source.name}: the sheet {sheet.name!r}")
            rows = [sheet.rows.get(index + 1, []) for index in range(headings.ROWS_ABOVE)]
            for index in range(len(rows)):
                if headings.is_heading(rows, index, self.options.text_column):
                    return sheet, index + 1
        if not visible:
            fix = f"To read a hidden one, give --option sheet={sheets[0].name!r}."
            raise NerloomError(f"{source.name}: its visible sheets are empty. {fix}")
        names = headings.likeliest_heading(list(visible[0].rows.values()))
        message = no_text_column(names, self.options.text_column)
        raise NerloomError(f"{source.name}: the sheet {visible[0].name!r} {message}.")


def _sheets(source: Source) -> list[Sheet]:
    calamine, path = library("python_calamine"), plain_file(source)
    damaged = (calamine.CalamineError, OSError, BadZipFile, zlib.error, ParseError, KeyError)
    try:
        for extent in ods_extents(path):  # calamine loads all of these when it opens the file
            _check_extent(extent, f"{source.name}: a sheet")
        extents = xlsx_extents(path)
        with calamine.CalamineWorkbook.from_path(path) as book:
            return [
                _sheet(
                    book,
                    about.name,
                    about.visible == calamine.SheetVisibleEnum.Visible,
                    extents.get(about.name),
                )
                for about in book.sheets_metadata
                if about.typ == calamine.SheetTypeEnum.WorkSheet
            ]
    except (*damaged, ValueError) as error:
        raise NerloomError(f"{source.name}: cannot be read as a workbook: {error}.") from None


def _sheet(book: Any, name: str, is_visible: bool, extent: Extent | None) -> Sheet:
    sheet = Sheet(name, is_visible, extent or Extent(), {})
    if not sheet.extent.is_mostly_empty and (cells := book.get_sheet_by_name(name)).height:
        empty = [""] * cells.width
        for number, row in enumerate(cells.iter_rows(), 1):
            if row != empty and headings.filled(texts := list(map(_text, row))):
                sheet.rows[number] = texts
    return sheet


def _check_extent(extent: Extent, place: str) -> None:
    if extent.is_mostly_empty:
        raise NerloomError(
            f"{place} reaches row {extent.rows:,} and column {extent.columns:,}, with only "
            f"{extent.filled:,} filled cells. Delete the cells that lie far from the table."
        )


def _text(value: Any) -> str:
    """A workbook keeps every number as a float, even a PMID."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
