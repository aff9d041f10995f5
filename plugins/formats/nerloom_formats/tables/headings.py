"""Which row of a table is its heading. A title or a few empty rows may stand above it."""

import re
from collections.abc import Sequence

from nerloom_formats.text_columns import Wanted, text_columns

ROWS_ABOVE = 20

_NAME = re.compile(r"(?=.{1,40}\Z)[^\W\d][\w#%()/.-]*(?: [\w#%()/.-]+){0,3}(?<!\.)")

Row = Sequence[str]


def is_name(cell: str) -> bool:
    """A few bare words, as a column has above it and a sentence is not."""
    return bool(_NAME.fullmatch(cell))


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def is_heading(rows: Sequence[Row], index: int, wanted: Wanted) -> bool:
    """Whether this row names a column of text, and is not just data that holds such a word."""
    cells = filled(rows[index])
    if not text_columns(cells, wanted):
        return False
    above = [filled(row) for row in rows[:index]]
    if wanted or not any(above):
        return True
    if not is_name(cells[0]) or not _mostly_names(cells):
        return False
    if len(cells) == 1 and not above[-1]:
        above = [row for row in above if len(row) > 1]
    return not any(len(row) >= len(cells) and _mostly_names(row) for row in above)


def likeliest_heading(rows: Sequence[Row]) -> list[str]:
    """For the message that lists a table's columns."""
    cells = [row for row in map(filled, rows) if row]
    return next((row for row in cells if len(row) > 1), cells[0] if cells else [])


def _mostly_names(cells: Row) -> bool:
    return 2 * sum(map(is_name, cells)) > len(cells)
