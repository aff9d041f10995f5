"""From a document to its words, by the rules on markup and sections that every segmenter obeys."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection
from itertools import pairwise

from nerloom.contracts.parts import Segmenter
from nerloom.documents.document import Document, Words
from nerloom.documents.metadata import sections_of
from nerloom.documents.plain import Plain


def segment(segmenter: Segmenter, document: Document) -> Words:
    """The words of each sentence.

    The segmenter sees no markup, and no word or sentence crosses the edge of a section.
    """
    if plain := Plain.of(document):
        return plain.given_words(_by_section(segmenter, plain.forward(document)))
    return _by_section(segmenter, document)


def in_sections(document: Document, types: Collection[str]) -> Callable[[int], bool]:
    """Tells whether an offset lies in a section of these types. Outside any, it is `other`."""
    sections = sorted(sections_of(document))
    starts = [section.start for section in sections]

    def is_wanted(offset: int) -> bool:
        place = bisect_right(starts, offset) - 1
        if place < 0 or offset >= (section := sections[place]).end:
            return "other" in types
        return section.type in types or (section.in_abstract and "abstract" in types)

    return is_wanted


def _by_section(segmenter: Segmenter, document: Document) -> Words:
    text = document.text
    edges = sorted(
        {e for section in sections_of(document) for e in section[:2] if 0 < e < len(text)}
    )
    whole = segmenter.segment(text)  # one call is quicker, and will mostly do
    if all(bisect_right(edges, s[0][0]) == bisect_left(edges, s[-1][1]) for s in whole if edges):
        return whole
    return [
        [(first + start, last + start) for first, last in sentence]
        for start, end in pairwise([0, *edges, len(text)])
        if text[start:end].strip()
        for sentence in segmenter.segment(text[start:end])
    ]
