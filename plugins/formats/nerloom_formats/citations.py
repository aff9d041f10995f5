"""What reference managers and Web of Science export: a title and an abstract for each record.

rispy does not serve: without a word, it drops a record that is cut short and a second abstract.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from nerloom.api import Document, Format, Match, Source
from nerloom_formats import TableOptions
from nerloom_formats.articles import ABSTRACT, TITLE, article
from nerloom_formats.columns import QUOTED
from nerloom_formats.tables.delimited import Heading, find_heading, rows_below
from nerloom_formats.tables.headings import filled

Fields = dict[str, list[str]]
"""The values of each tag."""

_END = "ER"


class Citations(Format):
    """Records of fields, each after a tag of two characters. Tags are listed best first."""

    field: ClassVar[re.Pattern[str]]
    """Its groups are the tag, any gap before a dash, and the value."""
    start: ClassVar[str]
    ids: ClassVar[tuple[str, ...]]
    titles: ClassVar[tuple[str, ...]]
    abstracts: ClassVar[tuple[str, ...]]
    dates: ClassVar[tuple[str, ...]]
    journals: ClassVar[tuple[str, ...]]
    doi: ClassVar[str]
    notes: ClassVar[tuple[str, ...]] = ()

    def read(self, source: Source) -> Iterator[Document]:
        for number, fields in enumerate(self._records(source), 1):
            document = self._document(fields, f"{source.id}-{number}", source)
            if document.text:
                yield document
            else:
                source.omit("records with no title and no abstract")

    def _records(self, source: Source) -> Iterator[Fields]:
        fields: Fields = {}
        first, gap, last = 0, "", list[str]()
        for number, line in source.lines():
            # Files that were joined end to end may have a byte-order mark on any line.
            line = line.removeprefix("\ufeff").rstrip()
            field = self.field.fullmatch(line)
            if field and field[1] == self.start:
                if fields:  # the line that ends it is missing, but nothing else is
                    yield fields
                fields, first, gap = {}, number, field[2]
            elif not fields:
                # Providers put their name, or a record's number, between records.
                if field and field[1] in (*self.titles, *self.abstracts):
                    source.invalid(number, f"a record starts with the tag {self.start}.")
                continue
            # A wrapped abstract may have a line such as `HR - 0.5`.
            if not field or (len(field[2]) < len(gap) and field[1] not in (_END, "PMID")):
                last[-1] = f"{last[-1]} {line.strip()}".strip()
            elif field[1] == _END:
                yield fields
                fields = {}
            else:
                last = fields.setdefault(field[1], [])
                last.append((field[3] or "").strip())
        if fields:
            source.warn(first, f"this record has no {_END} line, so the file may be cut short.")
            yield fields
        elif not first and source.head.strip() and not source.head.startswith("FN "):
            source.invalid(None, f"no record starts with the tag {self.start}.")

    def _document(self, fields: Fields, default_id: str, source: Source) -> Document:
        def values(*tags: str) -> list[str]:
            return list(dict.fromkeys(v for tag in tags for v in fields.get(tag, ()) if v))

        def first(*tags: str) -> str:
            return next(iter(values(*tags)), "")

        source.omit(f"notes, under {' or '.join(self.notes)}", len(values(*self.notes)))
        parts = [(TITLE, first(*self.titles)), *((ABSTRACT, v) for v in values(*self.abstracts))]
        name = first(*self.ids) or default_id
        document = article(name, parts, first(*self.dates), first(*self.journals))
        return replace(document, extra=document.extra | {"doi": first(self.doi) or None})


class Ris(Citations):
    suffixes = (".ris",)
    field = re.compile(r"([A-Z][A-Z0-9]|PMID)(\s{0,2})[-\u2013](?:\s(.*))?", re.S)
    start, doi = "TY", "DO"
    ids = ("PMID", "PM", "AN", "DO")  # `ID` only counts the records of one library
    titles = ("TI", "T1", "CT", "TT", "BT", "ST")
    abstracts = ("AB", "N2")
    dates = ("PY", "Y1", "DA")
    journals = ("JF", "T2", "JO", "JA", "J2")
    notes = ("N1", "RN")

    @classmethod
    def match(cls, source: Source) -> Match:
        # A few lines about the provider may come first.
        start = r"\s*(?:[^\r\n]{1,200}[\r\n]+){0,8}?TY  ?- \w+\s+[A-Z][A-Z0-9]  ?-\s"
        return Match.CERTAIN if re.match(start, source.head) else super().match(source)


class WebOfScience(Citations):
    suffixes = (".ciw", ".isi")
    field = re.compile(r"([A-Z][A-Z0-9])()(?:\s(.*))?", re.S)
    start, doi = "PT", "DI"
    ids = ("PM", "UT")
    titles = ("TI",)
    abstracts = ("AB",)
    dates = ("PY", "EA", "PD")
    journals = ("SO",)

    @classmethod
    def match(cls, source: Source) -> Match:
        start = r"\s*(?:FN [^\r\n]+\s+VR [0-9]|PT [A-Z]\s+(?:AU|CA|GP|BE|TI) .*?[\r\n]ER\s)"
        is_tagged = re.match(start, source.head + "\n", re.S)
        return Match.CERTAIN if is_tagged or _table_heading(source) else super().match(source)

    def _records(self, source: Source) -> Iterator[Fields]:
        heading = _table_heading(source)
        return _rows(source, heading) if heading else super()._records(source)


def _table_heading(source: Source) -> Heading | None:
    """The tags above the tab-delimited export, which a spreadsheet may have saved again."""
    if not re.search(r"(?i)\bPT\b", source.head[:5000]) or find_heading(source, None):
        return None
    return find_heading(source, ["PT", "TI", "UT"]) or find_heading(source, ["PT", "TI", "AB"])


def _rows(source: Source, heading: Heading) -> Iterator[Fields]:
    tags = [name.upper() for name in heading.names]
    width = len(filled(tags))
    # Web of Science quotes nothing, so a title may start with a quote.
    quotes = heading.delimiter != "\t" or '"PT"' in source.head[:5000]
    for line, cells in rows_below(source, heading, TableOptions(quotes=quotes)):
        if any(cells[len(tags) :]) or len(cells) < width:
            source.invalid(line, f"this row has {len(cells)} cells, and the heading has {width}.")
        elif cells[1:width] != heading.cells[1:width]:  # joined exports repeat their heading
            values = (cell.strip() if quotes else _unquoted(cell.strip()) for cell in cells)
            yield {tag: [value] for tag, value in zip(tags, values, strict=False)}


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes the cells that need it."""
    return found[1].replace('""', '"') if (found := QUOTED.fullmatch(cell)) else cell
