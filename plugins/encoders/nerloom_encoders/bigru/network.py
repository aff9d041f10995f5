"""GRU-SCANET's encoder."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from nerloom.api import Encoder, Inputs, Setup
from nerloom_encoders import BiGRUOptions
from nerloom_encoders.bigru.portable import Vocabulary


class BiGRU(Vocabulary, Encoder):
    """Embeddings and positions, then a bidirectional GRU."""

    def __init__(self, options: BiGRUOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = 2 * options.hidden
        self.embedding = nn.Embedding(len(self.vocabulary) + 1, options.embedding)
        self.dropout = nn.Dropout(options.dropout)
        self.gru = nn.GRU(
            options.embedding, options.hidden, options.layers, batch_first=True, bidirectional=True
        )

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        words = self.embedding(inputs["ids"])
        words = self.dropout(words + sinusoids(*words.shape[1:], device=words.device))
        # Unpacked, the padding would leak into the backward direction.
        packed = pack_padded_sequence(words, mask.sum(1).cpu(), True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.gru(packed)[0], True, total_length=mask.shape[1])
        return self.dropout(states)

    def embedder(self) -> nn.Module:
        return self.embedding


def sinusoids(length: int, width: int, *, device: torch.device | None = None) -> Tensor:
    """[length, width]: sin(t / 10000^(2k / width)) at 2k, and the cosine at 2k + 1."""
    rates = 10000 ** (-torch.arange(0, width, 2, device=device) / width)
    angles = torch.arange(length, device=device).unsqueeze(1) * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width]
