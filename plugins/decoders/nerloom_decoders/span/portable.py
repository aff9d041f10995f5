"""The span decoder's half without torch: its targets, and its choice among likely spans."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Features, Portable, Sentence, Setup, Span
from nerloom_decoders import VALUES_PER_PIECE, SpanOptions

NONE = 0


class Spans(Portable):
    """Gives each span its class, and keeps the likely spans that do not clash."""

    def __init__(self, options: SpanOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.labels = list(setup.labels)

    def expressible(self, spans: Sequence[Span]) -> Sequence[Span]:
        narrow = (span for span in spans if span.end - span.start <= self.options.max_width)
        return self._compatible(sorted(narrow, key=lambda span: span.start - span.end))

    def prepare(self, sentence: Sentence) -> Features:
        classes = np.zeros((len(sentence.words), self.options.max_width), np.int16)
        for start, end, label, *_ in sentence.spans:
            classes[start, end - start - 1] = self.labels.index(label) + 1
        unknown = [False, *(label in sentence.unannotated for label in self.labels)]
        return {"classes": classes, "unknown": unknown}

    def batch_cost(self, features: Features) -> int:
        per_word = (len(self.labels) + 1) * (self.options.hidden + self.options.max_width)
        return np.shape(features["classes"])[0] * per_word // VALUES_PER_PIECE

    def decode(self, scores: NDArray[Any], mask: NDArray[np.bool_]) -> list[list[Span]]:
        found = self.likely(scores, mask)
        return [self._compatible(sorted(spans, key=lambda span: -span.score)) for spans in found]

    def likely(self, scores: NDArray[Any], mask: NDArray[np.bool_]) -> list[list[Span]]:
        """The spans whose best label is over the threshold, whether or not they clash."""
        labelled = scores[..., NONE + 1 :]
        probabilities, labels = np.exp(labelled.max(-1)), labelled.argmax(-1)
        lengths = mask.sum(1)
        found: list[list[Span]] = [[] for _ in mask]
        for row, start, extent in np.argwhere(probabilities > self.options.threshold).tolist():
            if start + extent < lengths[row]:
                label = self.labels[labels[row, start, extent]]
                score = float(probabilities[row, start, extent])
                found[row].append(Span(start, start + extent + 1, label, score))
        return found

    def _compatible(self, spans: Sequence[Span]) -> list[Span]:
        """Each span in turn, unless it clashes with one already taken."""
        taken: list[Span] = []
        for span in spans:
            if not any(self._clash(span, other) for other in taken):
                taken.append(span)
        return sorted(taken)

    def _clash(self, a: Span, b: Span) -> bool:
        if a.end <= b.start or b.end <= a.start:
            return False
        one_inside = (a.start - b.start) * (a.end - b.end) <= 0 and a[:2] != b[:2]
        return not (self.options.nested and one_inside)
