from torch import Tensor, nn

from nerloom.api import Inputs, Mixer, Setup
from nerloom.authoring.starters import StarterMixerOptions


class StarterMixer(Mixer):
    """Adds what a convolution makes of each piece's neighbours."""

    def __init__(self, options: StarterMixerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = setup.width
        self.convolution = nn.Conv1d(self.width, self.width, 2 * options.reach + 1, padding="same")

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """states [B, P, D], mask [B, P] -> states [B, P, width]"""
        # Otherwise the padding would reach a sentence's last pieces.
        states = states * mask.unsqueeze(-1)
        return states + self.convolution(states.mT).mT.relu()
