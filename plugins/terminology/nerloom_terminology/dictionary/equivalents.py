"""Tokens that mean the same, such as "renal" and "kidney", as a terminology's synonyms show."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import permutations
from math import sqrt

NOTHING = ""
"""The equivalent of a token that names do as well without, such as "hydrochloride"."""
FEWEST_CONCEPTS = 2
WEAKEST = 0.12
MOST_EQUIVALENTS = 6
# More tokens than this in one place are a list of kinds, not of synonyms.
MOST_FILLINGS = 20
# It holds down the strength of tokens that few concepts have.
DOUBT = 5


class Equivalents:
    """Counts the concepts in which one token takes another's place."""

    def __init__(self) -> None:
        self._swaps: Counter[tuple[str, str]] = Counter()
        self._uses: Counter[str] = Counter()

    def learn_from(self, synonyms: Collection[frozenset[str]]) -> None:
        """Count one concept, given the tokens of each of its names."""
        if len(synonyms) > 1:
            self._uses.update(frozenset().union(*synonyms))
            self._swaps.update(set(_swaps(synonyms)))

    def strengths(self) -> dict[str, dict[str, float]]:
        """For each token its strongest equivalents, each with a strength from 0 to 1."""
        found = defaultdict(list)
        for (token, other), count in self._swaps.items():
            strength = sqrt(count / (self._uses[token] + DOUBT))
            if token and count >= FEWEST_CONCEPTS and strength >= WEAKEST:
                found[token].append((round(strength, 2), other))
        return {
            token: {other: strength for strength, other in sorted(found[token])[-MOST_EQUIVALENTS:]}
            for token in sorted(found)
        }


def _swaps(names: Collection[frozenset[str]]) -> Iterator[tuple[str, str]]:
    """The pairs of tokens by which alone two names differ."""
    fillings = defaultdict(set)
    for name in names:
        fillings[name].add(NOTHING)
        for token in name:
            if len(name) > 1 and len(token) > 2 and token.isalpha():
                fillings[name - {token}].add(token)
    for tokens in fillings.values():
        if 1 < len(tokens) <= MOST_FILLINGS:
            yield from permutations(tokens, 2)
