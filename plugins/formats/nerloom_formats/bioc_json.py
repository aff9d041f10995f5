"""BioC JSON: a collection, a PubTator3 export, a list of either, or one document to a line."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from nerloom.api import Document, Format, Match, Source, Target
from nerloom_formats import bioc
from nerloom_formats.json_records import first_record, json_values
from nerloom_formats.records import explain

_WRAPPERS = ("documents", "PubTator3")


class BioCJson(Format):
    suffixes = (".json",)

    @classmethod
    def match(cls, source: Source) -> Match:
        if not source.head.lstrip().startswith(("{", "[")) or "text" in first_record(source):
            return Match.NO
        # nerloom's own JSON lines hold BioC's keys too, but only after `entities`.
        key = re.search(r'"(entities|documents|PubTator3|passages)"\s*:\s*\[', source.head)
        return Match.CERTAIN if key and key[1] != "entities" else Match.NO

    def keeps(self, key: str) -> bool:
        return key in bioc.KEPT

    def read(self, source: Source) -> Iterator[Document]:
        text, position, line = source.text(), 0, 1
        for collection, record in _records(value for _, value in json_values(text, source)):
            # The json module gives no positions, but each document has this key once.
            if (found := text.find('"passages"', position)) >= 0:
                position, line = found + 1, line + text.count("\n", position, found)
            try:
                yield bioc.to_document(record, collection, source, line)
            except ValueError as error:
                source.invalid(line, f"not a BioC document: {explain(error)}")

    def write(self, documents: Iterable[Document], target: Target) -> None:
        documents = iter(documents)
        first = next(documents, None)
        collection = bioc.collection_of(first)
        wrapper = collection.pop("wrapper", "documents")
        heading = {**collection, wrapper: []} if wrapper == "documents" else {wrapper: []}
        target.stream.write(json.dumps(heading).removesuffix("]}"))
        for index, document in enumerate(chain([first] if first else [], documents)):
            record = json.dumps(bioc.to_record(document, target), ensure_ascii=False)
            target.stream.write(f"{',' if index else ''}\n{record}")
        target.stream.write("\n]}\n")


def _records(values: Iterable[Any]) -> Iterator[tuple[bioc.Record, Any]]:
    """Each document, after what its collection says of itself."""
    for value in values:
        keys = [k for k in _WRAPPERS if isinstance(value, dict) and isinstance(value.get(k), list)]
        if not keys:
            yield {}, value
            continue
        records = value.pop(keys[0])
        collection = value if keys[0] == "documents" else value | {"wrapper": keys[0]}
        yield from ((collection, record) for record in records)
