"""Appends BioByGANS's syntax values to each piece's state."""

import torch
from torch import Tensor

from nerloom.api import Inputs, Mixer, Setup
from nerloom_graph import SyntaxOptions
from nerloom_graph.syntax_features.portable import SyntaxValues


class SyntaxFeatures(SyntaxValues, Mixer):
    """Has no weights: it only widens the states."""

    def __init__(self, options: SyntaxOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = setup.width + self.n_values

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        return torch.cat([states, inputs["values"].to(states.dtype)], dim=-1)
