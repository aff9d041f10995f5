"""An inverted index from tokens to names, to find the names that are like a mention."""

import json
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from nerloom.api import NerloomError, cache_folder
from nerloom_terminology.dictionary.equivalents import Equivalents
from nerloom_terminology.index import container
from nerloom_terminology.index.entry import Standing
from nerloom_terminology.index.index import Index

VERSION = 1
"""Raise it whenever `sections_of` changes, so that cached searches are built again."""
FILLERS = frozenset(["and", "by", "for", "in", "of", "on", "or", "s", "the", "to", "with"])
TOKENS_KEPT = 20_000
# Respellings begin alike, which spares comparing a token with all others.
SAME_START = 4
LEAST_LIKENESS = 0.65
MOST_RESPELLINGS = 5
SHORTEST_PART = 5
# A token in more names than this still counts in ranking them, but brings in none.
MOST_NAMES = 1500


class Name(NamedTuple):
    """One name of one concept."""

    key: str
    id: str
    n_names: int
    """How many names its concept has. The better known have more."""


def tokens_of(key: str) -> list[str]:
    """The distinct tokens that carry meaning, in order."""
    return [token for token in dict.fromkeys(key.split()) if token not in FILLERS]


def rarity(n_holding: int, n_names: int) -> float:
    """Inverse document frequency, scaled so that a token in no name has 1."""
    return 1 - log(n_holding + 1) / log(n_names + 20)


def sections_of(concepts: Iterable[tuple[str, Sequence[str]]]) -> dict[str, bytes]:
    """All that a `Search` needs, as bytes that can be kept in a file, given each id's keys."""
    rows, row_ends = bytearray(), array("I", [0])
    holding: dict[str, array[int]] = defaultdict(lambda: array("I"))
    equivalents = Equivalents()
    for id, keys in concepts:
        # Of the names that differ only in the order of their tokens, the first is enough.
        synonyms: dict[frozenset[str], str] = {}
        for key in keys:
            synonyms.setdefault(frozenset(tokens_of(key)), key)
        equivalents.learn_from(synonyms)
        for held, key in synonyms.items():
            for token in held:
                holding[token].append(len(row_ends) - 1)
            rows += f"{key}\t{id}\t{len(synonyms)}".encode()
            row_ends.append(len(rows))
    tokens, n_names = sorted(holding), len(row_ends) - 1
    counts = [len(holding[token]) for token in tokens]
    postings = b"".join(holding[token].tobytes() for token in tokens)
    rarities = np.repeat([rarity(n, n_names) for n in counts], counts)
    totals = np.bincount(np.frombuffer(postings, np.uint32), rarities, n_names)
    return {
        "rows": bytes(rows),
        "row_ends": row_ends.tobytes(),
        "tokens": " ".join(tokens).encode(),
        "postings": postings,
        "posting_ends": np.cumsum([0, *counts], dtype=np.uint32).tobytes(),
        "totals": totals.astype(np.float32).tobytes(),
        "equivalents": json.dumps(equivalents.strengths()).encode(),
    }


class Search:
    """Some names, by their tokens."""

    def __init__(self, sections: Mapping[str, bytes | memoryview]) -> None:
        self.equivalents: dict[str, dict[str, float]] = json.loads(bytes(sections["equivalents"]))
        self._tokens = str(sections["tokens"], "utf-8").split()
        self._places = dict(zip(self._tokens, count()))
        self._rows = sections["rows"]
        self._row_ends = np.frombuffer(sections["row_ends"], np.uint32)
        self._postings = np.frombuffer(sections["postings"], np.uint32)
        self._posting_ends = np.frombuffer(sections["posting_ends"], np.uint32)
        self._totals = np.frombuffer(sections["totals"], np.float32)
        self.holding = lru_cache(TOKENS_KEPT)(self._holding)

    @classmethod
    def in_memory(cls, concepts: Iterable[tuple[str, Sequence[str]]]) -> "Search":
        """Of each id's keys."""
        return cls(sections_of(concepts))

    @classmethod
    def of(cls, index: Index, label: str) -> "Search":
        """Of a label's names. It is larger than the index, so it is built once, in the cache."""
        number = index.labels.index(label)
        path = cache_folder() / "terminologies" / f"{index.checksum}.{number}.search{VERSION}"
        try:
            return cls(container.Container(path, "").sections)
        except NerloomError:  # absent or damaged
            sections = sections_of(
                (id, [key for key, standing in names if standing != Standing.BROADER])
                for id, names in index.names_of(label)
            )
        with suppress(OSError):  # A read-only cache only costs time.
            container.write(path, {}, sections)
        return cls(sections)

    def rarity(self, token: str) -> float:
        """How much a token tells, from 0 to 1."""
        return rarity(len(self.holding(token)), len(self._totals))

    def respellings(self, token: str, may_be_misspelt: bool) -> dict[str, float]:
        """Its tokens that are spelt like one, or are a part of it, each with its likeness."""
        if len(token) < SAME_START or not token.isalpha():
            return {}
        start = token[: 1 if may_be_misspelt else SAME_START]
        low, high = (bisect_left(self._tokens, edge) for edge in (start, start + "\U0010ffff"))
        alike = process.extract(
            token,
            self._tokens[low:high],
            scorer=Indel.normalized_similarity,
            limit=MOST_RESPELLINGS,
            score_cutoff=LEAST_LIKENESS,
        )
        endings = (token[cut:] for cut in range(1, len(token) - SHORTEST_PART + 1))
        parts = {part: Indel.normalized_similarity(token, part) for part in endings if part in self}
        return parts | {other: likeness for other, likeness, _ in alike}

    def nearest(self, query: Iterable[Mapping[str, float]], limit: int) -> Iterator[Name]:
        """The names that hold most of a query, for their length.

        Each token of the query is given as the tokens that may stand for it, with their worth.
        """
        lists = [
            (holding, worth)
            for choices in query
            for token, worth in choices.items()
            if 0 < len(holding := self.holding(token)) <= MOST_NAMES
        ]
        if not lists:
            return
        postings, worths = zip(*lists, strict=True)
        numbers, shared = _summed(postings, worths)
        totals = self._totals[numbers]
        scores = np.minimum(shared, totals) / np.sqrt(totals)
        if len(numbers) > limit:
            is_high = scores >= np.partition(scores, -limit)[-limit]
            numbers, scores = numbers[is_high], scores[is_high]
        for number in numbers[(-scores).argsort(kind="stable")[:limit]].tolist():
            start, end = self._row_ends[number : number + 2].tolist()
            key, id, n_names = str(self._rows[start:end], "utf-8").split("\t")
            yield Name(key, id, int(n_names))

    def __contains__(self, token: str) -> bool:
        return token in self._places

    def _holding(self, token: str) -> NDArray[np.uint32]:
        """The numbers of the names that hold a token."""
        place = self._places.get(token)
        if place is None:
            return self._postings[:0]
        return self._postings[self._posting_ends[place] : self._posting_ends[place + 1]]


def _summed(
    postings: Sequence[NDArray[np.uint32]], worths: Sequence[float]
) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """The distinct numbers in some sorted lists, each with the total worth of its lists."""
    numbers = np.concatenate(postings)
    order = numbers.argsort(kind="stable")  # merges the sorted runs, which `np.unique` does not
    numbers, each = numbers[order], np.array(worths).repeat(list(map(len, postings)))[order]
    is_first = np.ones(len(numbers), bool)
    is_first[1:] = numbers[1:] != numbers[:-1]
    [firsts] = is_first.nonzero()
    return numbers[firsts], np.add.reduceat(each, firsts)
