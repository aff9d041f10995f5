"""The stack's half without torch: each encoder's own arrays, and how their pieces line up.

A word has as many pieces as the encoder that splits it most gives it. Another encoder's pieces are
repeated evenly to match, so that a word's first piece is every encoder's first.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Arrays, Choice, Features, Holder, Sentence, mask_of, pad
from nerloom_encoders import StackOptions


class Members(Holder):
    """Adds to its encoders' arrays those that line their pieces up."""

    @classmethod
    def held(cls, options: StackOptions) -> Sequence[Choice]:
        return options.encoders

    def prepare(self, sentence: Sentence) -> Features:
        """`sources.N` [P] is the piece of encoder N that each piece of the stack takes."""
        features = dict(super().prepare(sentence))
        words = np.arange(len(sentence.words))
        owners: list[Any] = [features.get(f"{n}.word_ids", words) for n in range(len(self.members))]
        counts = [np.bincount(own, minlength=len(words)) for own in owners]
        most = np.max(counts, axis=0)
        features["word_ids"] = word_ids = words.repeat(most)
        within = np.arange(len(word_ids)) - _starts(most)[word_ids]
        for n, count in enumerate(counts):
            sources = _starts(count)[word_ids] + within * count[word_ids] // most[word_ids]
            features[f"sources.{n}"] = sources
        return features

    def collate(self, batch: Sequence[Features]) -> Arrays:
        """Adds encoder N's `mask.N`, and `places.N`: where the stack first takes each piece."""
        arrays = dict(super().collate(batch))
        for n in range(len(self.members)):
            sources = [features[f"sources.{n}"] for features in batch]
            places = [np.unique(row, return_index=True)[1] for row in sources]
            arrays[f"mask.{n}"] = mask_of(list(map(len, places)))
            arrays[f"sources.{n}"], arrays[f"places.{n}"] = pad(sources), pad(places)
        return arrays


def _starts(counts: NDArray[Any]) -> NDArray[Any]:
    return counts.cumsum() - counts
