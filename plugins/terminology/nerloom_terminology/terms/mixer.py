"""Appends a projection of each piece's values to its state."""

import torch
from torch import Tensor, nn

from nerloom.api import Inputs, Mixer, Setup
from nerloom_terminology import TermsOptions
from nerloom_terminology.terms.matcher import ON
from nerloom_terminology.terms.values import TermValues


class Terms(TermValues, Mixer):
    """Dictionary features for any encoder."""

    def __init__(self, options: TermsOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.project = nn.Linear(self.n_values, options.width)
        self.width = setup.width + options.width

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        values = inputs["values"].to(self.project.weight.dtype) / ON
        if self.training:
            # So that the network still finds the names that the terminology lacks.
            values = values * (torch.rand_like(values[..., :1]) >= self.options.dropout)
        return torch.cat([states, self.project(values).to(states.dtype)], dim=-1)
