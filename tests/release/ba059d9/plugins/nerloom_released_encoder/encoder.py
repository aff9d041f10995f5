"""The encoder's half on torch."""

from torch import Tensor, nn

from nerloom.api import Encoder, Inputs, Setup
from nerloom_released_encoder import ReleasedEncoderOptions
from nerloom_released_encoder.encoder_portable import PortableReleasedEncoder


class ReleasedEncoder(PortableReleasedEncoder, Encoder):
    """Looks each word's embedding up."""

    def __init__(self, options: ReleasedEncoderOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = options.width
        self.embedding = nn.Embedding(len(self.ids) + 1, self.width)

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        """mask [B, P] -> states [B, P, width]"""
        return self.embedding(inputs["ids"])
