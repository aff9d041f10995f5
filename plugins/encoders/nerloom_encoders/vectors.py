"""Static word vectors from a transformer's table of wordpieces, kept as one byte a value."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from tokenizers import Tokenizer
from torch import Tensor, nn

from nerloom.api import Inputs, NerloomError

TOKENIZER = "tokenizer.json"
# Each column has a standard deviation of 1, so a byte reaches four of them either way.
STEPS = 32
CACHED_WORDS = 100_000


class StaticVectors(nn.Module):
    """A word's vector is the mean of its pieces'. Only a new model needs transformers."""

    @staticmethod
    def check(model: str) -> None:
        from nerloom_encoders import pretrained

        pretrained.load_config(model, option="vectors")

    def __init__(self, model: str, width: int, saved: Path | None) -> None:
        super().__init__()
        if saved:
            self.tokenizer = _load_tokenizer(saved / TOKENIZER)
            table = torch.zeros(self.tokenizer.get_vocab_size(), width, dtype=torch.int8)
        else:
            self.tokenizer, table = _distil(model, width)
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is just text
        self.table = nn.Buffer(table)
        self.pieces_of = lru_cache(CACHED_WORDS)(self._split)

    def collate(self, words: Sequence[str]) -> Inputs:
        split = list(map(self.pieces_of, words))
        pieces = torch.tensor([piece for pieces in split for piece in pieces], dtype=torch.long)
        return {"pieces": pieces, "piece_bags": bags(list(map(len, split)))}

    def forward(self, inputs: Inputs) -> Tensor:
        return pool(self.table[inputs["pieces"]] / STEPS, inputs["piece_bags"], "mean")

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / TOKENIZER), pretty=False)

    def _split(self, word: str) -> list[int]:
        return self.tokenizer.encode([word], is_pretokenized=True, add_special_tokens=False).ids


def bags(sizes: ArrayLike) -> Tensor:
    """Where each of some consecutive groups starts."""
    return torch.from_numpy(np.cumsum(sizes) - sizes)


def pool(rows: Tensor, starts: Tensor, mode: str) -> Tensor:
    """rows [N, D] -> the mean or max of each group, [len(starts), D]; zeros for an empty one"""
    every = torch.arange(len(rows), device=rows.device)
    return nn.functional.embedding_bag(every, rows.float(), starts, mode=mode)


def _load_tokenizer(path: Path) -> Tokenizer:
    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # tokenizers raises nothing narrower
        raise NerloomError(f"{path}: damaged or missing ({error}). Copy the model again.") from None


def _distil(model: str, width: int) -> tuple[Tokenizer, Tensor]:
    """The model's tokenizer, and the principal components of its table."""
    from nerloom_encoders import pretrained

    config = pretrained.load_config(model)
    tokenizer = pretrained.load_tokenizer(model, config, None).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    table = pretrained.load_network(model, config).get_input_embeddings().weight.detach()
    table = table[: tokenizer.get_vocab_size()]
    if width > min(table.shape):
        raise NerloomError(f"encoder.vector_width: {model} has at most {min(table.shape)}.")
    components = torch.linalg.svd(table - table.mean(0), full_matrices=False).U[:, :width]
    return tokenizer, (STEPS * components / components.std()).round().clamp(-127, 127).char()
