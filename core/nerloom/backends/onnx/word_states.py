"""In an export, a context-free encoder is a graph of its own, which sees each word once."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from nerloom.backends.onnx.session import Session
from nerloom.contracts.portable import Arrays, Features, Portable
from nerloom.documents.sentence import Sentence
from nerloom.memo import BatchMemo

STATES = "word_states"
"""The one input that the network's graph then has in the encoder's place."""
WORDS_KEPT = 36_000
# New words are encoded so many at a time, as one sentence.
AT_ONCE = 128


class WordStates(Portable):
    """Stands in for the encoder, and collates the states that it has given the words."""

    def __init__(self, encoder: Portable, session: Session) -> None:
        self.encoder, self.session = encoder, session
        self.known = BatchMemo(self._states, WORDS_KEPT)

    def prepare(self, sentence: Sentence) -> Features:
        return {"words": sentence.words}

    def collate(self, batch: Sequence[Features]) -> Arrays:
        rows: list[Any] = [features["words"] for features in batch]
        longest = max(map(len, rows))
        # Padding may hold any state, so it repeats the row's first word.
        words = list(chain.from_iterable([*row, *row[:1] * (longest - len(row))] for row in rows))
        states = np.frombuffer(b"".join(self.known.of(words)), np.float32)
        return {STATES: states.reshape(len(rows), longest, -1)}

    def _states(self, words: Sequence[str]) -> Iterator[bytes]:
        for start in range(0, len(words), AT_ONCE):
            some = words[start : start + AT_ONCE]
            inputs = self.encoder.collate([self.encoder.prepare(Sentence(some))])
            arrays = {f"0.{name}": array for name, array in inputs.items()}
            (states,) = self.session(arrays | {"piece_mask": np.ones((1, len(some)), bool)})
            yield from map(np.ndarray.tobytes, states[0])
