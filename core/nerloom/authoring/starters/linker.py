from collections.abc import Sequence
from dataclasses import replace

from nerloom.api import Concept, Document, Entity, Linker, Sentence, Setup
from nerloom.authoring.starters import StarterLinkerOptions


class StarterLinker(Linker):
    @classmethod
    def fit(cls, options: StarterLinkerOptions, sentences: Sequence[Sentence]) -> dict[str, str]:
        documents = [s.document for s in sentences if s.document and s.number == 0]
        gold = [entity for document in documents for entity in document.entities]
        return {_key(entity, options): entity.concepts[0].id for entity in gold if entity.concepts}

    @classmethod
    def refit(
        cls, options: StarterLinkerOptions, fitted: dict[str, str], sentences: Sequence[Sentence]
    ) -> dict[str, str]:
        return fitted | cls.fit(options, sentences)

    def __init__(self, options: StarterLinkerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.ids: dict[str, str] = setup.fitted

    def link(self, document: Document) -> Document:
        linked = []
        for entity in document.entities:
            found = self.ids.get(_key(entity, self.options))
            linked.append(entity.linked_to([Concept(found)] if found else []))
        return replace(document, entities=linked)


def _key(entity: Entity, options: StarterLinkerOptions) -> str:
    return f"{entity.label} {entity.text.lower() if options.ignore_case else entity.text}"
