"""Scores over exactly matching mentions."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from html import escape
from typing import Any, NamedTuple

from nerloom.documents.document import Document
from nerloom.documents.entity import Entity, Offsets
from nerloom.documents.markup import NO_MATH
from nerloom.scoring.calibration import Outcome, calibration_error
from nerloom.scoring.concepts import ConceptScores, concept_table
from nerloom.scoring.counts import Counts, counts_from, counts_table, overlap
from nerloom.scoring.syntax import syntax_scores

Mention = tuple[int, tuple[Offsets, ...], str]
"""A document's number, the ranges in it, and the label. Two are a match only if equal."""

NOTHING_LEARNED = "Raise training.epochs or training.learning_rate, or train on more data."


@dataclass(frozen=True)
class Scores(Counts):
    """The counts over all labels, those of each label, and how they were taken."""

    labels: Mapping[str, Counts]
    protocol: Mapping[str, Any]
    calibration_error: float | None = None
    """None unless every predicted mention has a score from 0 to 1."""
    concepts: Mapping[str, ConceptScores] = field(default_factory=dict)
    """The scores of the ids for each label, if both the gold and the system have ids."""
    attributes: Mapping[str, Counts] = field(default_factory=dict)
    """For each attribute that the gold has. The mention and the value must both be right."""
    syntax: Mapping[str, Counts] = field(default_factory=dict)
    """UPOS, UAS and LAS, if the gold has trees and the system parses. Where there are no mentions
    to score, the totals are those of LAS."""

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Scores":
        """The reverse of `as_dict`."""
        total = counts_from(values)
        return cls(
            total.correct,
            total.predicted,
            total.gold,
            {label: counts_from(counts) for label, counts in values["labels"].items()},
            values["protocol"],
            values.get("calibration_error"),
            {label: ConceptScores.from_dict(v) for label, v in values.get("concepts", {}).items()},
            {name: counts_from(counts) for name, counts in values.get("attributes", {}).items()},
            {name: counts_from(counts) for name, counts in values.get("syntax", {}).items()},
        )

    def as_dict(self) -> dict[str, Any]:
        """As JSON values."""
        labels = {label: counts.as_dict() for label, counts in self.labels.items()}
        details = {"labels": labels, "protocol": dict(self.protocol)}
        if self.concepts:
            details["concepts"] = {label: ids.as_dict() for label, ids in self.concepts.items()}
        if self.attributes:
            details["attributes"] = {name: c.as_dict() for name, c in self.attributes.items()}
        if self.syntax:
            details["syntax"] = {name: counts.as_dict() for name, counts in self.syntax.items()}
        return super().as_dict() | {"calibration_error": self.calibration_error} | details

    def table(self) -> list[list[str]]:
        """A header, a row for each label, and the total, as percentages."""
        if self.syntax and not self.labels:
            return counts_table("syntax", self.syntax.items())
        return counts_table("label", [*self.labels.items(), ("all", self)])

    def detail_tables(self) -> list[list[list[str]]]:
        """The tables of ids, attributes and syntax, for those that were scored."""
        ids = concept_table({label: ids.as_dict() for label, ids in self.concepts.items()})
        attributes = counts_table("attribute", self.attributes.items())
        syntax = counts_table("syntax", self.syntax.items() if self.labels else ())
        return [table for table in (ids, attributes, syntax) if table[1:]]

    def protocol_in_words(self) -> str:
        """How the scores were taken, in one line."""
        dev = {True: "trained on dev", False: "not trained on dev", None: "training unknown"}
        only = self.protocol["labels"]
        return (
            f"exact match, {self.protocol['matching']} counting; "
            f"{dev[self.protocol['trained_on_dev']]}; data {self.protocol['data_sha256'][:12]}"
            + (f"; only {', '.join(only)}" if only else "")
        )

    def _repr_html_(self) -> str:
        tables = "".join(map(_html_table, [self.table(), *self.detail_tables()]))
        return f"{tables}<p {NO_MATH}><small>{escape(self.protocol_in_words())}</small></p>"


def _html_table(table: list[list[str]]) -> str:
    lines = ["".join(f"<th>{escape(cell)}</th>" for cell in table[0])]
    lines += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in table[1:]]
    return f"<table {NO_MATH}>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


class Evaluation(NamedTuple):
    gold: Sequence[Document]
    predicted: Sequence[Document]
    scores: Scores


def compare(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    *,
    strict: bool = False,
    trained_on_dev: bool | None = None,
    labels: Iterable[str] | None = None,
) -> Scores:
    """Score documents that pair up in order. `labels` records a limit that the caller applied."""
    wanted, found = _mentions(gold, strict), _mentions(predicted, strict)
    right = wanted.keys() & found.keys()
    tallies = [Counter(label for *_, label in group) for group in (right, found, wanted)]
    by_label = {
        label: Counts(*(tally[label] for tally in tallies))
        for label in sorted(tallies[1] | tallies[2])
    }
    protocol = {
        "data_sha256": data_hash(gold),
        "matching": "strict" if strict else "conlleval",
        "trained_on_dev": trained_on_dev,
        "labels": None if labels is None else sorted(labels),
    }
    scored = outcomes(gold, predicted, strict)
    error = calibration_error(scored) if scored and len(scored) == len(found) else None
    attributes = {
        name: overlap(_values_of(name, found), _values_of(name, wanted))
        for name in sorted({name for entity in wanted.values() for name in entity.attributes})
    }
    syntax = syntax_scores(gold, predicted)
    totals = astuple(syntax["LAS"]) if syntax and not by_label else map(len, (right, found, wanted))
    correct, n_found, n_wanted = totals
    return Scores(correct, n_found, n_wanted, by_label, protocol, error, {}, attributes, syntax)


def _values_of(name: str, mentions: Mapping[Mention, Entity]) -> set[tuple[Mention, Any]]:
    """An attribute that is false counts as absent."""
    values = ((mention, entity.attributes.get(name, False)) for mention, entity in mentions.items())
    return {(mention, value) for mention, value in values if value is not False}


def outcomes(
    gold: Sequence[Document], predicted: Sequence[Document], strict: bool
) -> list[Outcome]:
    """For each predicted mention that has a score from 0 to 1."""
    wanted = _mentions(gold, strict)
    return [
        (entity.score, mention in wanted)
        for mention, entity in _mentions(predicted, strict).items()
        if entity.score is not None and 0 <= entity.score <= 1
    ]


def data_hash(documents: Iterable[Document]) -> str:
    """A hash of the texts and their mentions, whatever file they came in."""
    digest = hashlib.sha256()
    for document in documents:
        mentions = sorted({(entity.ranges, entity.label) for entity in document.entities})
        digest.update(json.dumps([document.text, mentions]).encode())
    return digest.hexdigest()


def counted(document: Document, strict: bool) -> list[Entity]:
    return [entity for entity in document.entities if entity.well_formed or not strict]


def _mentions(documents: Sequence[Document], strict: bool) -> dict[Mention, Entity]:
    return {
        (number, entity.ranges, entity.label): entity
        for number, document in enumerate(documents)
        for entity in counted(document, strict)
    }
