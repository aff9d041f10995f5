"""From ranges of characters to ranges of words, and back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from nerloom.documents.document import Document
from nerloom.documents.entity import Entity, Offsets
from nerloom.documents.sentence import Span
from nerloom.errors import log, plural

MISPLACED = "not at their offsets"
DISCONTINUOUS = "discontinuous"
MID_WORD = "starting or ending inside a word"
CROSSING = "across sentences"


class Alignment(NamedTuple):
    spans: list[dict[Span, Entity]]
    """For each sentence, its mentions as spans of words."""
    left_out: list[tuple[str, Entity]]
    """The mentions that are no span of one sentence's words, each after the reason."""


def align(
    document: Document, sentences: Sequence[Sequence[Offsets]], *, gaps: bool = False
) -> Alignment:
    """Place a document's entities on the words of its sentences.

    Discontinuous mentions are left out, unless `gaps` is set.
    """
    alignment = Alignment([{} for _ in sentences], [])
    if not document.entities:
        return alignment
    starts, ends = {}, {}
    for row, words in enumerate(sentences):
        for index, (start, end) in enumerate(words):
            starts[start], ends[end] = (row, index), (row, index + 1)
    for given in document.entities:
        entity = trimmed(given, document.text)
        if entity.end > len(document.text) or entity.text != entity.covered(document.text):
            alignment.left_out.append((MISPLACED, entity))
        elif entity.fragments and not gaps:
            alignment.left_out.append((DISCONTINUOUS, entity))
        elif not all(start in starts and end in ends for start, end in entity.ranges):
            alignment.left_out.append((MID_WORD, entity))
        elif starts[entity.start][0] != ends[entity.end][0]:
            alignment.left_out.append((CROSSING, entity))
        else:
            (row, first), (_, last) = starts[entity.start], ends[entity.end]
            fragments = sorted((starts[start][1], ends[end][1]) for start, end in entity.fragments)
            alignment.spans[row][Span(first, last, entity.label, 1.0, tuple(fragments))] = entity
    return alignment


def entity_of(span: Span, words: Sequence[Offsets], text: str) -> Entity:
    """The mention that a span covers, given the words of its sentence."""
    start, end = words[span.start][0], words[span.end - 1][1]
    if not span.fragments:
        return Entity(start, end, span.label, text=text[start:end], score=float(span.score))
    fragments = tuple((words[first][0], words[stop - 1][1]) for first, stop in span.fragments)
    return Entity(start, end, span.label, score=float(span.score), fragments=fragments)


def trimmed(entity: Entity, text: str) -> Entity:
    """The mention without white space at its ends, which a mouse easily takes along."""
    if entity.text == entity.text.strip() and not entity.fragments:
        return entity
    if entity.end > len(text) or entity.text != entity.covered(text) or entity.text.isspace():
        return entity
    ranges = tuple(
        (end - len(part.lstrip()), start + len(part.rstrip()))
        for start, end in entity.ranges
        if (part := text[start:end]).strip()
    )
    if ranges == entity.ranges:
        return entity
    start, end = min(ranges)[0], max(end for _, end in ranges)
    entity = replace(entity, start=start, end=end, fragments=ranges if len(ranges) > 1 else ())
    return replace(entity, text=entity.covered(text))


def trim_mentions(documents: Iterable[Document]) -> list[Document]:
    """Documents to train on or to score, with their mentions trimmed and the user told."""
    result, count = [], 0
    for document in documents:
        entities = [trimmed(entity, document.text) for entity in document.entities]
        changed = sum(new is not old for new, old in zip(entities, document.entities, strict=True))
        result.append(replace(document, entities=entities) if changed else document)
        count += changed
    if count:
        log.warning(f"trimmed white space from the ends of {plural(count, 'mention')}.")
    return result
