"""The first step of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nerloom.contracts.parts import PipelineStep, Segmenter
from nerloom.data.segmenting import segment
from nerloom.documents.document import Document


@dataclass
class Segmenting(PipelineStep):
    """Gives words to each document that has none yet."""

    segmenter: Segmenter

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        return [self._segmented(d) if not d.words else d for d in documents]

    def _segmented(self, document: Document) -> Document:
        return replace(document, words=segment(self.segmenter, document), segmented=True)
