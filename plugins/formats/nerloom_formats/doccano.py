"""doccano's JSON lines. Its offsets count UTF-16 code units, as a browser's do."""

from collections.abc import Iterable, Iterator

from nerloom.api import Document, Format, Match, Source, Target, columns_of
from nerloom_formats import JsonlOptions
from nerloom_formats.json_records import json_line, json_records
from nerloom_formats.records import to_documents
from nerloom_formats.spans import Utf16
from nerloom_formats.tables.writing import count_beyond_columns, count_beyond_spans, sections_cell

_OWN = ("id", "text", "label", "comments")


class Doccano(Format):
    suffixes = (".doccano.jsonl",)

    @classmethod
    def match(cls, source: Source) -> Match:
        return Match.NO  # `jsonl` reads these too, and knows doccano's records by their keys

    def keeps(self, key: str) -> bool:
        return True  # `write` counts what it loses, since that depends on the values

    def read(self, source: Source) -> Iterator[Document]:
        options = JsonlOptions(offsets="utf-16", **self.options.model_dump())
        return to_documents(json_records(source), options, source)

    def write(self, documents: Iterable[Document], target: Target) -> None:
        for document in documents:
            count_beyond_columns(document, target)
            count_beyond_spans(document, target)
            units = Utf16(document.text).units
            spans = [[units(e.start), units(e.end), e.label] for e in document.entities]
            # doccano keeps other keys, and exports them again. `Comments` marks the file as its.
            record = {"id": document.id, "text": document.text, "label": spans, "Comments": []}
            others = columns_of(document, _OWN) | sections_cell(document)
            target.stream.write(json_line(record | others) + "\n")
