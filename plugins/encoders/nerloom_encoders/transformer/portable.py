"""The transformer's half without torch: words to pieces, and pieces to overlapping windows."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from nerloom.api import Arrays, Features, NerloomError, Portable, Sentence, Setup, mask_of, pad
from nerloom_encoders import TransformerOptions
from nerloom_encoders.memo import Memo
from nerloom_encoders.tokenizer import WordSplitter


class Windows(Portable):
    """Splits words into pieces, and lays these out in windows that the model can take."""

    @classmethod
    def fit(cls, options: TransformerOptions, sentences: Sequence[Sentence]) -> dict[str, int]:
        from nerloom_encoders import pretrained

        config = pretrained.load_config(options.model)
        tokenizer = pretrained.load_tokenizer(options.model, config, options.lowercase)
        limit = pretrained.longest_input(config, tokenizer)
        if (options.window or 0) > limit:
            raise NerloomError(f"encoder.window: {options.model} takes at most {limit} pieces.")
        return {
            "window": options.window or limit,
            "padding": tokenizer.pad_token_id or 0,
            "unknown": tokenizer.unk_token_id or 0,
        }

    def __init__(self, options: TransformerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        if setup.folder:
            self.splitter = WordSplitter.load(setup.folder)
        else:
            self.splitter = WordSplitter.of(options.model, options.lowercase)
        self.prefix, self.suffix = self.splitter.frame()
        self.room = setup.fitted["window"] - len(self.prefix) - len(self.suffix)
        self.padding, self.unknown = setup.fitted["padding"], setup.fitted["unknown"]
        self.pieces_of = Memo(self._split)

    def prepare(self, sentence: Sentence) -> Features:
        by_word = list(map(self.pieces_of.__getitem__, sentence.words))
        pieces = list(chain.from_iterable(by_word))
        windows: list[list[int]] = []
        kept = np.empty((len(pieces), 2), np.int64)
        for start, low, high in _windows(len(pieces), self.room, self.options.overlap):
            kept[low:high, 0] = len(windows)
            kept[low:high, 1] = np.arange(low, high) - start + len(self.prefix)
            windows.append([*self.prefix, *pieces[start : start + self.room], *self.suffix])
        word_ids = np.arange(len(by_word)).repeat(list(map(len, by_word)))
        return {"word_ids": word_ids, "windows": np.array(windows), "kept": kept}

    def collate(self, batch: Sequence[Features]) -> Arrays:
        """`kept` [B, P] says where each piece stands in the flattened windows."""
        windows: list[Any] = []
        kept = []
        for features in batch:
            kept.append(np.add(features["kept"], (len(windows), 0)))
            windows.extend(np.asarray(features["windows"]))
        present = mask_of(list(map(len, windows)))
        return {
            "ids": np.where(present, pad(windows), self.padding),
            "present": present.astype(np.int64),
            "kept": pad(kept) @ (present.shape[1], 1),
        }

    def save(self, folder: Path) -> None:
        self.splitter.save(folder)

    def _split(self, word: str) -> list[int]:
        return self.splitter.split(word) or [self.unknown]


def _windows(length: int, room: int, overlap: float) -> Iterator[tuple[int, int, int]]:
    """Where each window starts, and the range of pieces with more context in it than elsewhere."""
    starts = [*range(0, length - room, room - int(room * overlap)), max(length - room, 0)]
    low = 0
    for start, following in zip(starts, [*starts[1:], None], strict=True):
        high = length if following is None else (start + room + following) // 2
        yield start, low, high
        low = high
