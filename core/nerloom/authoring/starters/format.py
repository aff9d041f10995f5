import json
from collections.abc import Iterable, Iterator

from nerloom.api import Document, Entity, Format, Source, Target


class StarterFormat(Format):
    """Reads and writes one JSON list to a line."""

    suffixes = (".starter",)

    def read(self, source: Source) -> Iterator[Document]:
        for number, line in source.lines():
            try:
                name, text, mentions = json.loads(line)
                entities = [Entity(start, end, label) for start, end, label in mentions]
                yield Document(name, text, [source.verified(e, text, number) for e in entities])
            except (TypeError, ValueError):
                source.invalid(number, "expected [id, text, [[start, end, label], ...]].")

    def write(self, documents: Iterable[Document], target: Target) -> None:
        for document in documents:
            entities = document.entities
            target.losses["gaps in mentions"] += sum(bool(e.fragments) for e in entities)
            record = [document.id, document.text, [[e.start, e.end, e.label] for e in entities]]
            target.stream.write(json.dumps(record, ensure_ascii=self.options.ascii) + "\n")
