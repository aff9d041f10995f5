from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nerloom.api import NEXT, Features, Inputs, Mixer, Sentence, Setup
from nerloom_rgcn import RGCNOptions


class RGCN(Mixer):
    @classmethod
    def fit(cls, options: RGCNOptions, sentences: Sequence[Sentence]) -> list[str]:
        return sorted({NEXT, *(name for s in sentences if s.parse for name in s.parse.relations)})

    def __init__(self, options: RGCNOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = width = setup.width
        self.ids = {name: index for index, name in enumerate(setup.fitted, 1)}  # 0 is unseen
        self.gates = nn.Embedding(len(self.ids) + 1, 2 * width)
        self.layers = nn.ModuleList(nn.Linear(width, 2 * width) for _ in range(options.layers))

    def prepare(self, sentence: Sentence) -> Features:
        parse = sentence.piece_parse()
        return {"heads": parse.heads, "ids": [self.ids.get(name, 0) for name in parse.relations]}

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
