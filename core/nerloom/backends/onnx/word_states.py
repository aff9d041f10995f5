"""In an export, a context-free encoder is a graph of its own, which sees each word once."""

from collections.abc import Sequence
from itertools import chain, filterfalse
from typing import Any

import numpy as np

from nerloom.backends.onnx.session import Session
from nerloom.contracts.portable import Arrays, Features, Portable
from nerloom.documents.sentence import Sentence

STATES = "word_states"
"""The one input that the network's graph then has in the encoder's place."""
BYTES_KEPT = 24 * 2**20
# New words are encoded so many at a time, as one sentence.
AT_ONCE = 128


class WordStates(Portable):
    """Stands in for the encoder, and collates the states that it has given the words."""

    def __init__(self, encoder: Portable, session: Session) -> None:
        self.encoder, self.session = encoder, session
        self.known: dict[str, bytes] = {}

    def prepare(self, sentence: Sentence) -> Features:
        return {"words": sentence.words}

    def collate(self, batch: Sequence[Features]) -> Arrays:
        rows: list[Any] = [features["words"] for features in batch]
        longest = max(map(len, rows))
        # Padding may hold any state, so it repeats the row's first word.
        words = list(chain.from_iterable([*row, *row[:1] * (longest - len(row))] for row in rows))
        known = self.known
        new = list(dict.fromkeys(filterfalse(known.__contains__, words)))
        for start in range(0, len(new), AT_ONCE):
            known.update(self._encoded(new[start : start + AT_ONCE]))
        states = np.frombuffer(b"".join(map(known.__getitem__, words)), np.float32)
        if len(known) * len(known[words[0]]) > BYTES_KEPT:
            self.known = {}  # not cleared, as another thread may be reading it
        return {STATES: states.reshape(len(rows), longest, -1)}

    def _encoded(self, words: Sequence[str]) -> dict[str, bytes]:
        inputs = self.encoder.collate([self.encoder.prepare(Sentence(words))])
        arrays = {f"0.{name}": array for name, array in inputs.items()}
        (states,) = self.session(arrays | {"piece_mask": np.ones((1, len(words)), bool)})
        return dict(zip(words, map(np.ndarray.tobytes, states[0]), strict=True))
