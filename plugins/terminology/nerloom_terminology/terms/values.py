"""For each word: seven values for each group of names and four for each kind, from 0 to 255."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Features, Portable, Sentence, Setup
from nerloom_terminology import TermsOptions
from nerloom_terminology.index import store
from nerloom_terminology.index.index import Index
from nerloom_terminology.index.keys import Case, case_of, key_of, stem_of
from nerloom_terminology.terminology import indexes_of

# A word is a name alone; begins, is inside or ends a longer one; is in the longest match. The last
# two values are the group's share of the names that hold the word, and their log count.
ALONE, BEGINS, INSIDE, ENDS, LONGEST, SHARE, COUNT = range(7)
N_VALUES = 7
# For a kind: the word is such a name, and in its letter case; is in a longer one, and in its case.
N_KIND_VALUES = 4
ON = 255
LONGEST_KEY = 120
WORDS_KEPT = 100_000
# The bundled terminology links these as chemicals, but few corpora mark them so.
DOUBTFUL_GROUPS = ("protein", "drug class")
_PLAIN_NAME = re.compile(r"\w+(?:[- ]\w+){0,3}")


class Word(NamedTuple):
    """What an index says of a word by itself."""

    key: str
    values: bytes
    """[N_VALUES, groups], as if the word were in no longer name."""
    kinds: bytes
    """[N_KIND_VALUES, kinds], likewise."""
    may_begin: bool


class Matcher:
    """Finds the names of one index in sentences."""

    def __init__(self, index: Index, with_kinds: bool) -> None:
        self.index, self.n_kinds = index, len(index.kinds) if with_kinds else 0
        self.n_values = N_VALUES * len(index.groups) + N_KIND_VALUES * self.n_kinds
        self.group_sets = index.group_sets.astype(np.uint8) * ON
        self.any_group = [any(groups) for groups in index.group_sets.tolist()]
        self.word = lru_cache(WORDS_KEPT)(self._word)

    def __reduce__(self) -> tuple[Any, ...]:
        return Matcher, (self.index, bool(self.n_kinds))  # without the cache, which does not pickle

    def values(self, sentence: Sequence[str]) -> NDArray[np.uint8]:
        """[words, n_values]"""
        words = list(map(self.word, sentence))
        values = np.frombuffer(bytearray().join([word.values for word in words]), np.uint8)
        values = values.reshape(len(words), N_VALUES, len(self.index.groups))
        kinds = np.frombuffer(bytearray().join([word.kinds for word in words]), np.uint8)
        kinds = kinds.reshape(len(words), N_KIND_VALUES * self.n_kinds)
        free = 0
        for first, last, number in self._longer_names(words):
            if self.n_kinds:
                name = "".join(sentence[first : last + 1])
                kinds[first : last + 1, 2 * self.n_kinds :] |= self._kinds(number, name)
            if not self._is_grouped(number):
                continue
            groups = self._groups(number)
            values[first, BEGINS] |= groups
            values[first + 1 : last, INSIDE] |= groups
            values[last, ENDS] |= groups
            if first >= free:
                values[first : last + 1, LONGEST] = groups
                free = last + 1
        return np.hstack([values.reshape(len(words), N_VALUES * len(self.index.groups)), kinds])

    def _longer_names(self, words: Sequence[Word]) -> Iterator[tuple[int, int, int]]:
        """Names of several words, from the left and longest first: first word, last, number."""
        keys = [word.key for word in words]
        text, ends = "".join(keys), list(accumulate(map(len, keys)))
        word_ending = {end: place for place, end in enumerate(ends) if keys[place]}
        for first, word in enumerate(words):
            if word.may_begin:
                start = ends[first] - len(word.key)
                for key in reversed(self.index.names.prefixes(text[start : start + LONGEST_KEY])):
                    last = word_ending.get(start + len(key), first)
                    if last > first:
                        yield first, last, self.index.names[key]

    def _word(self, text: str) -> Word:
        key, none = key_of(text), bytes(len(self.index.groups))
        begun = list(islice(self.index.names.iterkeys(key), 2)) if key else []
        number = self.index.names.get(key) if begun else None
        alone = none if number is None else self._groups(number).tobytes()
        usage = self.index.usage(stem_of(key)).tobytes()
        values = b"".join([alone, none, none, none, alone, usage])
        kinds = b"" if number is None or not self.n_kinds else self._kinds(number, text).tobytes()
        kinds = kinds.ljust(N_KIND_VALUES * self.n_kinds, b"\0")
        return Word(key, values, kinds, may_begin=any(name != key for name in begun))

    def _kinds(self, number: int, name: str) -> NDArray[np.uint8]:
        """Whether each kind has the name, then whether in this letter case."""
        cases = self.index.kind_sets[self.index.group_set_of_name[number]]
        in_case = cases & (1 << case_of(name) | 1 << Case.ANY)
        return np.concatenate([cases, in_case]).astype(bool) * np.uint8(ON)

    def _is_grouped(self, number: int) -> bool:
        """Whether a name is in any group. The others are only for linking."""
        return self.any_group[int(self.index.group_set_of_name[number])]

    def _groups(self, number: int) -> NDArray[np.uint8]:
        return self.group_sets[self.index.group_set_of_name[number]]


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
        values = np.concatenate([m.values(sentence.words) for m in self.matchers], axis=1)
        has_pieces = len(sentence.word_ids) > len(sentence.words)
        return {"values": values[list(sentence.word_ids)] if has_pieces else values}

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
