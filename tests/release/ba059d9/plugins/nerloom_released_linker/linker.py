from collections.abc import Sequence
from dataclasses import replace

from nerloom.api import Concept, Document, Entity, Linker, Sentence, Setup
from nerloom_released_linker import ReleasedLinkerOptions


class ReleasedLinker(Linker):
    @classmethod
    def fit(cls, options: ReleasedLinkerOptions, sentences: Sequence[Sentence]) -> dict[str, str]:
        documents = [s.document for s in sentences if s.document and s.number == 0]
        gold = [entity for document in documents for entity in document.entities]
        return {_key(entity, options): entity.concepts[0].id for entity in gold if entity.concepts}

    def __init__(self, options: ReleasedLinkerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.ids: dict[str, str] = setup.fitted

    def link(self, document: Document) -> Document:
        linked = []
        for entity in document.entities:
            found = self.ids.get(_key(entity, self.options))
            linked.append(entity.linked_to([Concept(found)] if found else []))
        return replace(document, entities=linked)


def _key(entity: Entity, options: ReleasedLinkerOptions) -> str:
    return f"{entity.label} {entity.text.lower() if options.ignore_case else entity.text}"
