"""A biaffine classifier of spans (Yu et al. 2020), over spans of bounded width.

For the span from word i to word j, and each label or none:

    score = s_i' U e_j + u . s_i + v . e_j + b[j - i]
"""

from itertools import product
from typing import Any

import torch
from torch import Tensor, nn

from nerloom.api import Decoder, Inputs, Setup
from nerloom_decoders import SpanOptions
from nerloom_decoders.span.portable import NONE, Spans

# Few spans are mentions, so training starts from that belief.
PRIOR = 4.0


class Biaffine(Spans, Decoder):
    """Scores each span from its first word, its last word and its width."""

    def __init__(self, options: SpanOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        classes, hidden = len(self.labels) + 1, options.hidden
        self.dropout = nn.Dropout(options.dropout)
        self.start, self.end = nn.Linear(setup.width, hidden), nn.Linear(setup.width, hidden)
        self.bilinear = nn.Linear(hidden, classes * hidden)  # U, with v as its bias
        self.linear = nn.Linear(hidden, classes, bias=False)
        self.by_width = nn.Parameter(torch.zeros(options.max_width, classes))
        self.prior = nn.Buffer(PRIOR * (torch.arange(classes) == NONE), persistent=False)

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """[B, W, D] -> log probabilities by first word and width, [B, W, max_width, labels + 1]"""
        states = self.dropout(states)
        starts, ends = (nn.functional.gelu(layer(states)) for layer in (self.start, self.end))
        rows = self.bilinear(starts).view(*starts.shape[:2], -1, self.options.hidden)
        scores = (self._ahead(ends) @ rows.transpose(2, 3)).float()
        scores = scores + self.linear(starts).unsqueeze(2) + self.by_width + self.prior
        return scores.log_softmax(-1)

    def loss(self, scores: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        classes = torch.arange(scores.shape[-1], device=mask.device)
        given = inputs["classes"].unsqueeze(-1) == classes
        possible = given | (given[..., NONE, None] & inputs["unknown"][:, None, None])
        gold = scores.masked_fill(~possible, -torch.inf).logsumexp(-1)
        return -gold.masked_fill(~self._ahead(mask), 0).sum()

    def named_axes(self) -> dict[str, Any]:
        classes = [None, *self.labels]
        rows = list(product(classes, range(self.options.hidden)))
        bilinear = {"bilinear.weight": [rows], "bilinear.bias": [rows]}
        return bilinear | {"linear.weight": [classes], "by_width": [None, classes]}

    def _ahead(self, values: Tensor) -> Tensor:
        """[B, W, ...] -> [B, W, max_width, ...]: each word's value, and those of the next ones"""
        width = self.options.max_width
        beyond = values.new_zeros(values.shape[0], width - 1, *values.shape[2:])
        longer, length = torch.cat([values, beyond], dim=1), values.shape[1]
        return torch.stack([longer[:, step : step + length] for step in range(width)], dim=2)
