"""Excel and OpenDocument workbooks, read by calamine. Cells are read as text, as a CSV's are."""

from collections.abc import Iterator
from typing import Any

from nerloom.api import Document, Format, NerloomError, Source
from nerloom_formats import JsonlOptions, passages
from nerloom_formats.records import to_documents
from nerloom_formats.tables import headings, library, plain_file
from nerloom_formats.tables.rows import to_records

Sheet = list[list[str]]


class Workbook(Format):
    suffixes = (".xlsx", ".xlsm", ".xls", ".ods")
    binary = True

    def read(self, source: Source) -> Iterator[Document]:
        sheets = _sheets(source)
        if self.options.sheet is not None:
            wanted = str(self.options.sheet)  # a name such as 2024 comes as a number
            if wanted not in sheets:
                names = ", ".join(map(repr, sheets))
                raise NerloomError(f"{source.name}: no sheet is {wanted!r}. It has {names}.")
            sheets = {wanted: sheets[wanted]}
        if not (sheets := {name: rows for name, rows in sheets.items() if any(map(any, rows))}):
            return
        name, index = self._heading(sheets, source)
        for other, rows in sheets.items():
            if other != name:
                what = f"rows of the sheet {other!r}, which --option sheet=NAME reads"
                source.omit(what, sum(map(any, rows)))
        rows = sheets[name]
        for number, row in enumerate(rows[:index], 1):
            if headings.filled(row):
                source.warn(number, "this row is above the heading, and is not read.")
        below = (
            (n, row) for n, row in enumerate(rows, 1) if n > index + 1 and headings.filled(row)
        )
        heading = [cell.strip() for cell in rows[index]]
        records = to_records(heading, index + 1, below, self.options, source)
        yield from to_documents(records, JsonlOptions(), source)

    def _heading(self, sheets: dict[str, Sheet], source: Source) -> tuple[str, int]:
        """The first sheet that has a column of text, and where its heading is."""
        for name, rows in sheets.items():
            for index in range(min(len(rows), headings.ROWS_ABOVE)):
                if headings.is_heading(rows, index, self.options.text_column):
                    return name, index
        name, rows = next(iter(sheets.items()))
        message = passages.no_text_column(
            headings.likeliest_heading(rows), self.options.text_column
        )
        raise NerloomError(f"{source.name}: the sheet {name!r} {message}.")


def _sheets(source: Source) -> dict[str, Sheet]:
    calamine = library("python_calamine")
    try:
        with calamine.CalamineWorkbook.from_path(plain_file(source)) as book:
            sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
            return {
                name: [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                for name, sheet in sheets.items()
            }
    except (calamine.CalamineError, OSError) as error:
        raise NerloomError(f"{source.name}: cannot be read as a workbook: {error}.") from None


def _text(value: Any) -> str:
    """A workbook keeps every number as a float, even a PMID."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
