"""Ids and attributes for mentions that documents have already, and ids for lone terms."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from nerloom.contracts.parts import Linker, PipelineStep, Qualifier, Vocabulary
from nerloom.documents.concepts import Concept
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.documents.plain import plain_text
from nerloom.errors import NerloomError, suggest
from nerloom.model.parsing import Parsing
from nerloom.model.pipeline import Steps, labels_of, of_type, stream
from nerloom.model.segmenting import Segmenting

NO_LINKER = "this model has no linker. Add one with --set linker=dictionary."


def link(steps: Steps, documents: Iterable[Document]) -> Iterator[Document]:
    """Run a model's linker and qualifiers. What they can give replaces what a mention had."""
    linkers, qualifiers = of_type(steps, Linker), of_type(steps, Qualifier)
    own = list(map(_OnlyLinking, of_type(steps, Vocabulary)))
    if not (linkers or own or qualifiers):
        raise NerloomError(NO_LINKER)
    labels = {label for linker in linkers for label in linker.labels or labels_of(steps)}
    attributes = {name for qualifier in qualifiers for name in qualifier.added_attributes}

    def cleared(entity: Entity) -> Entity:
        kept = {name: v for name, v in entity.attributes.items() if name not in attributes}
        concepts = () if entity.label in labels else entity.concepts
        return replace(entity, concepts=concepts, attributes=kept)

    parsing = of_type(steps, Parsing) if qualifiers else []
    bare = (replace(d, entities=list(map(cleared, d.entities))) for d in documents)
    return stream([*of_type(steps, Segmenting), *parsing, *linkers, *own, *qualifiers], bare)


def lookup(steps: Steps, term: str, label: str | None) -> list[Concept]:
    """The candidates of the vocabularies, the latest first, and then the linker's."""
    linkers = of_type(steps, Linker)
    sources: list[Vocabulary | Linker] = [*reversed(of_type(steps, Vocabulary)), *linkers]
    if not sources:
        raise NerloomError(NO_LINKER)
    known = [*dict.fromkeys([*labels_of(steps), *(n for s in linkers for n in s.labels or ())])]
    if label and label not in known:
        raise NerloomError(f"the model has no label {label!r}. {suggest(label, known)}")
    name, found = plain_text(term).strip(), dict[str, Concept]()
    for source in sources if name else ():
        concepts = (
            c for each in ([label] if label else known) for c in source.candidates(name, each)
        )
        for concept in sorted(concepts, key=lambda concept: -(concept.score or 0)):
            found.setdefault(concept.id, concept)
    return list(found.values())


@dataclass
class _OnlyLinking(PipelineStep):
    vocabulary: Vocabulary

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return list(map(self.vocabulary.link, documents))
