"""The stack's half without torch: each encoder's own arrays, and how their pieces line up.

A word has as many pieces as the encoder that splits it most gives it. Another encoder's pieces are
repeated evenly to match, so that a word's first piece is every encoder's first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Arrays, Choice, Features, Portable, Sentence, Setup, mask_of, pad
from nerloom_encoders import StackOptions

Value = TypeVar("Value")


class Members(Portable):
    """Keeps what encoder N prepares and collates under the names `N.*`."""

    @classmethod
    def fit(cls, options: StackOptions, sentences: Sequence[Sentence]) -> list[Any]:
        return [choice.load().fit(choice.options, sentences) for choice in options.encoders]

    def __init__(self, options: StackOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.members: list[Any] = []
        for n, choice in enumerate(options.encoders):
            folder = setup.folder and setup.folder / str(n)
            own = replace(setup, fitted=setup.fitted[n], folder=folder)
            self.members.append(self.build(choice, own))

    def build(self, choice: Choice, setup: Setup) -> Any:
        """One of the encoders: here, only its half without torch."""
        return choice.build(setup, portable=True)

    def prepare(self, sentence: Sentence) -> Features:
        """`sources.N` [P] is the piece of encoder N that each piece of the stack takes."""
        words = np.arange(len(sentence.words))
        prepared = [member.prepare(sentence) for member in self.members]
        counts = [np.bincount(own.get("word_ids", words), minlength=len(words)) for own in prepared]
        most = np.max(counts, axis=0)
        word_ids = words.repeat(most)
        within = np.arange(len(word_ids)) - _starts(most)[word_ids]
        features: dict[str, Any] = {"word_ids": word_ids}
        for n, (own, count) in enumerate(zip(prepared, counts, strict=True)):
            features |= {f"{n}.{name}": value for name, value in own.items()}
            sources = _starts(count)[word_ids] + within * count[word_ids] // most[word_ids]
            features[f"sources.{n}"] = sources
        return features

    def batch_cost(self, features: Features) -> int:
        return max(m.batch_cost(share_of(n, features)) for n, m in enumerate(self.members))

    def collate(self, batch: Sequence[Features]) -> Arrays:
        """Adds encoder N's `mask.N`, and `places.N`: where the stack first takes each piece."""
        arrays: dict[str, Any] = {}
        for n, member in enumerate(self.members):
            own = member.collate([share_of(n, features) for features in batch])
            arrays |= {f"{n}.{name}": array for name, array in own.items()}
            sources = [features[f"sources.{n}"] for features in batch]
            places = [np.unique(row, return_index=True)[1] for row in sources]
            arrays[f"mask.{n}"] = mask_of(list(map(len, places)))
            arrays[f"sources.{n}"], arrays[f"places.{n}"] = pad(sources), pad(places)
        return arrays

    def save(self, folder: Path) -> None:
        for n, member in enumerate(self.members):
            (folder / str(n)).mkdir(exist_ok=True)
            member.save(folder / str(n))


def share_of(n: int, values: Mapping[str, Value]) -> dict[str, Value]:
    """The values of one encoder, under its own names."""
    prefix = f"{n}."
    return {name.removeprefix(prefix): v for name, v in values.items() if name.startswith(prefix)}


def _starts(counts: NDArray[Any]) -> NDArray[Any]:
    return counts.cumsum() - counts
