"""Ids and attributes for mentions that documents have already."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from nerloom.contracts.parts import Linker, Qualifier
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.errors import NerloomError
from nerloom.model.parsing import Parsing
from nerloom.model.pipeline import Steps, labels_of, of_type, stream
from nerloom.model.segmenting import Segmenting


def link(steps: Steps, documents: Iterable[Document]) -> Iterator[Document]:
    """Run a model's linker and qualifiers. What they can give replaces what a mention had."""
    linkers, qualifiers = of_type(steps, Linker), of_type(steps, Qualifier)
    if not (linkers or qualifiers):
        raise NerloomError("this model has no linker. Add one with --set linker=dictionary.")
    labels = {label for linker in linkers for label in linker.labels or labels_of(steps)}
    attributes = {name for qualifier in qualifiers for name in qualifier.added_attributes}

    def cleared(entity: Entity) -> Entity:
        kept = {name: v for name, v in entity.attributes.items() if name not in attributes}
        concepts = () if entity.label in labels else entity.concepts
        return replace(entity, concepts=concepts, attributes=kept)

    parsing = of_type(steps, Parsing) if qualifiers else []
    bare = (replace(d, entities=list(map(cleared, d.entities))) for d in documents)
    return stream([*of_type(steps, Segmenting), *parsing, *linkers, *qualifiers], bare)
