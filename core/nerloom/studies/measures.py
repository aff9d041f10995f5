"""What a study measures in one system's output, and the baselines that it sets beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nerloom.contracts.parts import Segmenter
from nerloom.data.segmenting import segment
from nerloom.documents.alignment import align
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity, Offsets
from nerloom.documents.tags import spans_to_tags, without_overlaps
from nerloom.scoring.counts import Counts, overlap
from nerloom.studies.statistics import Floats

Mention = tuple[tuple[Offsets, ...], str]
Output = Sequence[set[Mention]]
"""The mentions of each document."""


def output_of(documents: Iterable[Document]) -> Output:
    return [{(e.ranges, e.label) for e in document.entities} for document in documents]


def entity_of(mention: Mention) -> Entity:
    ranges, label = mention
    return Entity(ranges[0][0], ranges[-1][1], label, fragments=ranges if len(ranges) > 1 else ())


def stored_output(stored: Iterable[Any]) -> Output:
    """From the lists that a run's result holds."""
    return [{(tuple(map(tuple, ranges)), label) for ranges, label in found} for found in stored]


def names_in(documents: Iterable[Document]) -> set[str]:
    return {_name(entity.text) for document in documents for entity in document.entities}


@dataclass(frozen=True)
class Gold:
    documents: Sequence[Document]
    segmenter: Segmenter

    @cached_property
    def output(self) -> Output:
        return output_of(self.documents)

    def counts(self, output: Output) -> Floats:
        """[documents, 2]: the correct mentions, and the predicted plus the gold."""
        pairs = zip(self.output, output, strict=True)
        return np.array(
            [(len(gold & found), len(gold) + len(found)) for gold, found in pairs], float
        )

    def measure(self, output: Output, seen: Iterable[set[str]]) -> dict[str, Any]:
        """`seen` holds, for each document, the names in the training data of what tagged it."""
        hits: dict[bool, list[bool]] = {True: [], False: []}
        for document, found, names in zip(self.documents, output, seen, strict=False):
            for mention, text in {(e.ranges, e.label): e.text for e in document.entities}.items():
                hits[_name(text) in names].append(mention in found)
        every = hits[True] + hits[False]
        gold, predicted = _by_label(self.output), _by_label(output)
        return Counts(sum(every), sum(map(len, output)), len(every)).as_dict() | {
            "labels": {
                k: overlap(predicted[k], gold[k]).as_dict() for k in sorted(gold | predicted)
            },
            "recall_seen": float(np.mean(hits[True])) if hits[True] else None,
            "recall_unseen": float(np.mean(hits[False])) if hits[False] else None,
            "token_accuracy": self.token_accuracy(output),
        }

    def token_accuracy(self, output: Output) -> float:
        return float(np.mean(self._tags(output) == self._gold_tags))

    def by_dictionary(self, training: Iterable[Document]) -> Output:
        """The longest match among the training mentions, under the label that it mostly has."""
        labels: dict[str, Counter[str]] = defaultdict(Counter)
        for entity in (e for document in training for e in document.entities if not e.fragments):
            labels[_name(entity.text)][entity.label] += 1
        prefixes = {name[:length] for name in labels for length in range(len(name) + 1)}
        output: list[set[Mention]] = [set() for _ in self.documents]
        for document, sentences, found in zip(self.documents, self._words, output, strict=True):
            for words in sentences:
                reach = 0
                for first, (start, _) in enumerate(words):
                    name, match = "", None
                    for last in range(first, len(words) if start >= reach else 0):
                        if (name := name + document.text[slice(*words[last])]) not in prefixes:
                            break
                        if name in labels:
                            reach = words[last][1]
                            match = (((start, reach),), labels[name].most_common(1)[0][0])
                    found.update([match] if match else [])
        return output

    @cached_property
    def _words(self) -> list[Sequence[Sequence[Offsets]]]:
        return [d.given_words or segment(self.segmenter, d) for d in self.documents]

    @cached_property
    def _gold_tags(self) -> Any:
        return self._tags(self.output)

    def _tags(self, output: Output) -> Any:
        tags = []
        for document, sentences, found in zip(self.documents, self._words, output, strict=True):
            entities = [Entity(*ranges[0], label) for ranges, label in found if len(ranges) == 1]
            placed = align(Document("", document.text, entities), sentences)
            for words, spans in zip(sentences, placed.spans, strict=True):
                tags += spans_to_tags(without_overlaps(spans), len(words))
        return np.array(tags, object)


def _by_label(output: Output) -> dict[str, set[Any]]:
    places: dict[str, set[Any]] = defaultdict(set)
    for number, mentions in enumerate(output):
        for ranges, label in mentions:
            places[label].add((number, ranges))
    return places


def _name(mention: str) -> str:
    """Without its spacing, which differs between raw and ready-split text."""
    return "".join(mention.split())
