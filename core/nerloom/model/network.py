"""The trainable stages in a row: encoder, mixers, pooling to words, decoder."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nerloom.contracts.stages import Decoder, Encoder, Features, Inputs, Mixer, Stage, pad
from nerloom.documents.sentence import Sentence, Span
from nerloom.errors import NerloomError


class Example(NamedTuple):
    """One prepared sentence."""

    n_pieces: int
    first_pieces: NDArray[np.int64]
    features: list[Features]
    """One for each stage."""


class Batch(NamedTuple):
    piece_mask: Tensor
    word_mask: Tensor
    first_pieces: Tensor
    inputs: list[Inputs]


class Network(nn.Module):
    def __init__(self, encoder: Encoder, mixers: Sequence[Mixer], decoder: Decoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.mixers = nn.ModuleList(mixers)
        self.decoder = decoder
        self.stages: list[Stage] = [encoder, *mixers, decoder]
        # Tells the device, even when no stage has weights.
        self.anchor = nn.Buffer(torch.empty(0), persistent=False)

    def prepare(self, sentence: Sentence) -> Example:
        encoded = self.encoder.prepare(sentence)
        word_ids = np.asarray(encoded.get("word_ids", range(len(sentence.words))))
        words, first_pieces = np.unique(word_ids, return_index=True)
        if words.tolist() != list(range(len(sentence.words))) or (np.diff(word_ids) < 0).any():
            name = type(self.encoder).__name__
            raise NerloomError(f"{name} must give each word at least one piece, in order.")
        sentence = replace(sentence, word_ids=word_ids.tolist())
        features = [encoded, *(stage.prepare(sentence) for stage in self.stages[1:])]
        return Example(len(word_ids), first_pieces, features)

    def collate(self, examples: Sequence[Example]) -> Batch:
        device = self.anchor.device
        inputs: list[Inputs] = []
        for index, stage in enumerate(self.stages):
            collated = stage.collate([example.features[index] for example in examples])
            inputs.append({name: tensor.to(device) for name, tensor in collated.items()})
        return Batch(
            _mask([example.n_pieces for example in examples]).to(device),
            _mask([len(example.first_pieces) for example in examples]).to(device),
            pad([example.first_pieces for example in examples]).to(device),
            inputs,
        )

    def scores(self, batch: Batch) -> Any:
        states = self.encoder(batch.piece_mask, batch.inputs[0])
        for mixer, inputs in zip(self.mixers, batch.inputs[1:-1], strict=True):
            states = mixer(states, batch.piece_mask, inputs)
        words = states.take_along_dim(batch.first_pieces.unsqueeze(-1), dim=1)
        return self.decoder(words, batch.word_mask, batch.inputs[-1])

    def forward(self, batch: Batch) -> Tensor:
        """The loss, summed over the batch."""
        return self.decoder.loss(self.scores(batch), batch.word_mask, batch.inputs[-1])

    @torch.no_grad()
    def predict(self, examples: Sequence[Example], batch_pieces: int) -> list[Sequence[Span]]:
        """The spans of each example, in batches of like length within a budget of pieces."""
        self.eval()
        order = sorted(range(len(examples)), key=lambda i: examples[i].n_pieces, reverse=True)
        found: dict[int, Sequence[Span]] = {}
        while len(found) < len(order):
            size = max(1, batch_pieces // examples[order[len(found)]].n_pieces)
            chosen = order[len(found) : len(found) + size]
            batch = self.collate([examples[i] for i in chosen])
            spans = self.decoder.decode(self.scores(batch), batch.word_mask)
            found.update(zip(chosen, spans, strict=True))
        return [found[i] for i in range(len(examples))]


def _mask(lengths: Sequence[int]) -> Tensor:
    return torch.arange(max(lengths)) < torch.tensor(lengths).unsqueeze(1)
