"""Each word on its own: an embedding, a convolution over its spelling, and static vectors."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from nerloom.api import Encoder, Features, Inputs, Sentence, Setup, pad
from nerloom_encoders import LexicalOptions
from nerloom_encoders.vectors import StaticVectors, bags, pool

UNKNOWN = 0
WINDOW, BYTE_WIDTH = 4, 24
# Bytes that UTF-8 never uses mark a word's edges.
START, END = b"\xfe", b"\xff\xff"
# Of a longer word, such as a gene sequence, the convolution sees so many bytes from each end.
REACH = 24


class Lexical(Encoder):
    @classmethod
    def check(cls, options: LexicalOptions) -> None:
        if options.vectors:
            StaticVectors.check(options.vectors)

    @classmethod
    def fit(cls, options: LexicalOptions, sentences: Sequence[Sentence]) -> list[str]:
        counts = Counter(_form(word) for sentence in sentences for word in sentence.words)
        return [form for form, count in counts.most_common() if count >= options.min_count]

    def __init__(self, options: LexicalOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.vocabulary = {form: index for index, form in enumerate(setup.fitted, UNKNOWN + 1)}
        self.embedding = nn.Embedding(len(self.vocabulary) + 1, options.embedding)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.bytes = nn.Embedding(256, BYTE_WIDTH)
        self.filters = nn.Linear(WINDOW * BYTE_WIDTH, options.filters)
        self.width = options.embedding + options.filters
        self.vectors = None
        if options.vectors:
            self.vectors = StaticVectors(options.vectors, options.vector_width, setup.folder)
            self.width += options.vector_width

    def prepare(self, sentence: Sentence) -> Features:
        return {"words": np.array(sentence.words, object)}

    def collate(self, batch: Sequence[Features]) -> Inputs:
        """Each distinct word is described once, and `places` [B, W] says where it stands."""
        distinct: dict[str, int] = {}
        places = [
            [distinct.setdefault(word, len(distinct)) for word in np.asarray(features["words"])]
            for features in batch
        ]
        spellings = list(map(_spelling, distinct))
        letters = np.frombuffer(b"".join(spellings), np.uint8).astype(np.int64)
        counts = np.array([len(spelling) - WINDOW + 1 for spelling in spellings])
        # Each word's windows stop short of the next word.
        firsts = np.arange(counts.sum()) + (WINDOW - 1) * np.arange(len(counts)).repeat(counts)
        return {
            "places": pad(places),
            "ids": torch.tensor([self.vocabulary.get(_form(word), UNKNOWN) for word in distinct]),
            "windows": torch.from_numpy(letters[firsts[:, None] + np.arange(WINDOW)]),
            "window_bags": bags(counts),
            **(self.vectors.collate(list(distinct)) if self.vectors else {}),
        }

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        windows = self.filters(self.bytes(inputs["windows"]).flatten(1))
        parts = [pool(windows, inputs["window_bags"], "max").tanh()]
        if self.vectors:
            parts.append(self.vectors(inputs))
        ids = inputs["ids"][inputs["places"]]
        if self.training:
            forgotten = torch.rand(ids.shape, device=ids.device) < self.options.word_dropout
            ids = ids.masked_fill(forgotten, UNKNOWN)
        spelt = nn.functional.embedding(inputs["places"], torch.cat(parts, dim=-1))
        return torch.cat([self.embedding(ids), spelt], dim=-1)

    def save(self, folder: Path) -> None:
        if self.vectors:
            self.vectors.save(folder)


def _form(word: str) -> str:
    return re.sub(r"\d", "0", word.lower())


def _spelling(word: str) -> bytes:
    letters = word.encode()
    if len(letters) > 2 * REACH:
        letters = letters[:REACH] + letters[-REACH:]
    return (START + letters + END).ljust(WINDOW, END[:1])
