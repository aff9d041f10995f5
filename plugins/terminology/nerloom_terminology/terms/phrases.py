"""Finds the names of several words in a text, by growing all its phrases a word at a time."""

from typing import Any, NamedTuple

import numpy as np
from marisa_trie import Trie
from numpy.typing import NDArray

LONGEST_KEY = 120
# Both are prime. The larger table takes longer to clear than a short text takes to tag.
FIRST_KEPT, MOST_KEPT = 2**13 - 1, 2**20 - 3
UNNAMED = -1
NOTHING = 2 * UNNAMED

Numbers = NDArray[np.int64]


class Matches(NamedTuple):
    """For each name: the places of its first and last key, and its number in the trie."""

    firsts: Numbers
    lasts: Numbers
    numbers: Numbers


def look_up(names: Trie, key: str) -> int:
    """Twice the number of the name with this key, plus one if a longer name starts with it."""
    begun = names.iteritems(key)  # a name comes before those that continue it
    for name, number in begun:
        return 2 * number + (next(begun, None) is not None) if name == key else NOTHING + 1
    return NOTHING


class Phrases:
    """Knows a phrase by a hash of its words, so that the trie sees only new phrases."""

    def __init__(self, names: Trie) -> None:
        self.names = names
        self._known = np.zeros(FIRST_KEPT, [("hash", "i8"), ("answer", "i4")])
        """A phrase takes the row that its hash picks. A dict of them is as slow as the trie."""
        self._n_seen = 0

    def names_in(self, keys: NDArray[Any], hashes: Numbers, starts: Numbers) -> Matches:
        """From the left, and the longest first. The last key must be one that no name has."""
        found = [np.zeros((3, 0), np.int64)]
        phrases, size = hashes[starts], 1
        while len(starts):
            phrases, size = phrases * 31 + hashes[starts + size], size + 1
            numbers, goes_on = np.divmod(self._answers(phrases, keys, starts, size), 2)
            is_name = numbers != UNNAMED
            found.append(np.stack([starts, starts + size - 1, numbers])[:, is_name])
            starts, phrases = starts[goes_on > 0], phrases[goes_on > 0]
        longest_first = np.hstack(found[::-1])
        return Matches(*longest_first[:, longest_first[0].argsort(kind="stable")])

    def _answers(self, phrases: Numbers, keys: NDArray[Any], starts: Numbers, size: int) -> Numbers:
        """What `look_up` gives for the `size` keys from each start."""
        self._n_seen += len(phrases)
        if self._n_seen > FIRST_KEPT == len(self._known):
            self._known = np.zeros(MOST_KEPT, self._known.dtype)
        known = self._known
        rows = known.take(phrases % len(known))
        if len(absent := (rows["hash"] != phrases).nonzero()[0]):
            distinct, first, places = np.unique(
                phrases[absent], return_index=True, return_inverse=True
            )
            joined = map("".join, keys[starts[absent[first], None] + np.arange(size)].tolist())
            new = np.empty(len(distinct), rows.dtype)
            new["hash"] = distinct
            new["answer"] = [
                look_up(self.names, key) if len(key) <= LONGEST_KEY else NOTHING for key in joined
            ]
            rows[absent] = new[places]
            known[distinct % len(known)] = new
        return rows["answer"]
