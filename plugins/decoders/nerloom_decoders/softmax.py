"""A softmax over tags, word by word."""

import math

from torch import Tensor, nn

from nerloom.api import Inputs, Span
from nerloom_decoders.tagger import Tagger


class Softmax(Tagger):
    def loss(self, scores: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        if "possible" in inputs:
            possible = scores.masked_fill(~inputs["possible"], -math.inf)
            losses = scores.logsumexp(-1) - possible.logsumexp(-1)
        else:
            losses = nn.functional.cross_entropy(scores.mT, inputs["tags"], reduction="none")
        return losses.masked_fill(~mask, 0).sum()

    def decode(self, scores: Tensor, mask: Tensor) -> list[list[Span]]:
        chances, paths = scores.softmax(-1).max(-1)
        rows = zip(paths.tolist(), chances.tolist(), mask.sum(1).tolist(), strict=True)
        return [
            [
                s._replace(score=math.prod(chance[s.start : s.end]))
                for s in self.spans(path[:length])
            ]
            for path, chance, length in rows
        ]
