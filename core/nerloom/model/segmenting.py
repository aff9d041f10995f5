"""The first step of a model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from nerloom.contracts.parts import PipelineStep, Segmenter
from nerloom.data.segmenting import segment
from nerloom.documents.document import Document


@dataclass
class Segmenting(PipelineStep):
    """Gives words to each document that has none yet."""

    segmenter: Segmenter
    section_types: Collection[str] = ()
    """If any are given, other sections get no words, and so are not tagged."""

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return [self._segmented(d) if not d.words else d for d in documents]

    def _segmented(self, document: Document) -> Document:
        words = segment(self.segmenter, document, self.section_types)
        return replace(document, words=words, segmented=True)
