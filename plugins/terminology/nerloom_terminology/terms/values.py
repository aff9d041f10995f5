"""The `terms` mixer's half without torch."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from nerloom.api import Arrays, Features, Portable, Sentence, Setup, mask_of, pad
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
        """`values` [B, P, n_values]"""
        return next(TermValues.collate_all(self, [batch]))

    def collate_all(self, batches: Sequence[Sequence[Features]]) -> Iterator[Arrays]:
        rows: list[list[Any]] = [[features["words"] for features in batch] for batch in batches]
        words = list(chain.from_iterable(part for row in chain(*rows) for part in (row, [GAP])))
        values = [matcher.values(words) for matcher in self.matchers]
        start = 0
        for batch, sentences in zip(batches, rows, strict=True):
            lengths = np.array(list(map(len, sentences)))
            gaps = start + (lengths + 1).cumsum() - 1
            word_ids: list[Any] = [features["word_ids"] for features in batch]
            has_pieces = sum(map(len, word_ids)) > lengths.sum()
            mask = mask_of(list(map(len, word_ids)) if has_pieces else lengths)
            owners = pad(word_ids) if has_pieces else np.arange(mask.shape[1])
            places = np.where(mask, (gaps - lengths)[:, None] + owners, gaps[:, None])
            yield {"values": np.dstack([own.take(places, axis=0) for own in values])}
            start = gaps[-1] + 1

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
