"""JSON lines. nerloom's own shape holds everything that any other format reads."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from nerloom.api import Document, Format, Match, Source, Target
from nerloom_formats.records import entity_record, explain, to_document


class JsonLines(Format):
    suffixes = (".jsonl", ".jsonlines", ".ndjson")

    @classmethod
    def match(cls, source: Source) -> Match:
        if re.match(r'\s*\{[^\r\n]*"(text|tokens|words)"\s*:', source.head):
            return super().match(source) or Match.LIKELY
        return super().match(source) or (Match.POSSIBLE if source.suffix == ".json" else Match.NO)

    def keeps(self, key: str) -> bool:
        return True

    def read(self, source: Source) -> Iterator[Document]:
        for number, line in source.lines():
            if not line.strip():
                continue
            try:
                # Files that were joined end to end may have a byte-order mark on any line.
                record = json.loads(line.removeprefix("\ufeff"))
                yield to_document(record, self.options, source, number)
            except json.JSONDecodeError as error:
                message = f"{error.msg} at column {error.colno}"
                source.invalid(number, f"each line must be one JSON object: {message}.")
            except (ValueError, RecursionError) as error:
                source.invalid(number, explain(error))

    def write(self, documents: Iterable[Document], target: Target) -> None:
        for document in documents:
            entities = [entity_record(entity) for entity in document.entities]
            record: dict[str, Any] = {
                "id": document.id,
                "text": document.text,
                "entities": entities,
            }
            if document.sentences is not None:
                record["sentences"] = document.sentences
            line = json.dumps(record | document.extra | record, ensure_ascii=False)
            # Some tools break lines at these too.
            line = re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)
            target.stream.write(line + "\n")
