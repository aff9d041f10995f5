"""A softmax over tags, word by word."""

import math

from torch import Tensor, nn

from nerloom.api import Inputs
from nerloom_decoders.softmax.portable import LikeliestTags
from nerloom_decoders.tagger.network import Tagger


class Softmax(LikeliestTags, Tagger):
    """Learns each word's tag by cross-entropy."""

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        return self.emissions(states)

    def loss(self, scores: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        if "possible" in inputs:
            possible = scores.masked_fill(~inputs["possible"], -math.inf)
            losses = scores.logsumexp(-1) - possible.logsumexp(-1)
        else:
            losses = nn.functional.cross_entropy(scores.mT, inputs["tags"], reduction="none")
        return losses.masked_fill(~mask, 0).sum()
