"""The decoder's half on torch."""

from torch import Tensor, nn

from nerloom.api import Decoder, Inputs, Setup
from nerloom_released_decoder import ReleasedDecoderOptions
from nerloom_released_decoder.decoder_portable import PortableReleasedDecoder


class ReleasedDecoder(PortableReleasedDecoder, Decoder):
    """Scores each word's tags with one linear layer."""

    def __init__(self, options: ReleasedDecoderOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.linear = nn.Linear(setup.width, len(self.tags), options.bias)

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """states [B, W, D] -> log probabilities [B, W, tags]"""
        return self.linear(states).log_softmax(-1)

    def loss(self, scores: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        return nn.functional.nll_loss(scores[mask], inputs["tags"][mask], reduction="sum")
