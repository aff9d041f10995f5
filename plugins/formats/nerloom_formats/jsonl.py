"""JSON lines. nerloom's own shape holds everything that any other format reads."""

from collections.abc import Iterable, Iterator
from typing import Any

from nerloom.api import Document, Format, Match, Source, Target
from nerloom_formats.json_records import is_json, json_line, json_records
from nerloom_formats.records import to_documents
from nerloom_formats.spans import entity_record


class JsonLines(Format):
    suffixes = (".jsonl", ".jsonlines", ".ndjson")

    @classmethod
    def match(cls, source: Source) -> Match:
        if is_json(source.head):
            return super().match(source) or Match.LIKELY
        return super().match(source) or (Match.POSSIBLE if source.suffix == ".json" else Match.NO)

    def keeps(self, key: str) -> bool:
        return True

    def read(self, source: Source) -> Iterator[Document]:
        return to_documents(json_records(source), self.options, source)

    def write(self, documents: Iterable[Document], target: Target) -> None:
        for document in documents:
            entities = [entity_record(entity) for entity in document.entities]
            record: dict[str, Any] = {
                "id": document.id,
                "text": document.text,
                "entities": entities,
            }
            if document.given_words is not None:
                record["sentences"] = document.given_words
            target.stream.write(json_line(record | document.extra | record) + "\n")
