"""The lexical encoder's half without torch: what it needs to know of each word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from nerloom.api import Arrays, BatchMemo, Features, Portable, Sentence, Setup, mask_of, numbered
from nerloom_encoders import BIOMEDICAL, LexicalOptions
from nerloom_encoders.lexical.subwords import SubwordVectors
from nerloom_encoders.lexical.vectors import TABLE, StaticVectors

UNKNOWN = 0
WINDOW = 4
# Bytes that UTF-8 never uses mark a word's edges.
START, END = b"\xfe", b"\xff\xff"
# Of a longer word, such as a gene sequence, the convolution sees so many bytes from each end.
REACH = 12

Description = tuple[int, bytes, bytes]
"""A word's number, its spelling and its static vector."""

_DIGIT = re.compile(r"\d")


class Spellings(Portable):
    """Gives each distinct word of a batch its number, its bytes and its static vector."""

    context_free = True
    words_kept = 2_000
    """Few, as an export remembers the words' states and seldom asks twice."""

    @classmethod
    def fit(cls, options: LexicalOptions, sentences: Sequence[Sentence]) -> list[str]:
        counts = Counter(_form(word) for sentence in sentences for word in sentence.words)
        return [form for form, seen in counts.most_common() if seen >= options.min_count]

    def __init__(self, options: LexicalOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.vocabulary = {form: index for index, form in enumerate(setup.fitted, UNKNOWN + 1)}
        self.vectors = [
            _vectors(source, options, setup.folder and _place(setup.folder, number))
            for number, source in enumerate(options.vector_sources())
        ]
        self.known = BatchMemo(self._described, self.words_kept)

    def prepare(self, sentence: Sentence) -> Features:
        return {"words": sentence.words}

    def collate(self, batch: Sequence[Features]) -> Arrays:
        """Each distinct word is described once, and `places` [B, W] says where it stands."""
        rows: list[Any] = [features["words"] for features in batch]
        mask = mask_of(list(map(len, rows)))
        places = np.zeros(mask.shape, np.int64)
        distinct, places[mask] = numbered(chain.from_iterable(rows))
        ids, spellings, vectors = zip(*self.known.of(distinct), strict=True)
        letters = np.frombuffer(b"".join(spellings), np.uint8).astype(np.int64)
        sizes = np.fromiter(map(len, spellings), np.int64) - WINDOW + 1
        # Each word's windows stop short of the next word.
        firsts = np.arange(sizes.sum()) + (WINDOW - 1) * np.arange(len(sizes)).repeat(sizes)
        # A shorter word repeats its last window, which changes no maximum.
        own = np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
        return {
            "places": places,
            "ids": np.array(ids),
            "windows": letters[firsts[:, None] + np.arange(WINDOW)],
            "own_windows": own + (sizes.cumsum() - sizes)[:, None],
            "vectors": np.frombuffer(bytearray().join(vectors), np.int8).reshape(len(ids), -1),
        }

    def save(self, folder: Path) -> None:
        for number, vectors in enumerate(self.vectors):
            _place(folder, number).mkdir(exist_ok=True)
            vectors.save(_place(folder, number))

    def _described(self, words: Sequence[str]) -> Iterator[Description]:
        tables = [np.zeros((len(words), 0), np.int8), *(v.of(words) for v in self.vectors)]
        for word, vector in zip(words, np.hstack(tables), strict=True):
            yield self.vocabulary.get(_form(word), UNKNOWN), _spelling(word), vector.tobytes()


def _vectors(
    source: str, options: LexicalOptions, folder: Path | None
) -> StaticVectors | SubwordVectors:
    if source == BIOMEDICAL and not (folder and (folder / TABLE).exists()):
        return SubwordVectors.load(folder, options.vector_width)
    return StaticVectors.load(folder) if folder else StaticVectors.new(source, options)


def _place(folder: Path, number: int) -> Path:
    """Where a saved encoder has the vectors of each source."""
    return folder / str(number) if number else folder


def _spelling(word: str) -> bytes:
    letters = word.encode()
    if len(letters) > 2 * REACH:
        letters = letters[:REACH] + letters[-REACH:]
    return START + letters + END


def _form(word: str) -> str:
    return _DIGIT.sub("0", word.lower())
