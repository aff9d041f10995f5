"""The discontinuous decoder's half without torch: mentions to chains of words, and back."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Features, Sentence, Span
from nerloom_decoders.span.portable import NONE, Spans

# The most mentions that may share their first and last word.
MOST_CHAINS = 4


class Chains(Spans):
    """A mention with gaps is a chain of linked words, from a labelled first word to a last."""

    finds_gaps = True

    def expressible(self, spans: Sequence[Span]) -> Sequence[Span]:
        """Those that are narrow enough. Gapped mentions with the same ends must share a label."""
        labels: dict[tuple[int, int], str] = {}
        gapped = [
            span
            for span in spans
            if span.fragments
            and span.end - span.start <= self.options.max_width
            and span == Span.over(span.words, span.label)  # no two fragments touch
            and labels.setdefault((span.start, span.end), span.label) == span.label
        ]
        return sorted([*super().expressible([s for s in spans if not s.fragments]), *gapped])

    def prepare(self, sentence: Sentence) -> Features:
        """Links are taught only between the ends of a mention, as only there are they read."""
        outer = np.zeros((len(sentence.words), self.options.max_width), np.int16)
        asked, linked = np.zeros_like(outer, bool), np.zeros_like(outer, bool)
        for span in (span for span in sentence.spans if span.fragments):
            outer[span.start, span.end - span.start - 1] = self.labels.index(span.label) + 1
            for word in range(span.start, span.end):
                asked[word, 1 : span.end - word] = True
            for word, following in pairwise(span.words):
                linked[word, following - word] = True
        whole = replace(sentence, spans=[span for span in sentence.spans if not span.fragments])
        return {**super().prepare(whole), "outer": outer, "asked": asked, "linked": linked}

    def batch_cost(self, features: Features) -> int:
        return 2 * super().batch_cost(features)

    def decode(self, scores: Any, mask: NDArray[np.bool_]) -> list[list[Span]]:
        """A gapped mention's score is that of its ends, times that of each link."""
        whole, outer, links = scores
        found = super().decode(whole, mask)
        for row, spans in enumerate(self.likely(outer, mask)):
            for start, end, label, score, _ in spans:
                chains = _chains(np.exp(links[row, ..., NONE + 1]), start, end - 1)
                found[row] += [Span.over(words, label, score * linked) for linked, words in chains]
        return found


def _chains(links: NDArray[Any], first: int, last: int) -> list[tuple[float, list[int]]]:
    """The chains with a gap whose every link is likely; failing those, the likeliest one."""
    best = {first: [(1.0, [first])]}
    for word in range(first + 1, last + 1):
        longer = (
            (score * float(links[before, word - before]), [*words, word])
            for before in range(first, word)
            for score, words in best[before]
        )
        best[word] = heapq.nlargest(MOST_CHAINS + 1, longer)  # one of them may have no gap
    gapped = [(score, words) for score, words in best[last] if len(words) <= last - first]
    likely = [
        (score, words)
        for score, words in gapped
        if all(links[a, b - a] > 0.5 for a, b in pairwise(words))
    ]
    return likely[:MOST_CHAINS] or gapped[:1]
