"""The encoder's half on torch."""

from torch import Tensor, nn

from nerloom.api import Encoder, Inputs, Setup
from nerloom.authoring.starters import StarterEncoderOptions
from nerloom.authoring.starters.encoder_portable import PortableStarterEncoder


class StarterEncoder(PortableStarterEncoder, Encoder):
    """Looks each word's embedding up."""

    def __init__(self, options: StarterEncoderOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = options.width
        self.embedding = nn.Embedding(len(self.ids) + 1, self.width)

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        """mask [B, P] -> states [B, P, width]"""
        return self.embedding(inputs["ids"])

    def embedder(self) -> nn.Module:
        return self.embedding
