"""JSON lines. nerloom's own shape holds everything that any other format reads."""

from collections.abc import Iterable, Iterator
from typing import Any

from nerloom.api import Document, Format, Match, Source, Target
from nerloom_formats.details import DETAILS
from nerloom_formats.json_records import is_json, json_line, json_records
from nerloom_formats.records import to_documents
from nerloom_formats.spans import entity_record, with_own_keys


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
                record["sentences"] = list(map(list, document.given_words))
            if document.details:
                record[DETAILS] = document.details
            record = with_own_keys(record, _still_true(document, target))
            target.stream.write(json_line(record) + "\n")


def _still_true(document: Document, target: Target) -> dict[str, Any]:
    """The document's other keys, without the relations of mentions that it no longer has."""
    relations = document.extra.get("relations")
    if not isinstance(relations, list):
        return document.extra
    ids = {str(entity.extra["id"]) for entity in document.entities if "id" in entity.extra}
    kept = [relation for relation in relations if _mentions_in(relation) <= ids]
    target.losses["relations of mentions that are gone"] += len(relations) - len(kept)
    return document.extra | {"relations": kept}


def _mentions_in(relation: Any) -> set[str]:
    """The ids that a relation names, as doccano writes it."""
    match relation:
        case {"from_id": first, "to_id": second}:
            return {str(first), str(second)}
    return set()
