"""From ranges of characters to ranges of words."""

from collections.abc import Sequence
from typing import NamedTuple

from nerloom.documents.document import Document
from nerloom.documents.entity import Entity, Offsets
from nerloom.documents.sentence import Span

MISPLACED = "not at their offsets"
DISCONTINUOUS = "discontinuous"
MID_WORD = "starting or ending inside a word"
CROSSING = "across sentences"


class Alignment(NamedTuple):
    spans: list[dict[Span, Entity]]
    """For each sentence, its mentions as spans of words."""
    left_out: list[tuple[str, Entity]]
    """The mentions that are no span of one sentence's words, each after the reason."""


def align(document: Document, sentences: Sequence[Sequence[Offsets]]) -> Alignment:
    """Place a document's entities on the words of its sentences."""
    alignment = Alignment([{} for _ in sentences], [])
    if not document.entities:
        return alignment
    starts, ends = {}, {}
    for row, words in enumerate(sentences):
        for index, (start, end) in enumerate(words):
            starts[start], ends[end] = (row, index), (row, index + 1)
    for entity in document.entities:
        if entity.end > len(document.text) or entity.text != entity.covered(document.text):
            alignment.left_out.append((MISPLACED, entity))
        elif entity.fragments:
            alignment.left_out.append((DISCONTINUOUS, entity))
        elif entity.start not in starts or entity.end not in ends:
            alignment.left_out.append((MID_WORD, entity))
        elif starts[entity.start][0] != ends[entity.end][0]:
            alignment.left_out.append((CROSSING, entity))
        else:
            (row, first), (_, last) = starts[entity.start], ends[entity.end]
            alignment.spans[row][Span(first, last, entity.label)] = entity
    return alignment
