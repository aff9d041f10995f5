"""The decoder's half without torch, which an exported model runs too."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nerloom.api import (
    Features,
    Portable,
    Sentence,
    Setup,
    Span,
    spans_to_tags,
    tags_to_spans,
    without_overlaps,
)
from nerloom_released_decoder import ReleasedDecoderOptions


class PortableReleasedDecoder(Portable):
    """Turns spans into tags, and the likeliest tags into spans."""

    def __init__(self, options: ReleasedDecoderOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.tags = ["O", *(f"{prefix}-{label}" for label in setup.labels for prefix in "BI")]

    def expressible(self, spans: Sequence[Span]) -> Sequence[Span]:
        return without_overlaps(spans)

    def prepare(self, sentence: Sentence) -> Features:
        tags = spans_to_tags(sentence.spans, len(sentence.words))
        return {"tags": [self.tags.index(tag) for tag in tags]}

    def decode(self, scores: NDArray[np.float32], mask: NDArray[np.bool_]) -> list[list[Span]]:
        found = []
        for row, present in zip(scores, mask, strict=True):
            spans = tags_to_spans([self.tags[tag] for tag in row[present].argmax(-1)])
            best = row.max(-1)
            found.append([s._replace(score=math.exp(sum(best[s.start : s.end]))) for s in spans])
        return found
