"""More training sentences, made by swapping mentions for others of their label."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from nerloom.documents.sentence import Sentence, Span

Names = Mapping[str, Sequence[Sequence[str]]]


def swapped_copies(sentences: Sequence[Sentence], copies: int, seed: int) -> list[Sentence]:
    """Each distinct name is as likely as any other, so the rare ones gain most."""
    distinct: dict[str, dict[tuple[str, ...], None]] = defaultdict(dict)
    for sentence in sentences:
        for span in sentence.spans:
            distinct[span.label][tuple(sentence.words[span.start : span.end])] = None
    names = {label: list(found) for label, found in distinct.items()}
    flat = [s for s in sentences if s.spans and all(a.end <= b.start for a, b in pairwise(s.spans))]
    chance = random.Random(seed)
    return [_swapped(sentence, names, chance) for sentence in flat * copies]


def _swapped(sentence: Sentence, names: Names, chance: random.Random) -> Sentence:
    words: list[str] = []
    spans, done = [], 0
    for start, end, label, _ in sentence.spans:
        words += sentence.words[done:start]
        name = chance.choice(names[label])
        spans.append(Span(len(words), len(words) + len(name), label))
        words += name
        done = end
    words += sentence.words[done:]
    return replace(sentence, words=words, offsets=(), spans=spans)
