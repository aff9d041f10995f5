"""GRU-SCANET's attention block, which is the encoder layer of Vaswani et al. (2017)."""

import math

import torch
from torch import Tensor, nn

from nerloom.api import Inputs, Mixer, Setup
from nerloom_graph import AttentionOptions


class Attention(Mixer):
    """Lets each piece attend to every other of its sentence."""

    def __init__(self, options: AttentionOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = options.width or math.ceil(setup.width / options.heads) * options.heads
        same = setup.width == self.width
        self.projection = nn.Identity() if same else nn.Linear(setup.width, self.width)
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(
                self.width, options.heads, options.feed_forward, options.dropout, batch_first=True
            )
            for _ in range(options.layers)
        )

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        states = self.projection(states)
        for block in self.blocks:
            states = block(states, src_key_padding_mask=~mask)
        return states

    def attention_weights(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        states, weights = self.projection(states), []
        for block in self.blocks:
            attention = block.get_submodule("self_attn")
            weights.append(attention(states, states, states, average_attn_weights=False)[1])
            states = block(states)
        return torch.cat(weights)
