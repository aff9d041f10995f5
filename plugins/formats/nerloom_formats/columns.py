"""How a CoNLL file is laid out, worked out from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nerloom.api import NerloomError, Scheme, Source, usual_tag
from nerloom_formats import ConllOptions
from nerloom_formats.tagged import PREFIXED, guess_scheme

MARKER = "-DOCSTART-"
# A spreadsheet quotes the cells that hold a quote or a separator.
QUOTED = re.compile(r'"(?=.*(?:""|[,;]).*"$)((?:[^"]|"")+)"')

_WORDS = ("word", "words", "token", "tokens", "form", "text")
_TAGS = (
    "ner", "nertag", "nertags", "bio", "biotag", "biotags", "iob", "entity",
    "label", "labels", "tag", "tags",
)  # fmt: skip
_SENTENCES = ("sentence", "sentenceid", "sentenceidx", "sentenceno", "sent", "sentid")
_DOCUMENTS = ("doc", "docid", "document", "documentid", "pmid")
_NAMES = {*_WORDS, *_TAGS, *_SENTENCES, *_DOCUMENTS, "id", "pos", "chunk", "lemma"}
_CHUNK = re.compile(r"[BI]-(NP|VP|PP)")


@dataclass(frozen=True)
class Layout:
    separator: str | None
    """A comma or semicolon; None for tabs, or spaces on a line with no tab."""
    width: int
    word: int
    tag: int | None
    scheme: Scheme
    sentence: int | None = None
    """A column whose value changes where a sentence starts."""
    document: int | None = None
    named: bool = False
    """Whether a heading said which column has the words."""

    @property
    def kept(self) -> list[int]:
        """The columns to write again. They get no heading, so named words must come first."""
        columns = [i for i in range(self.width) if i not in (self.sentence, self.document)]
        return sorted(columns, key=lambda index: self.named and index != self.word)


@dataclass(frozen=True)
class Sample:
    """The first lines of a file, taken as rows."""

    separator: str | None
    has_tabs: bool
    size: int
    """How many rows there are, of any width."""
    first: list[str]
    columns: list[list[str]]
    """Of the rows that have the usual width, but for a heading; none if most rows differ."""

    @property
    def heading(self) -> list[str]:
        fits = is_heading(self.first) and len(self.first) == len(self.columns)
        return list(map(_bare, self.first)) if fits else []

    @property
    def has_sure_heading(self) -> bool:
        """Between spaces, "word" and "tag" may be two words of a sentence."""
        return bool(self.separator or self.has_tabs) or set(self.heading) <= _NAMES

    def named(self, names: Sequence[str], among: Collection[int] | None = None) -> int | None:
        """The column under the first of these names that the heading has."""
        places = (self.heading.index(name) for name in names if name in self.heading)
        return next((place for place in places if among is None or place in among), None)

    @property
    def named_words(self) -> int | None:
        return self.named(_WORDS)


def is_tag(cell: str) -> bool:
    return bool(PREFIXED.fullmatch(usual_tag(cell)))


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
    names = set(map(_bare, cells))
    return not (names.isdisjoint(_TAGS) or names.isdisjoint(_WORDS))


def sample(source: Source) -> Sample:
    lines = [line[:10_000] for line in re.split(r"[\r\n]+", source.head) if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", MARKER))] or [
        line for line in lines if re.fullmatch(r"#\S*[ \t]+\S+", line)
    ]

    def in_most(mark: str) -> bool:
        having = (mark in line[1:] and (mark == "\t" or "\t" not in line) for line in lines)
        return 2 * sum(having) > len(lines)

    separator = next(filter(in_most, ",;"), None)
    rows = [cells for line in lines if (cells := split(line, separator))]
    first = rows[0] if rows else []
    rows = rows[1:] if is_heading(first) else rows
    width = max(Counter(map(len, rows)).items(), key=lambda item: item[::-1], default=(2, 0))[0]
    usual = [row for row in rows if len(row) == width]
    columns = [[row[index] for row in usual] for index in range(width)]
    return Sample(
        separator, in_most("\t"), len(rows), first, columns if 2 * len(usual) >= len(rows) else []
    )


def tag_columns(columns: Sequence[Sequence[str]]) -> list[int]:
    """The columns that could be entity tags: prefixed ones, or else labels among O tags."""
    for test in (_mostly_prefixed, _mostly_respelled, _often_outside):
        found = [index for index, cells in enumerate(columns) if len(columns) > 1 and test(cells)]
        # Words may look like tags, and CoNLL-2003 has a column of phrase chunks.
        found = [index for index in found if index] or found
        if found:
            return [i for i in found if not any(map(_CHUNK.fullmatch, columns[i]))] or found
    return []


def find_layout(source: Source, options: ConllOptions) -> Layout:
    seen = sample(source)
    columns, width = seen.columns, len(seen.columns)
    if not columns or max(options.tag_column or 0, options.word_column or 0) > width:
        found = f"it has {width} columns" if columns else "its lines differ in their columns"
        raise NerloomError(f"{source.name}: {found}. Check --from and any --option tag_column=N.")
    tag = _tag_column(seen, options, source)
    others = [index for index in range(width) if index != tag]
    words = [index for index in others if not all(map(_is_index, columns[index]))] or others
    word = seen.named_words if seen.named_words is not None else next(iter(words), 0)
    word = options.word_column - 1 if options.word_column else word
    if tag is None:
        return Layout(seen.separator, width, word, None, "bio")
    sentence = seen.named(_SENTENCES)
    # Under `id`, a number that counts words changes on every row, and one for sentences does not.
    ids = seen.named(["id"])
    if sentence is None and ids is not None and _has_runs(columns[ids]):
        sentence = ids
    tags = [usual_tag(cell) for cell in (options.tags or columns[tag])]
    scheme = options.scheme or guess_scheme(tags)
    document = seen.named(_DOCUMENTS)
    sentence, document = (None if index in (word, tag) else index for index in (sentence, document))
    return Layout(seen.separator, width, word, tag, scheme, sentence, document, bool(seen.heading))


def _tag_column(seen: Sample, options: ConllOptions, source: Source) -> int | None:
    if options.tag_column:
        return options.tag_column - 1
    tags = tag_columns(seen.columns)
    if (named := seen.named(_TAGS, tags or None)) is not None:
        return named
    if len(tags) == 1 or len(seen.columns) == 1:
        return next(iter(tags), None)
    if not tags and (options.tags or all(map(str.isdecimal, seen.columns[-1]))):
        return len(seen.columns) - 1
    which = f"columns {' and '.join(str(i + 1) for i in tags)} all look"
    which = which if tags else "no column looks"
    raise NerloomError(f"{source.name}: {which} like tags. Choose with --option tag_column=N.")


def _mostly_prefixed(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(PREFIXED.fullmatch(cell)) for cell in cells) >= len(cells)


def _mostly_respelled(cells: Sequence[str]) -> bool:
    """As `Gene-B`, or `-` for O. Dashes prove nothing alone: any empty column has them."""
    filled = [cell for cell in cells if cell not in ("-", "_")]
    return 4 * sum(map(is_tag, cells)) >= 3 * len(cells) and any(map(is_tag, filled))


def _often_outside(cells: Sequence[str]) -> bool:
    return 4 * cells.count("O") >= len(cells)


def _has_runs(cells: Sequence[str]) -> bool:
    return 2 * sum(b in (a, "") for a, b in pairwise(cells)) >= len(cells)


def _is_index(cell: str) -> bool:
    return bool(re.fullmatch(r"\d+(-\d+)?", cell))


def _bare(name: str) -> str:
    return re.sub(r"[\s_#-]", "", name.lower())
