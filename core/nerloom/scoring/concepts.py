"""How right a system's concept ids are."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.scoring.counts import Counts, counts_from, overlap

MEASURES = {
    "accuracy": "accuracy",
    "precision": "of ids given",
    "f1_by_mention": "F1 by mention",
    "f1_by_document": "F1 by document",
}


@dataclass(frozen=True)
class ConceptScores:
    """Of one label's ids."""

    on_gold: Counts
    """Of the gold mentions that have ids: those given exactly theirs, those given any, and all."""
    by_mention: Counts
    """End to end, over pairs of a mention and an id."""
    by_document: Counts
    """End to end, over each document's set of ids."""

    @property
    def accuracy(self) -> float:
        """The share of the gold mentions with ids that are given exactly those."""
        return self.on_gold.recall

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "ConceptScores":
        """The reverse of `as_dict`."""
        return cls(*(counts_from(values[key]) for key in ("on_gold", "by_mention", "by_document")))

    def as_dict(self) -> dict[str, Any]:
        """As JSON values: the four measures, and the counts behind them."""
        shares = self.accuracy, self.on_gold.precision, self.by_mention.f1, self.by_document.f1
        counts = {name: value.as_dict() for name, value in vars(self).items()}
        return dict(zip(MEASURES, shares, strict=True)) | counts


def concept_scores(
    gold: Sequence[Document], predicted: Sequence[Document], linked: Sequence[Document]
) -> dict[str, ConceptScores]:
    """`linked` has the system's ids for the gold's own mentions."""
    known = spellings(gold)
    wanted, found, given = (_ids(side, known) for side in (gold, predicted, linked))
    scores = {}
    for label, theirs in sorted(wanted.items()):
        answers = [given[label].get(mention) for mention in theirs]
        right = sum(a == ids for a, ids in zip(answers, theirs.values(), strict=True))
        sides = [{(m, id) for m, ids in s.items() for id in ids} for s in (found[label], theirs)]
        scores[label] = ConceptScores(
            Counts(right, sum(map(bool, answers)), len(theirs)),
            overlap(*sides),
            overlap(*({(number, id) for (number, _), id in side} for side in sides)),
        )
    return scores


def concept_table(by_label: Mapping[str, Mapping[str, Any]]) -> list[list[str]]:
    """A header and a row of percentages for each label, from `ConceptScores.as_dict`."""
    rows = [[label, *(f"{100 * ids[m]:.2f}" for m in MEASURES)] for label, ids in by_label.items()]
    return [["ids", *MEASURES.values()], *rows]


def spellings(gold: Sequence[Document]) -> set[str]:
    return {c.id for document in gold for entity in document.entities for c in entity.concepts}


def ids_of(entity: Entity, gold_spellings: set[str]) -> set[str]:
    """Its ids, each without its namespace if that is how the gold has it."""
    return {_spelled(concept.id, gold_spellings) for concept in entity.concepts}


def _spelled(id: str, gold_spellings: set[str]) -> str:
    bare = id.partition(":")[2]
    return bare if bare in gold_spellings else id


def _ids(documents: Sequence[Document], known: set[str]) -> dict[str, dict[Any, set[str]]]:
    """By label and mention, for the mentions that have ids."""
    ids: dict[str, dict[Any, set[str]]] = defaultdict(dict)
    for number, document in enumerate(documents):
        for entity in document.entities:
            if own := ids_of(entity, known):
                ids[entity.label][number, entity.ranges] = own
    return ids
