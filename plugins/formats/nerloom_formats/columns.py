"""How a CoNLL file is laid out, worked out from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from nerloom.api import NerloomError, Scheme, Source
from nerloom_formats import ConllOptions
from nerloom_formats.tagged import PREFIXED, guess_scheme

MARKER = "-DOCSTART-"
# A spreadsheet quotes the cells that hold a quote or a separator.
QUOTED = re.compile(r'"(?=.*(?:""|[,;]).*"$)((?:[^"]|"")+)"')

_TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "entity"}
_WORD_HEADINGS = {"word", "words", "token", "tokens", "form"}
_CHUNK = re.compile(r"[BI]-(NP|VP|PP)")


@dataclass(frozen=True)
class Layout:
    separator: str | None
    """A comma or semicolon; None for tabs, or spaces on a line with no tab."""
    width: int
    word: int
    tag: int | None
    scheme: Scheme

    def is_row(self, cells: Sequence[str]) -> bool:
        if len(cells) != self.width or not cells[self.word]:
            return False
        return self.tag is None or self.scheme == "io" or bool(PREFIXED.fullmatch(cells[self.tag]))


def split(line: str, separator: str | None) -> list[str]:
    """A line's cells, without the empty ones at its end. Only ASCII spaces separate."""
    if separator:
        cells = next(csv.reader([line], delimiter=separator), [])
    else:
        cells = line.split("\t") if "\t" in line.strip(" \t") else re.split(" +", line.strip(" \t"))
        all_quoted = len(cells) > 1 and all(re.fullmatch('".*"', cell) for cell in cells)
        cells = [
            cell[1:-1].replace('""', '"') if all_quoted or QUOTED.fullmatch(cell) else cell
            for cell in cells
        ]
    cells = [cell.strip(" ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_heading(cells: Sequence[str]) -> bool:
    names = {cell.lower() for cell in cells}
    return bool(names & _TAG_HEADINGS and names & _WORD_HEADINGS)


def sample(source: Source) -> tuple[str | None, list[list[str]]]:
    """The separator of the file's first lines, and the columns of those of the usual width."""
    lines = [
        line for line in re.split(r"[\r\n]+", source.head) if line.strip() and len(line) < 10_000
    ]
    lines = [line for line in lines if not line.startswith(("#", MARKER))] or [
        line for line in lines if re.fullmatch(r"#\S*[ \t]+\S+", line)
    ]
    separator = next(
        (
            mark
            for mark in ",;"
            if 2 * sum(mark in line[1:] and "\t" not in line for line in lines) > len(lines)
        ),
        None,
    )
    rows = [cells for line in lines if (cells := split(line, separator)) and not is_heading(cells)]
    width = max(Counter(map(len, rows)).items(), key=lambda item: item[::-1], default=(2, 0))[0]
    usual = [row for row in rows if len(row) == width]
    if 2 * len(usual) < len(rows):
        return separator, []
    return separator, [[row[index] for row in usual] for index in range(width)]


def tag_columns(columns: Sequence[Sequence[str]]) -> list[int]:
    """The columns that could be entity tags: prefixed ones, or else labels among O tags."""
    for test in (_mostly_prefixed, lambda cells: 4 * cells.count("O") >= len(cells)):
        found = [index for index, cells in enumerate(columns) if len(columns) > 1 and test(cells)]
        # Words may look like tags, and CoNLL-2003 has a column of phrase chunks.
        found = [index for index in found if index] or found
        if found:
            return [i for i in found if not any(map(_CHUNK.fullmatch, columns[i]))] or found
    return []


def find_layout(source: Source, options: ConllOptions) -> Layout:
    separator, columns = sample(source)
    width = len(columns)
    if not columns or max(options.tag_column or 0, options.word_column or 0) > width:
        found = f"it has {width} columns" if columns else "its lines differ in their columns"
        raise NerloomError(f"{source.name}: {found}. Check --from and any --option tag_column=N.")
    tags = [options.tag_column - 1] if options.tag_column else tag_columns(columns)
    if len(tags) != 1 and width > 1:
        which = (
            f"columns {' and '.join(str(i + 1) for i in tags)} all look"
            if tags
            else "no column looks"
        )
        raise NerloomError(f"{source.name}: {which} like tags. Choose with --option tag_column=N.")
    others = [index for index in range(width) if index not in tags]
    words = [index for index in others if not all(map(_is_index, columns[index]))] or others
    word = options.word_column - 1 if options.word_column else next(iter(words), 0)
    if not tags:
        return Layout(separator, width, word, None, "bio")
    return Layout(separator, width, word, tags[0], options.scheme or guess_scheme(columns[tags[0]]))


def _mostly_prefixed(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(PREFIXED.fullmatch(cell)) for cell in cells) >= len(cells)


def _is_index(cell: str) -> bool:
    return bool(re.fullmatch(r"\d+(-\d+)?", cell))
