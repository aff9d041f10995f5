"""The mentions on which a leaderboard's best two systems disagree."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.studies.leaderboards import Leaderboard, System
from nerloom.studies.measures import Mention, entity_of

Case = tuple[Document, Entity]


class Disagreement(NamedTuple):
    finder: str
    right: list[Case]
    wrong: list[Case]


def disagreements(board: Leaderboard) -> list[Disagreement]:
    best = board.ranked()[:2]
    return [_found_only_by(board, *pair) for pair in (best, best[::-1]) if len(best) == 2]


def _found_only_by(board: Leaderboard, finder: System, other: System) -> Disagreement:
    found = Disagreement(finder.name, [], [])
    rows = zip(board.gold.documents, board.gold.output, _usual(finder), _usual(other), strict=True)
    for document, gold, ours, theirs in rows:
        for mention in sorted(ours - theirs):
            (found.right if mention in gold else found.wrong).append((document, entity_of(mention)))
    return found


def _usual(system: System) -> Iterator[set[Mention]]:
    """For each document, the mentions that most of the system's seeds find."""
    for seeds in zip(*system.outputs, strict=True):
        votes = Counter(mention for found in seeds for mention in found)
        yield {mention for mention, count in votes.items() if 2 * count > len(seeds)}
