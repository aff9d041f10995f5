"""How like a name is to a mention that is not quite any name."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from nerloom_terminology.dictionary.equivalents import NOTHING
from nerloom_terminology.dictionary.rewriting import has_conjunction
from nerloom_terminology.dictionary.search import TOKENS_KEPT, Name, Search, tokens_of
from nerloom_terminology.index.keys import key_of

NAMES_COMPARED = 6
MOST_TOKENS = 20
NEEDLESS, MOST_NEEDLESS = 0.25, 0.9
# MeSH names many drugs only as their salts, and texts do without those.
SALTS = frozenset([
    "acetate", "besylate", "bromide", "citrate", "dihydrochloride", "disodium", "fumarate", "hcl",
    "hydrobromide", "hydrochloride", "maleate", "mesylate", "sodium", "succinate", "sulfate",
    "tartrate",
])  # fmt: skip
# A name of so few letters is mostly an abbreviation, and may stand for many things.
SHORT = 4
_PREPOSITION = re.compile(r" (?:of|in|to|with|by) ")

Query = dict[str, dict[str, float]]
"""A mention's tokens, each with those that may stand for it and their likeness."""


class Token(NamedTuple):
    """What the searches know of a token."""

    rarity: float
    needless: float
    """How often names do without it."""


class Coverage(NamedTuple):
    """How much of one name's tokens another name has."""

    share: float
    rest: float
    """The weight of the tokens that it lacks."""
    marks: int
    """How many of those are numbers or letters, as tell "type 1" from "type 2"."""
    is_whole: bool
    """Whether it has each token exactly, but for needless ones."""


class Likeness:
    """Compares names token by token. The first search tells how rare each token is."""

    def __init__(self, listed: Sequence[Search], seen: Search | None) -> None:
        self.searches = [*listed, seen] if seen else listed
        self.seen = seen
        self.token = lru_cache(TOKENS_KEPT)(self._token)
        self.stand_ins = lru_cache(TOKENS_KEPT)(self._stand_ins)

    def nearest(self, key: str) -> Iterator[tuple[Search, Name, dict[str, float]]]:
        """The names most like a key, each with its search and the evidence for it."""
        tokens = tokens_of(key)
        # Nothing is like an abbreviation: one letter more makes it another.
        if not 0 < len(tokens) <= MOST_TOKENS or len(key.replace(" ", "")) <= SHORT:
            return
        query = {token: dict(self.stand_ins(token)) for token in tokens}
        for first, second in pairwise(tokens):
            joined = key_of(first + second).strip()
            if any(joined in search for search in self.searches):
                query[first][joined] = query[second][joined] = 1
        worths = [
            {other: likeness * self.token(token).rarity for other, likeness in choices.items()}
            for token, choices in query.items()
        ]
        head = _PREPOSITION.split(key)[0].split()[-1]
        is_list = has_conjunction(key)
        for search in self.searches:
            for name in search.nearest(worths, NAMES_COMPARED):
                evidence = self._compared(key, head, query, name.key)
                evidence["near: only the mention is a list"] = is_list and " and " not in name.key
                yield search, name, evidence

    def _compared(self, key: str, head: str, query: Query, other: str) -> dict[str, float]:
        in_name = dict.fromkeys(tokens_of(other), 0.0)
        in_mention = dict.fromkeys(query, 0.0)
        for token, choices in query.items():
            for match in in_name:
                if likeness := choices.get(match):
                    in_mention[token] = max(in_mention[token], likeness)
                    in_name[match] = max(in_name[match], likeness)
        mention, name = self._coverage(in_mention), self._coverage(in_name)
        letters = Indel.normalized_similarity(key.replace(" ", ""), other.replace(" ", ""))
        n_same = len(query.keys() & in_name.keys())
        return {
            "near": 1,
            "near: share of the mention": mention.share,
            "near: share of the name": name.share,
            "near: both shares": mention.share * name.share,
            "near: rest of the name": name.rest,
            "near: marks only in the mention": mention.marks,
            "near: marks only in the name": name.marks,
            "near: all of the mention": not mention.rest,
            "near: all of the name": not name.rest,
            "near: same but for needless tokens": mention.is_whole and name.is_whole,
            "near: head": in_mention.get(head, 0),
            "near: letters": letters,
            "near: same tokens": n_same / len(in_name),
            "near: no same token": not n_same,
            "near: ends the mention": key.endswith(f" {other}"),
            "near: one token": len(in_name) == 1,
            "near: short": len(other) <= SHORT + 1,
        }

    def _coverage(self, matched: dict[str, float]) -> Coverage:
        total = found = rest = 0.0
        marks, is_whole = 0, True
        for token, likeness in matched.items():
            rarity, needless = self.token(token)
            if likeness:
                total += rarity
                found += rarity * likeness
            else:
                rest += rarity * (1 - needless)
                marks += len(token) <= 2 or token.isdecimal()
            is_whole = is_whole and (likeness == 1 or needless >= NEEDLESS)
        return Coverage(found / (total + rest), min(rest, 2), min(marks, 2), is_whole)

    def _token(self, token: str) -> Token:
        needless = max(s.equivalents.get(token, {}).get(NOTHING, 0) for s in self.searches)
        needless = MOST_NEEDLESS if token in SALTS else min(needless, MOST_NEEDLESS)
        return Token(self.searches[0].rarity(token), needless)

    def _stand_ins(self, token: str) -> dict[str, float]:
        """The tokens that may stand for one, each with its likeness."""
        is_known = any(token in search for search in self.searches)
        found = {token: 1.0}
        for search in self.searches:
            equivalents = search.equivalents.get(token, {})
            same_meaning = {other: 0.4 + 0.6 * strength for other, strength in equivalents.items()}
            respellings = search.respellings(token, may_be_misspelt=not is_known)
            same_sound = {other: likeness**2 for other, likeness in respellings.items()}
            for other, likeness in [*same_meaning.items(), *same_sound.items()]:
                found[other] = max(likeness, found.get(other, 0))
        found.pop(NOTHING, None)
        return found
