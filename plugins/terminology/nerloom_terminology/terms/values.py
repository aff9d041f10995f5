"""The `terms` mixer's half without torch."""

import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from nerloom.api import Arrays, Features, Portable, Sentence, Setup
from nerloom_terminology import TermsOptions
from nerloom_terminology.index import store
from nerloom_terminology.terminology import indexes_of
from nerloom_terminology.terms.matcher import GAP, Matcher

# The bundled terminology links these as chemicals, but few corpora mark them so.
DOUBTFUL_GROUPS = ("protein", "drug class")
_PLAIN_NAME = re.compile(r"\w+(?:[- ]\w+){0,3}")


class TermValues(Portable):
    """Every piece gets the values of its word."""

    @classmethod
    def check(cls, options: TermsOptions) -> None:
        indexes_of(options.sources)

    @classmethod
    def fit(cls, options: TermsOptions, sentences: Sequence[Sentence]) -> list[str]:
        return [index.vocabulary for index, _ in indexes_of(options.sources)]

    def __init__(self, options: TermsOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        if setup.folder:
            indexes = [store.saved(setup.folder, vocabulary) for vocabulary in setup.fitted]
        else:
            indexes = [index for index, _ in indexes_of(options.sources)]
        self.matchers = [Matcher(index, options.kinds) for index in indexes]
        self.n_values = sum(matcher.n_values for matcher in self.matchers)

    def prepare(self, sentence: Sentence) -> Features:
        return {"words": sentence.words, "word_ids": sentence.word_ids}

    def collate(self, batch: Sequence[Features]) -> Arrays:
        """`values` [B, P, n_values]. The names of the whole batch are found at once."""
        rows: list[Any] = [(features["words"], features["word_ids"]) for features in batch]
        width = max(len(words) for words, _ in rows) + 1
        padded = list(chain.from_iterable([*row, *[GAP] * (width - len(row))] for row, _ in rows))
        values = np.hstack([matcher.values(padded) for matcher in self.matchers])
        values = values.reshape(len(rows), width, self.n_values)
        if all(len(word_ids) <= len(words) for words, word_ids in rows):
            return {"values": values[:, :-1].copy()}
        owners = np.full((len(rows), max(len(word_ids) for _, word_ids in rows)), width - 1)
        for own, (_, word_ids) in zip(owners, rows, strict=True):
            own[: len(word_ids)] = word_ids
        return {"values": values[np.arange(len(rows))[:, None], owners]}

    def known_names(self) -> dict[str, list[str]]:
        """The preferred names that read as running text does: short, and not inverted."""
        names: dict[str, list[str]] = {}
        for matcher in self.matchers:
            for record in matcher.index.records():
                is_usual = record.group or (record.label == "Species" and not record.rare)
                is_doubtful = record.group in DOUBTFUL_GROUPS
                if is_usual and not is_doubtful and _PLAIN_NAME.fullmatch(record.name):
                    names.setdefault(record.label, []).append(record.name)
        return names

    def save(self, folder: Path) -> None:
        for matcher in self.matchers:
            store.save(matcher.index, folder)
