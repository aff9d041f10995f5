"""The transformer's half without torch: words to pieces, and pieces to overlapping windows."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from nerloom.api import (
    Arrays,
    Features,
    Memo,
    NerloomError,
    Portable,
    Sentence,
    Setup,
    mask_of,
    pad,
)
from nerloom_encoders import TransformerOptions
from nerloom_encoders.tokenizer import WordSplitter

log = logging.getLogger("nerloom")
WORDS_KEPT = 50_000


class Windows(Portable):
    """Splits words into pieces, and lays these out in windows that the model can take."""

    @classmethod
    def fit(cls, options: TransformerOptions, sentences: Sequence[Sentence]) -> dict[str, int]:
        from nerloom_encoders import pretrained

        model, revision = options.model, options.revision
        config = pretrained.load_config(model, revision=revision)
        tokenizer = pretrained.load_tokenizer(model, config, options.lowercase, revision)
        limit = pretrained.longest_input(config, tokenizer)
        if (options.window or 0) > limit:
            raise NerloomError(f"encoder.window: {model} takes at most {limit} pieces.")
        if options.context and sentences and not any(s.number for s in sentences):
            log.warning("`context` finds none, as each training document is a single sentence.")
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
            self.splitter = WordSplitter.of(options.model, options.lowercase, options.revision)
        self.prefix, self.suffix = self.splitter.frame()
        self.room = setup.fitted["window"] - len(self.prefix) - len(self.suffix)
        self.padding, self.unknown = setup.fitted["padding"], setup.fitted["unknown"]
        self.spaced = self.unspaced = Memo(partial(_split, self.splitter, self.unknown), WORDS_KEPT)
        if options.spacing != "words":
            unspaced = self.splitter.unspaced()
            self.unspaced = Memo(partial(_split, unspaced, self.unknown), WORDS_KEPT)

    def prepare(self, sentence: Sentence) -> Features:
        """`kept` [P, 2] is the window of each piece of the sentence, and its place there."""
        by_word = self._by_word(sentence)
        own = list(chain.from_iterable(by_word))
        before, after = self._context(sentence, self.room - len(own))
        pieces = [*before, *own, *after]
        windows: list[list[int]] = []
        places = np.empty((len(pieces), 2), np.int64)
        for start, low, high in _windows(len(pieces), self.room, self.options.overlap):
            places[low:high, 0] = len(windows)
            places[low:high, 1] = np.arange(low, high) - start + len(self.prefix)
            windows.append([*self.prefix, *pieces[start : start + self.room], *self.suffix])
        return {
            "word_ids": np.arange(len(by_word)).repeat(list(map(len, by_word))),
            "windows": np.array(windows),
            "kept": places[len(before) : len(before) + len(own)],
        }

    def batch_cost(self, features: Features) -> int:
        return np.size(features["windows"]) if self.options.context else 0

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

    def _by_word(self, sentence: Sentence) -> list[list[int]]:
        by_word = list(map(self.spaced.__getitem__, sentence.words))
        if self.unspaced is not self.spaced:
            for index, ((_, end), (start, _)) in enumerate(pairwise(sentence.offsets), 1):
                if start == end:
                    by_word[index] = self.unspaced[sentence.words[index]]
        if self.options.spacing == "exact":
            by_word[0] = self.unspaced[sentence.words[0]]
        return by_word

    def _context(self, sentence: Sentence, spare: int) -> tuple[list[int], list[int]]:
        """The pieces on each side, as far as the sentence leaves room for them in its window."""
        reach = min(self.options.context, spare)
        if reach <= 0 or _is_stretch(sentence):
            return [], []
        backwards = (self._pieces(earlier)[::-1] for earlier in sentence.before())
        before, after = _first(reach, backwards), _first(reach, map(self._pieces, sentence.after()))
        n_before = min(len(before), max(spare // 2, spare - len(after)))
        return before[:n_before][::-1], after[: spare - n_before]

    def _pieces(self, sentence: Sentence) -> list[int]:
        return list(chain.from_iterable(self._by_word(sentence)))


def _split(splitter: WordSplitter, unknown: int, word: str) -> list[int]:
    return splitter.split(word) or [unknown]


def _first(count: int, rows: Iterable[list[int]]) -> list[int]:
    return list(islice(chain.from_iterable(rows), count))


def _is_stretch(sentence: Sentence) -> bool:
    """A window of a very long sentence overlaps the next, and does not adjoin other sentences."""
    rows = sentence.document and sentence.document.words
    return bool(rows and 0 < len(sentence.offsets) < len(rows[sentence.number]))


def _windows(length: int, room: int, overlap: float) -> Iterator[tuple[int, int, int]]:
    """Where each window starts, and the range of pieces with more context in it than elsewhere."""
    starts = [*range(0, length - room, room - int(room * overlap)), max(length - room, 0)]
    low = 0
    for start, following in zip(starts, [*starts[1:], None], strict=True):
        high = length if following is None else (start + room + following) // 2
        yield start, low, high
        low = high
