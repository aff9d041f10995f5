"""In an export, a context-free encoder is a graph of its own, which sees each word once."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from nerloom.backends.onnx.session import Session
from nerloom.contracts.portable import Arrays, Features, Portable, mask_of, numbered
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
        return next(self.collate_all([batch]))

    def collate_all(self, batches: Sequence[Sequence[Features]]) -> Iterator[Arrays]:
        rows: list[list[Any]] = [[features["words"] for features in batch] for batch in batches]
        distinct, places = numbered(chain.from_iterable(chain(*rows)))
        states = np.frombuffer(b"".join(self.known.of(distinct)), np.float32)
        states = states.reshape(len(distinct), -1)
        for sentences in rows:
            mask = mask_of(list(map(len, sentences)))
            padded = np.zeros(mask.shape, np.int64)  # padding may hold any word's state
            padded[mask], places = np.split(places, [mask.sum()])
            yield {STATES: states.take(padded, axis=0)}

    def _states(self, words: Sequence[str]) -> Iterator[bytes]:
        found: dict[str, bytes] = {}
        by_length = sorted(words, key=len)  # an encoder may pad their letters
        for start in range(0, len(words), AT_ONCE):
            some = by_length[start : start + AT_ONCE]
            inputs = self.encoder.collate([self.encoder.prepare(Sentence(some))])
            arrays = {f"0.{name}": array for name, array in inputs.items()}
            (states,) = self.session(arrays | {"piece_mask": np.ones((1, len(some)), bool)})
            found.update(zip(some, map(np.ndarray.tobytes, states[0]), strict=True))
        return map(found.__getitem__, words)
