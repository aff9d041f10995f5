"""BioC JSON: a collection, a PubTator3 export, a list of either, or one document to a line."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from nerloom.api import Document, Format, Match, NerloomError, Source, Target
from nerloom_formats import bioc
from nerloom_formats.records import explain

_WRAPPERS = ("documents", "PubTator3")
_SPACE = re.compile(r"\s*")


class BioCJson(Format):
    suffixes = (".json",)

    @classmethod
    def match(cls, source: Source) -> Match:
        if not source.head.lstrip().startswith(("{", "[")):
            return Match.NO
        # nerloom's own JSON lines hold BioC's keys too, but only after `entities`.
        key = re.search(r'"(entities|documents|PubTator3|passages)"\s*:\s*\[', source.head)
        return Match.CERTAIN if key and key[1] != "entities" else Match.NO

    def keeps(self, key: str) -> bool:
        return key in bioc.KEPT

    def read(self, source: Source) -> Iterator[Document]:
        text, position, line = source.text(), 0, 1
        for collection, record in _records(_values(text, source)):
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


def _values(text: str, source: Source) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(), 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            place = f"{source.name}:{getattr(error, 'lineno', 1)}"
            raise NerloomError(f"{place}: not valid JSON: {error}.") from None
        yield from value if isinstance(value, list) else [value]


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
