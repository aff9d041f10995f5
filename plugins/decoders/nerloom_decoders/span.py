"""A biaffine classifier of spans (Yu et al. 2020), over spans of bounded width.

For the span from word i to word j, and each label or none:

    score = s_i' U e_j + u . s_i + v . e_j + b[j - i]
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from nerloom.api import Decoder, Features, Inputs, Sentence, Setup, Span
from nerloom_decoders import SpanOptions

NONE = 0
# Few spans are mentions, so training starts from that belief.
PRIOR = 4.0


class Biaffine(Decoder):
    def __init__(self, options: SpanOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.labels = list(setup.labels)
        classes, hidden = len(self.labels) + 1, options.hidden
        self.dropout = nn.Dropout(options.dropout)
        self.start, self.end = nn.Linear(setup.width, hidden), nn.Linear(setup.width, hidden)
        self.bilinear = nn.Linear(hidden, classes * hidden)  # U, with v as its bias
        self.linear = nn.Linear(hidden, classes, bias=False)
        self.by_width = nn.Parameter(torch.zeros(options.max_width, classes))

    def expressible(self, spans: Sequence[Span]) -> Sequence[Span]:
        narrow = (span for span in spans if span.end - span.start <= self.options.max_width)
        return self._compatible(sorted(narrow, key=lambda span: span.start - span.end))

    def prepare(self, sentence: Sentence) -> Features:
        classes = np.zeros((len(sentence.words), self.options.max_width), np.int16)
        for start, end, label, _ in sentence.spans:
            classes[start, end - start - 1] = self.labels.index(label) + 1
        unknown = [False, *(label in sentence.unannotated for label in self.labels)]
        return {"classes": classes, "unknown": unknown}

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """[B, W, D] -> log probabilities by first word and width, [B, W, max_width, labels + 1]"""
        states = self.dropout(states)
        starts, ends = (nn.functional.gelu(layer(states)) for layer in (self.start, self.end))
        scores = self.bilinear(starts).unflatten(-1, (-1, ends.shape[-1])) @ self._ahead(ends)
        scores = scores.mT.float() + self.linear(starts).unsqueeze(2) + self.by_width
        scores[..., NONE] += PRIOR
        return scores.log_softmax(-1)

    def loss(self, scores: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        given = inputs["classes"].unsqueeze(-1) == torch.arange(scores.shape[-1]).to(mask.device)
        possible = given | (given[..., NONE, None] & inputs["unknown"][:, None, None])
        gold = scores.masked_fill(~possible, -torch.inf).logsumexp(-1)
        return -gold.masked_fill(~self._ahead(mask), 0).sum()

    def decode(self, scores: Tensor, mask: Tensor) -> list[list[Span]]:
        chances, labels = scores[..., NONE + 1 :].exp().max(-1)
        likely = self._ahead(mask) & (chances > self.options.threshold)
        found: list[list[Span]] = [[] for _ in mask]
        columns = likely.nonzero().tolist(), labels[likely].tolist(), chances[likely].tolist()
        for (row, start, extent), label, chance in zip(*columns, strict=True):
            found[row].append(Span(start, start + extent + 1, self.labels[label], chance))
        return [self._compatible(sorted(spans, key=lambda span: -span.score)) for spans in found]

    def _ahead(self, values: Tensor) -> Tensor:
        """[B, W, ...] -> [B, W, ..., max_width]: each word's value, and those of the next ones"""
        width = self.options.max_width
        beyond = values.new_zeros(len(values), width - 1, *values.shape[2:])
        return torch.cat([values, beyond], dim=1).unfold(1, width, 1)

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
