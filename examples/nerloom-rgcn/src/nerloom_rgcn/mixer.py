"""The mixer's half on torch."""

import torch
from torch import Tensor, nn

from nerloom.api import Inputs, Mixer, Setup
from nerloom_rgcn import RGCNOptions
from nerloom_rgcn.portable import Relations


class RGCN(Relations, Mixer):
    """Passes gated messages up and down each edge."""

    def __init__(self, options: RGCNOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = width = setup.width
        self.gates = nn.Embedding(len(self.ids) + 1, 2 * width)
        self.layers = nn.ModuleList(nn.Linear(width, 2 * width) for _ in range(options.layers))

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """states [B, P, D], mask [B, P] -> [B, P, D]"""
        heads = inputs["heads"].unsqueeze(-1).expand_as(states)
        # A gate of zero keeps padding from sending messages.
        gates = self.gates(inputs["ids"]).sigmoid() * mask.unsqueeze(-1)
        gate_up, gate_down = gates.chunk(2, dim=-1)
        for layer in self.layers:
            up, down = layer(states).chunk(2, dim=-1)
            from_head = gate_down * down.gather(1, heads)
            states = states + torch.relu(from_head.scatter_add(1, heads, gate_up * up))
        return states
