"""From a document to its words, by the rules on markup and sections that every segmenter obeys."""

from bisect import bisect_right
from collections.abc import Callable, Collection
from itertools import pairwise

from nerloom.contracts.parts import Segmenter
from nerloom.documents.document import Document, Words
from nerloom.documents.metadata import sections_of
from nerloom.documents.plain import Plain


def segment(segmenter: Segmenter, document: Document, types: Collection[str] = ()) -> Words:
    """The words of each sentence; given `types`, only those in such sections.

    The segmenter sees one section at a time, and no markup.
    """
    if plain := Plain.of(document):
        return plain.given_words(_by_section(segmenter, plain.forward(document), types))
    return _by_section(segmenter, document, types)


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


def _by_section(segmenter: Segmenter, document: Document, types: Collection[str]) -> Words:
    text, is_wanted = document.text, in_sections(document, types) if types else None
    edges = {edge for section in sections_of(document) for edge in section[:2]}
    sentences = []
    for start, end in pairwise(sorted({0, len(text), *(e for e in edges if 0 < e < len(text))})):
        if not text[start:end].isspace() and (not is_wanted or is_wanted(start)):
            found = segmenter.segment(text[start:end])
            sentences += [[(a + start, b + start) for a, b in s] for s in found] if start else found
    return sentences
