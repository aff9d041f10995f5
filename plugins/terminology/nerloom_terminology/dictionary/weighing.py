"""From the evidence for candidates to the chance that each is right."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from math import exp
from operator import mul
from pathlib import Path
from typing import NamedTuple

WEIGHTS = Path(__file__).with_name("weights.json")
OWN = "a user's own"
"""Names the weights for a user's terminology, which may well lack what a mention means."""

Ids = tuple[str, ...]
"""One concept, or several for a composite mention."""
Evidence = Mapping[str, float]


class Candidate(NamedTuple):
    """An answer, what speaks for it, and so its odds against "none of them"."""

    ids: Ids
    evidence: tuple[Evidence, ...] = ()
    odds: float = 1


class Answer(NamedTuple):
    """The likeliest ids, and their chance."""

    ids: Ids = ()
    score: float = 0


class Weights(dict[str, float]):
    """For each kind of evidence, what one unit of it adds to the log odds."""

    def __missing__(self, kind: str) -> float:
        return 0

    def weighed(self, candidate: Candidate, evidence: Evidence) -> Candidate:
        """The same answer with more evidence."""
        worth = sum(map(mul, map(self.__getitem__, evidence), evidence.values()))
        return Candidate(
            candidate.ids, (*candidate.evidence, evidence), candidate.odds * exp(worth)
        )


def best(candidates: Iterable[Candidate]) -> Answer:
    """A softmax over the candidates and "none of them". Those with the same ids add up."""
    odds: dict[Ids, float] = {}
    for ids, _, own_odds in candidates:
        odds[ids] = odds.get(ids, 0) + own_odds
    if not odds:
        return Answer()
    ids = max(odds, key=odds.__getitem__)
    return Answer(ids, odds[ids] / (1 + sum(odds.values())))


@cache
def all_weights() -> dict[str, Evidence]:
    """What `fit_weights.py` found: for each label of the bundled terminology, and for `OWN`."""
    return json.loads(WEIGHTS.read_text("utf-8"))["weights"]
