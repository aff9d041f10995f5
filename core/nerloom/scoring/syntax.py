"""Scores of parses, as in the CoNLL 2018 shared task. Punctuation counts, and so do subtypes."""

from collections.abc import Iterable, Iterator, Sequence

from nerloom.documents.document import Document
from nerloom.documents.parse import Parse
from nerloom.scoring.counts import Counts, overlap

# Besides the word itself, the fields of an arc that each score compares.
_FIELDS = {"UPOS": slice(1), "UAS": slice(1, 2), "LAS": slice(1, 3)}


def syntax_scores(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, Counts]:
    """Over the documents that have `trees` on one side and `parses` on the other, if any."""
    wanted, found = [], []
    for number, (ours, theirs) in enumerate(zip(gold, predicted, strict=True)):
        if ours.trees and theirs.parses:
            sentences = zip(ours.words or (), ours.trees, strict=True)
            unscored = {word for words, tree in sentences if not tree for word in words}
            wanted += [(number, *arc) for arc in _arcs(ours, ours.trees)]
            found += [(number, *a) for a in _arcs(theirs, theirs.parses) if a[0] not in unscored]
    return {
        name: overlap(*({(*arc[:2], *arc[2:][fields]) for arc in side} for side in (found, wanted)))
        for name, fields in _FIELDS.items()
        if wanted
    }


def _arcs(document: Document, parses: Iterable[Parse | None]) -> Iterator[tuple[object, ...]]:
    """Each word's offsets, part of speech, head's offsets and relation."""
    for words, parse in zip(document.words or (), parses, strict=True):
        if parse:
            heads = (words[head] for head in parse.heads)
            yield from zip(words, parse.pos, heads, map(str.lower, parse.relations), strict=True)
