import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from nerloom.api import (
    Decoder,
    Features,
    Inputs,
    Sentence,
    Setup,
    Span,
    spans_to_tags,
    tags_to_spans,
    without_overlaps,
)
from released_plugin import StarterDecoderOptions


class StarterDecoder(Decoder):
    def __init__(self, options: StarterDecoderOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.tags = ["O", *(f"{prefix}-{label}" for label in setup.labels for prefix in "BI")]
        self.linear = nn.Linear(setup.width, len(self.tags), options.bias)

    def expressible(self, spans: Sequence[Span]) -> Sequence[Span]:
        return without_overlaps(spans)

    def prepare(self, sentence: Sentence) -> Features:
        tags = spans_to_tags(sentence.spans, len(sentence.words))
        return {"tags": [self.tags.index(tag) for tag in tags]}

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """states [B, W, D] -> log probabilities [B, W, tags]"""
        return self.linear(states).log_softmax(-1)

    def loss(self, scores: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        return nn.functional.nll_loss(scores[mask], inputs["tags"][mask], reduction="sum")

    def decode(self, scores: NDArray[np.float32], mask: NDArray[np.bool_]) -> list[list[Span]]:
        found = []
        for row, present in zip(scores, mask, strict=True):
            spans = tags_to_spans([self.tags[tag] for tag in row[present].argmax(-1)])
            best = row.max(-1)
            found.append([s._replace(score=math.exp(sum(best[s.start : s.end]))) for s in spans])
        return found
