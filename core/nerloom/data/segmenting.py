"""From a document to its words, by rules that hold for every segmenter."""

from nerloom.contracts.parts import Segmenter
from nerloom.documents.document import Document, Words


def segment(segmenter: Segmenter, document: Document) -> Words:
    """The words of each sentence."""
    return segmenter.segment(document.text)
