"""Discontinuous mentions as words of a sentence. They stand beside `Span`s, and are not such."""

from collections.abc import Sequence
from typing import NamedTuple

from nerloom.documents.document import Document
from nerloom.documents.entity import Entity


class GappedSpan(NamedTuple):
    """A mention with gaps. Like a `Span`, it runs from its first word to after its last."""

    start: int
    end: int
    label: str
    score: float
    fragments: tuple[tuple[int, int], ...]
    """Its half-open ranges of words, in order."""

    @classmethod
    def over(cls, words: Sequence[int], label: str, score: float = 1.0) -> "GappedSpan":
        """The mention of these words, given by their rising places in the sentence."""
        starts = [word for word in words if word - 1 not in words]
        ends = [word + 1 for word in words if word + 1 not in words]
        return cls(starts[0], ends[-1], label, score, tuple(zip(starts, ends, strict=True)))

    @property
    def words(self) -> list[int]:
        """The places of its words."""
        return [word for start, end in self.fragments for word in range(start, end)]


def align_gapped(document: Document) -> list[dict[GappedSpan, Entity]]:
    """For each sentence, the discontinuous mentions whose fragments are whole words of it."""
    sentences, text = document.words or (), document.text
    found: list[dict[GappedSpan, Entity]] = [{} for _ in sentences]
    entities = [e for e in document.entities if e.fragments and e.text == e.covered(text)]
    if not entities:
        return found
    starts, ends = {}, {}
    for row, words in enumerate(sentences):
        for place, (start, end) in enumerate(words):
            starts[start], ends[end] = (row, place), (row, place + 1)
    for entity in entities:
        if not all(start in starts and end in ends for start, end in entity.fragments):
            continue
        edges = sorted((starts[start], ends[end]) for start, end in entity.fragments)
        (row, first), (last_row, stop) = edges[0][0], edges[-1][1]
        if row == last_row:
            fragments = tuple((start, end) for (_, start), (_, end) in edges)
            found[row][GappedSpan(first, stop, entity.label, 1.0, fragments)] = entity
    return found
