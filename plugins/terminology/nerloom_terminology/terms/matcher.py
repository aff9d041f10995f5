"""For each word: seven values for each group of names and four for each kind, from 0 to 255."""

import struct
from collections.abc import Sequence
from itertools import compress, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import Memo
from nerloom_terminology.index.index import Index
from nerloom_terminology.index.keys import Case, case_of, key_of, stem_of

# A word is a name alone; begins, is inside or ends a longer one; is in the longest match. The last
# two values are the group's share of the names that hold the word, and their log count.
ALONE, BEGINS, INSIDE, ENDS, LONGEST, SHARE, COUNT = range(7)
N_VALUES = 7
# For a kind: the word is such a name, and in its letter case; is in a longer one, and in its case.
N_KIND_VALUES = 4
ON = 255
LONGEST_KEY = 120
WORDS_KEPT = 36_000
PAIRS_KEPT = 1_000_003
GAP = "\n\n"
"""Stands for no word. Its values are zeros, and no name reaches across it."""
UNNAMED = -1

Match = tuple[int, int, int]
"""A name of several words: the first word, the last, and the name's number."""


class Matcher:
    """Finds the names of one index among words."""

    def __init__(self, index: Index, with_kinds: bool = False) -> None:
        self.index, self.n_kinds = index, len(index.kinds) if with_kinds else 0
        self.n_values = N_VALUES * len(index.groups) + N_KIND_VALUES * self.n_kinds
        self._group_sets = index.group_sets.astype(np.uint8) * ON
        self._words = Memo(self._word, WORDS_KEPT)
        self._prefixes = Memo(self._longer_prefix)
        self._record = np.dtype(
            [("hash", "i8"), ("may_begin", "?"), ("values", "u1", (self.n_values,))]
        )
        """What the index says of a word alone. The hash is its key's, and 0 for punctuation."""
        self._barren = np.zeros(PAIRS_KEPT, np.int64)
        """The hashes of pairs that begin no name. A dict of them takes as long as the trie."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Matcher, (self.index, bool(self.n_kinds))

    def values(self, words: Sequence[str]) -> NDArray[np.uint8]:
        """[words, n_values]. A `GAP` between sentences lets one call serve a whole batch."""
        keys, records = zip(*map(self._words.__getitem__, [*words, GAP]), strict=True)
        table = np.frombuffer(b"".join(records), self._record)
        values = table["values"][:-1].copy()
        if matches := self._longer_names(keys, table):
            self._mark(values, matches, words)
        return values

    def _longer_names(self, keys: Sequence[str], table: NDArray[Any]) -> list[Match]:
        """From the left, and the longest first. Punctuation has no key, and is passed over."""
        keyed = table["hash"].nonzero()[0]
        places, prefix = keyed.tolist(), self._prefixes.__getitem__
        matches: list[Match] = []
        for start in self._starts(keys, table, keyed):
            first, found = places[start], []
            key = keys[first]
            for last in map(places.__getitem__, count(start + 1)):  # a GAP ends it at the latest
                key += keys[last]
                number, goes_on = prefix(key)
                if number != UNNAMED:
                    found.append((first, last, number))
                if not goes_on:
                    break
            matches += reversed(found)
        return matches

    def _starts(self, keys: Sequence[str], table: NDArray[Any], keyed: NDArray[Any]) -> list[int]:
        """Where in `keyed` a pair of words begins some name. Few do, and the rest are noted."""
        starts = table["may_begin"][keyed].nonzero()[0]
        firsts, seconds = keyed[starts], keyed[starts + 1]
        pairs = table["hash"][firsts] * 31 + table["hash"][seconds]
        slots = pairs % len(self._barren)
        is_open = self._barren[slots] != pairs
        places = zip(firsts[is_open].tolist(), seconds[is_open].tolist(), strict=True)
        begun = map(self.index.names.iterkeys, [keys[a] + keys[b] for a, b in places])
        is_begun = is_open.copy()
        is_begun[is_open] = list(map(any, begun))
        barren = is_open & ~is_begun
        self._barren[slots[barren]] = pairs[barren]
        return list(starts[is_begun].tolist())

    def _mark(self, values: NDArray[np.uint8], matches: list[Match], words: Sequence[str]) -> None:
        firsts, lasts, numbers = map(np.array, zip(*matches, strict=True))
        sets, n_groups = self.index.group_set_of_name[numbers], len(self.index.groups)
        groups = self._group_sets[sets]
        # One entry for each word of each match.
        sizes = lasts - firsts + 1
        owners = np.arange(len(matches)).repeat(sizes)
        places = np.arange(len(owners)) + (lasts + 1 - sizes.cumsum())[owners]
        roles = BEGINS + (places > firsts[owners]).astype(int) + (places == lasts[owners])
        entry, group = groups[owners].nonzero()
        values[places[entry], roles[entry] * n_groups + group] = ON

        longest = _leftmost(matches, groups.any(1).tolist())[owners]
        columns = slice(LONGEST * n_groups, (LONGEST + 1) * n_groups)
        values[places[longest], columns] = groups[owners[longest]]

        if self.n_kinds:
            names = ["".join(words[first : last + 1]) for first, last, _ in matches]
            cases = self.index.kind_sets[sets]
            in_case = cases & np.array(list(map(_case_bits, names)), np.uint8)[:, None]
            entry, kind = np.hstack([cases, in_case])[owners].nonzero()
            values[places[entry], self.n_values - 2 * self.n_kinds + kind] = ON

    def _prefix(self, key: str) -> tuple[int, bool]:
        """The number of the name with this key, and whether a longer name starts with it."""
        begun = self.index.names.iteritems(key)  # a name comes before those that continue it
        for name, number in begun:
            return (number, next(begun, None) is not None) if name == key else (UNNAMED, True)
        return UNNAMED, False

    def _longer_prefix(self, key: str) -> tuple[int, bool]:
        return self._prefix(key) if len(key) <= LONGEST_KEY else (UNNAMED, False)

    def _word(self, text: str) -> tuple[str, bytes]:
        """Its key and its record."""
        key = GAP if text == GAP else key_of(text)
        number, may_begin = self._prefix(key) if key else (UNNAMED, False)
        alone = none = bytes(len(self.index.groups))
        kinds = b""
        if number != UNNAMED:
            group_set = self.index.group_set_of_name[number]
            alone = self._group_sets[group_set].tobytes()
            if cases := self.index.kind_sets[group_set, : self.n_kinds].tolist():
                wanted = (ON, _case_bits(text))
                kinds = bytes([ON if case & bits else 0 for bits in wanted for case in cases])
        head = struct.pack("=q?", hash(key) | 1 if key else 0, may_begin)
        usage = self.index.usage(stem_of(key)).tobytes()
        record = b"".join([head, alone, none, none, none, alone, usage, kinds])
        return key, record.ljust(self._record.itemsize, b"\0")


def _leftmost(matches: Sequence[Match], grouped: Sequence[bool]) -> NDArray[np.bool_]:
    """Which matches, of those in any group, overlap none that was taken before."""
    taken, free = np.zeros(len(matches), bool), 0
    for place, (first, last, _) in compress(enumerate(matches), grouped):
        if first >= free:
            taken[place], free = True, last + 1
    return taken


def _case_bits(name: str) -> int:
    return 1 << case_of(name) | 1 << Case.ANY
