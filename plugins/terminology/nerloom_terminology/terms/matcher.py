"""For each word: seven values for each group of names and four for each kind, from 0 to 255."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import BatchMemo, numbered
from nerloom_terminology.index.index import Index
from nerloom_terminology.index.keys import LONGEST_CASED, Case, case_of, key_of, stem_of
from nerloom_terminology.terms.phrases import NOTHING, UNNAMED, Matches, Numbers, Phrases, look_up

# A word is a name alone; begins, is inside or ends a longer one; is in the longest match. The last
# two values are the group's share of the names that hold the word, and their log count.
ALONE, BEGINS, INSIDE, ENDS, LONGEST, SHARE, COUNT = range(7)
N_VALUES = 7
# For a kind: the word is such a name, and in its letter case; is in a longer one, and in its case.
N_KIND_VALUES = 4
ON = 255
WORDS_KEPT = 36_000
GAP = "\n\n"
"""Stands for no word. Its values are zeros, and no name reaches across it."""


class Matcher:
    """Finds the names of one index among words."""

    def __init__(self, index: Index, with_kinds: bool = False) -> None:
        self.index, self.n_kinds = index, len(index.kinds) if with_kinds else 0
        self.n_values = N_VALUES * len(index.groups) + N_KIND_VALUES * self.n_kinds
        self._group_sets = index.group_sets.astype(np.uint8) * ON
        self._words = BatchMemo(self._described, WORDS_KEPT)
        self._phrases = Phrases(index.names)
        self._record = np.dtype(
            [("hash", "i8"), ("may_begin", "?"), ("values", "u1", (self.n_values,))]
        )
        """What the index says of a word alone. The hash is its key's, and 0 for punctuation."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Matcher, (self.index, bool(self.n_kinds))

    def values(self, words: Sequence[str]) -> NDArray[np.uint8]:
        """[words, n_values]. A `GAP` between sentences lets one call serve many."""
        distinct, places = numbered([*words, GAP])
        keys, records = zip(*self._words.of(distinct), strict=True)
        table = np.frombuffer(b"".join(records), self._record)
        values = table["values"].take(places[:-1], axis=0)
        keyed = table["hash"].take(places).nonzero()[0]  # a name passes over punctuation
        rows = places[keyed]
        firsts, lasts, numbers = self._phrases.names_in(
            np.array(keys, object)[rows], table["hash"][rows], table["may_begin"][rows].nonzero()[0]
        )
        if len(numbers):
            self._mark(values, Matches(keyed[firsts], keyed[lasts], numbers), words)
        return values

    def _mark(self, values: NDArray[np.uint8], matches: Matches, words: Sequence[str]) -> None:
        firsts, lasts, numbers = matches
        sets, n_groups = self.index.group_set_of_name[numbers], len(self.index.groups)
        groups = self._group_sets[sets]
        # One entry for each word of each match.
        sizes = lasts - firsts + 1
        owners = np.arange(len(numbers)).repeat(sizes)
        places = np.arange(len(owners)) + (lasts + 1 - sizes.cumsum())[owners]
        roles = BEGINS + (places > firsts[owners]).astype(int) + (places == lasts[owners])
        entry, group = groups[owners].nonzero()
        values[places[entry], roles[entry] * n_groups + group] = ON

        ranges = list(zip(firsts.tolist(), lasts.tolist(), strict=True))
        longest = _leftmost(ranges, groups.any(1))[owners]
        columns = slice(LONGEST * n_groups, (LONGEST + 1) * n_groups)
        values[places[longest], columns] = groups[owners[longest]]

        if self.n_kinds:
            names = ["".join(words[first : last + 1]) for first, last in ranges]
            entry, kind = self._kinds(sets, names)[owners].nonzero()
            values[places[entry], self.n_values - 2 * self.n_kinds + kind] = ON

    def _kinds(self, sets: Numbers, names: Sequence[str]) -> NDArray[np.bool_]:
        """For each kind, whether a name is of it; then whether it is so in its letter case."""
        listed = self.index.kind_sets[sets, : self.n_kinds]
        cases = [case_of(name) if len(name) <= LONGEST_CASED else Case.ANY for name in names]
        wanted = 1 << np.array(cases, np.uint8) | 1 << Case.ANY
        return np.hstack([listed, listed & wanted[:, None]]) > 0

    def _described(self, words: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Each word's key and its record."""
        index, n_groups = self.index, len(self.index.groups)
        keys = [GAP if word == GAP else key_of(word) for word in words]
        table = np.zeros(len(words), self._record)
        table["hash"] = [hash(key) | 1 if key else 0 for key in keys]
        answers = [look_up(index.names, key) if key else NOTHING for key in keys]
        numbers, table["may_begin"] = np.divmod(answers, 2)
        named = (numbers != UNNAMED).nonzero()[0]
        sets, values = index.group_set_of_name[numbers[named]], table["values"]
        for role in (ALONE, LONGEST):
            values[named, role * n_groups : (role + 1) * n_groups] = self._group_sets[sets]
        values[:, SHARE * n_groups : N_VALUES * n_groups] = index.usages(list(map(stem_of, keys)))
        kinds = values[:, N_VALUES * n_groups :][:, : 2 * self.n_kinds]
        kinds[named] = ON * self._kinds(sets, [words[place] for place in named])
        return zip(keys, table.view(f"V{table.itemsize}").tolist(), strict=True)


def _leftmost(ranges: Sequence[tuple[int, int]], grouped: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which matches, of those in any group, overlap none that was taken before."""
    taken, free = np.zeros(len(ranges), bool), 0
    for place, (first, last) in compress(enumerate(ranges), grouped.tolist()):
        if first >= free:
            taken[place], free = True, last + 1
    return taken
