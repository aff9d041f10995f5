"""The layer that the decoders that give each word one tag begin with."""

from typing import Any

from torch import Tensor, nn

from nerloom.api import Decoder, Setup
from nerloom_decoders import TaggerOptions
from nerloom_decoders.tagger.portable import Tags


class Tagger(Tags, Decoder):
    """A linear layer from each word's state to a score for each tag."""

    def __init__(self, options: TaggerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.dropout = nn.Dropout(options.dropout)
        self.linear = nn.Linear(setup.width, len(self.tags))

    def named_axes(self) -> dict[str, Any]:
        return {"linear.weight": [self.tags], "linear.bias": [self.tags]}

    def emissions(self, states: Tensor) -> Tensor:
        """[B, W, D] -> a score for each tag, [B, W, T], in fp32 whatever the precision before"""
        return self.linear(self.dropout(states)).float()
