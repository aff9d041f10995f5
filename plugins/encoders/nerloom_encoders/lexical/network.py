"""Each word on its own: an embedding, a convolution over its spelling, and static vectors."""

import torch
from torch import Tensor, nn

from nerloom.api import Encoder, Inputs, Setup
from nerloom_encoders import BIOMEDICAL, LexicalOptions
from nerloom_encoders.lexical.portable import UNKNOWN, WINDOW, Spellings
from nerloom_encoders.lexical.vectors import STEPS, StaticVectors

BYTE_WIDTH = 24


class Lexical(Spellings, Encoder):
    """Joins a word's embedding, spelling and static vector."""

    words_kept = 15_000

    @classmethod
    def check(cls, options: LexicalOptions) -> None:
        for source in options.vector_sources():
            if source != BIOMEDICAL:
                StaticVectors.check(source)

    def __init__(self, options: LexicalOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.embedding = nn.Embedding(len(self.vocabulary) + 1, options.embedding)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.bytes = nn.Embedding(256, BYTE_WIDTH)
        self.filters = nn.Linear(WINDOW * BYTE_WIDTH, options.filters)
        self.dropout = nn.Dropout(options.dropout)
        vector_width = sum(vectors.width for vectors in self.vectors)
        joined = options.embedding + options.filters + vector_width
        self.width = options.width or joined
        self.projection = nn.Linear(joined, self.width) if options.width else nn.Identity()

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        """Everything but the last step runs once for each distinct word."""
        ids = inputs["ids"]
        if self.training:
            forgotten = torch.rand(ids.shape, device=ids.device) < self.options.word_dropout
            ids = ids.masked_fill(forgotten, UNKNOWN)
        windows = self.filters(self.bytes(inputs["windows"]).flatten(1))
        spelling = nn.functional.embedding(inputs["own_windows"], windows).amax(1).relu()
        words = torch.cat([self.embedding(ids), spelling, inputs["vectors"] / STEPS], dim=-1)
        return nn.functional.embedding(inputs["places"], self.projection(self.dropout(words)))

    def embedder(self) -> nn.Module:
        return self.dropout
