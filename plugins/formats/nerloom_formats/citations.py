"""What reference managers and Web of Science export: a title and an abstract for each record.

rispy does not serve: without a word, it drops a record that is cut short and a second abstract.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from nerloom.api import Document, Format, Match, Source
from nerloom_formats.articles import ABSTRACT, TITLE, article
from nerloom_formats.columns import QUOTED

Fields = dict[str, list[str]]
"""The values of each tag."""

_END = "ER"


class Citations(Format):
    """Records of fields, each after a tag of two characters. Tags are listed best first."""

    field: ClassVar[re.Pattern[str]]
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
        first, last = 0, list[str]()
        for number, line in source.lines():
            # Files that were joined end to end may have a byte-order mark on any line.
            line = line.removeprefix("\ufeff").rstrip()
            field = self.field.fullmatch(line)
            if field and field[1] == self.start:
                if fields:  # the line that ends it is missing, but nothing else is
                    yield fields
                fields, first = {}, number
            elif not fields:
                # Providers put their name, or a record's number, between records.
                if field and field[1] in (*self.titles, *self.abstracts):
                    source.invalid(number, f"a record starts with the tag {self.start}.")
                continue
            if not field:
                last[-1] = f"{last[-1]} {line.strip()}".strip()
            elif field[1] == _END:
                yield fields
                fields = {}
            else:
                last = fields.setdefault(field[1], [])
                last.append((field[2] or "").strip())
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
    field = re.compile(r"([A-Z][A-Z0-9]|PMID(?= ))\s{1,2}-(?:\s(.*))?", re.S)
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
    field = re.compile(r"([A-Z][A-Z0-9])(?: (.*))?", re.S)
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
        return Match.CERTAIN if is_tagged or _is_tab_delimited(source) else super().match(source)

    def _records(self, source: Source) -> Iterator[Fields]:
        return _rows(source) if _is_tab_delimited(source) else super()._records(source)


def _is_tab_delimited(source: Source) -> bool:
    names = re.split(r"[\r\n]", source.head.lstrip(), maxsplit=1)[0].split()
    are_tags = all(re.fullmatch("[A-Z][A-Z0-9]", name) for name in names)
    return "\t" in source.head[:10] and are_tags and {"PT", "TI"} <= set(names)


def _rows(source: Source) -> Iterator[Fields]:
    """Web of Science quotes nothing. A spreadsheet that saves the file again quotes some cells."""
    tags: list[str] = []
    for number, line in source.lines():
        cells = line.removeprefix("\ufeff").rstrip().split("\t")
        if not tags or cells == tags:  # exports that were joined repeat their heading
            tags = cells if line.strip() else []
        elif len(cells) > len(tags):
            source.invalid(number, f"this row has {len(cells)} cells, and the heading {len(tags)}.")
        elif line.strip():
            yield {tag: [_unquoted(cell.strip())] for tag, cell in zip(tags, cells, strict=False)}


def _unquoted(cell: str) -> str:
    return found[1].replace('""', '"') if (found := QUOTED.fullmatch(cell)) else cell
