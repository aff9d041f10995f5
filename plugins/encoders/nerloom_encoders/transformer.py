"""A pretrained transformer over overlapping windows."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from nerloom.api import Encoder, Features, Inputs, NerloomError, Sentence, Setup, pad
from nerloom_encoders import TransformerOptions, pretrained


class Transformer(Encoder):
    @classmethod
    def check(cls, options: TransformerOptions) -> None:
        pretrained.load_config(options.model)

    def __init__(self, options: TransformerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        if setup.folder:
            self.tokenizer, self.network = pretrained.load_saved(setup.folder)
        else:
            config = pretrained.load_config(options.model)
            self.tokenizer = pretrained.load_tokenizer(options.model, config, options.lowercase)
            self.network = pretrained.load_network(options.model, config)
        self.width = self.network.config.hidden_size
        for name, weight in self.network.named_parameters():
            weight.requires_grad = not options.frozen and not name.startswith("pooler")

        probe = self.tokenizer(["a"], is_split_into_words=True)
        inside = [place for place, word in enumerate(probe.word_ids()) if word is not None]
        self.prefix = probe["input_ids"][: inside[0]]
        self.suffix = probe["input_ids"][inside[-1] + 1 :]
        limit = _longest_input(self.network, self.tokenizer)
        if (options.window or 0) > limit:
            raise NerloomError(f"encoder.window: {options.model} takes at most {limit} pieces.")
        self.room = (options.window or limit) - len(self.prefix) - len(self.suffix)

    def prepare(self, sentence: Sentence) -> Features:
        pieces, word_ids = self._split(sentence.words)
        windows, kept = [], []
        for start, keep in _windows(len(pieces), self.room, self.options.overlap):
            windows.append([*self.prefix, *pieces[start : start + self.room], *self.suffix])
            kept += [(len(windows) - 1, len(self.prefix) + piece - start) for piece in keep]
        return {"word_ids": word_ids, "windows": np.array(windows), "kept": np.array(kept)}

    def collate(self, batch: Sequence[Features]) -> Inputs:
        windows: list[Any] = []
        kept = []
        for features in batch:
            kept.append(np.add(features["kept"], (len(windows), 0)))
            windows.extend(np.asarray(features["windows"]))
        present = pad([np.ones(len(window), bool) for window in windows])
        ids = pad(windows).masked_fill(~present, self.tokenizer.pad_token_id or 0)
        return {"ids": ids, "present": present, "kept": pad(kept)}

    def forward(self, mask: Tensor, inputs: Inputs) -> Tensor:
        output = self.network(input_ids=inputs["ids"], attention_mask=inputs["present"].long())
        window, position = inputs["kept"].unbind(-1)
        states = output.last_hidden_state
        # Unlike indexing, this gather has a backward pass that is repeatable on several threads.
        flat = states.flatten(0, 1).index_select(0, (window * states.shape[1] + position).flatten())
        return torch.unflatten(flat, 0, mask.shape)

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and not self.options.frozen)

    def pretrained_parameters(self) -> Iterable[nn.Parameter]:
        return self.network.parameters()

    def save(self, folder: Path) -> None:
        self.network.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _split(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        encoded = self.tokenizer(
            list(words),
            is_split_into_words=True,
            add_special_tokens=False,
            split_special_tokens=True,  # "[SEP]" in a user's text is just text
            verbose=False,
        )
        by_word: list[list[int]] = [[] for _ in words]
        for piece, word in zip(encoded["input_ids"], encoded.word_ids(), strict=True):
            by_word[word].append(piece)
        # Some characters, such as the zero-width space, give no piece at all.
        by_word = [pieces or [self.tokenizer.unk_token_id or 0] for pieces in by_word]
        word_ids = [word for word, pieces in enumerate(by_word) for _ in pieces]
        return [piece for pieces in by_word for piece in pieces], word_ids


def _windows(length: int, room: int, overlap: float) -> Iterator[tuple[int, range]]:
    """Where each window starts, and the pieces that have more context in it than in any other."""
    starts = [*range(0, length - room, room - int(room * overlap)), max(length - room, 0)]
    low = 0
    for start, following in zip(starts, [*starts[1:], None], strict=True):
        high = length if following is None else (start + room + following) // 2
        yield start, range(low, high)
        low = high


def _longest_input(network: Any, tokenizer: Any) -> int:
    positions = getattr(network.config, "max_position_embeddings", 512)
    table = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    # RoBERTa's positions start after its padding index.
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1
    return min(positions, tokenizer.model_max_length)
