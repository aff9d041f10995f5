"""Appends a learned vector for each sentence's corpus, much as AIONER does (Luo et al. 2023)."""

import torch
from torch import Tensor, nn

from nerloom.api import Inputs, Mixer, Setup
from nerloom_graph import CorpusOptions
from nerloom_graph.corpus.portable import CorpusNumbers


class Corpus(CorpusNumbers, Mixer):
    """Lets a network learn conventions that differ, and answer in one of them."""

    def __init__(self, options: CorpusOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.embedding = nn.Embedding(len(self.numbers), options.width)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.width = setup.width + options.width

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        vectors = self.embedding(inputs["corpus"])  # [B, 1, width]
        if self.training:
            # So that what one corpus teaches also holds for the others.
            vectors = vectors * (torch.rand_like(vectors[..., :1]) >= self.options.dropout)
        return torch.cat([states, (vectors * mask.unsqueeze(-1)).to(states.dtype)], dim=-1)
