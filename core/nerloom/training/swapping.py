"""More training sentences, made by swapping mentions for others of their label."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from nerloom.documents.sentence import Sentence, Span

Names = Mapping[str, Sequence[Sequence[str]]]


def swapped_copies(sentences: Sequence[Sentence], copies: int, seed: int) -> list[Sentence]:
    names, rng = distinct_mentions(sentences), random.Random(seed)
    flat = list(filter(has_flat_mentions, sentences))
    return [swapped(s, lambda label: rng.choice(names[label])) for s in flat * copies]


def distinct_mentions(sentences: Iterable[Sentence]) -> Names:
    """Drawn from these, each name is as likely as any other, so the rare ones gain most."""
    distinct: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
    for sentence in sentences:
        for span in (span for span in sentence.spans if not span.fragments):
            distinct[span.label][tuple(sentence.words[span.start : span.end])] = None
    return {label: list(found) for label, found in distinct.items()}


def has_flat_mentions(sentence: Sentence) -> bool:
    """Only such a sentence can have its words changed."""
    apart = all(a.end <= b.start for a, b in pairwise(sentence.spans))
    return bool(sentence.spans) and apart and not any(s.fragments for s in sentence.spans)


def swapped(sentence: Sentence, name_for: Callable[[str], Sequence[str]]) -> Sentence:
    words: list[str] = []
    spans, done = [], 0
    for start, end, label, *_ in sentence.spans:
        words += sentence.words[done:start]
        name = name_for(label)
        spans.append(Span(len(words), len(words) + len(name), label))
        words += name
        done = end
    words += sentence.words[done:]
    return replace(sentence, words=words, offsets=(), spans=spans, tree=None)
