"""What a vocabulary says of a term, in the labels of one model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from nerloom.api import Concept, Linker
from nerloom_terminology.vocabulary.index import KEPT, Match, NameIndex
from nerloom_terminology.vocabulary.reading import Name

ANY_LABEL = ""


class Meaning(NamedTuple):
    labels: Sequence[str]
    """Those that the term is found with, wherever it stands."""
    dropped: Sequence[str]
    """The labels that it is dropped from."""
    concepts: dict[str, tuple[Concept, ...]]
    """By label."""

    def is_dropped_from(self, label: str) -> bool:
        return label in self.dropped or ANY_LABEL in self.dropped


NONE = Meaning((), (), {})


class Meanings:
    """A label that differs from one of the model's only in case is that label."""

    def __init__(
        self, index: NameIndex, model_labels: Sequence[str], linker: Linker | None = None
    ) -> None:
        self.index, self.model_labels, self.linker = index, model_labels, linker
        added, dropped = index.file.header["labels"], index.file.header["dropped_labels"]
        usual = {label.lower(): label for label in [*reversed(added), *model_labels]}
        self._labels = {label: usual.get(label.lower(), label) for label in [*added, *dropped]}
        self.added_labels = list(dict.fromkeys(self._labels[label] for label in added))
        self.unknown_labels = [label for label in dropped if label and label.lower() not in usual]
        """Those that names are dropped from, though no mention can have them."""
        self.of = lru_cache(KEPT)(self._meaning)

    def __reduce__(self) -> tuple[Any, ...]:
        return Meanings, (self.index, self.model_labels, self.linker)  # The cache does not pickle.

    def candidates(self, term: str, label: str | None) -> list[Concept]:
        names = (match.name for match in self.index.matches(term) if match.name.kind != "drop")
        wanted = (name for name in names if label in (None, self._labels[name.label]))
        return [concept for name in wanted for concept in self._concepts_of(name)]

    def _meaning(self, term: str) -> Meaning:
        if not (matches := self.index.matches(term)):
            return NONE
        dropped = [self._labels[name.label] for name, _ in matches if name.kind == "drop"]
        by_label: dict[str, list[Match]] = {}
        for match in matches:
            label = self._labels[match.name.label]
            if label not in dropped and ANY_LABEL not in dropped:
                by_label.setdefault(label, []).append(match)
        nearest = {label: m[0].distance for label, m in by_label.items() if _finds(m[0].name)}
        labels = [label for label in nearest if nearest[label] == min(nearest.values())]
        return Meaning(labels, dropped, {label: self._nearest(m) for label, m in by_label.items()})

    def _nearest(self, matches: Sequence[Match]) -> tuple[Concept, ...]:
        """If names with different ids are equally near, none is guessed."""
        linked = [match for match in matches if match.name.ids]
        ids = {tuple(name.ids) for name, distance in linked if distance == linked[0].distance}
        return self._concepts_of(linked[0].name) if len(ids) == 1 else ()

    def _concepts_of(self, name: Name) -> tuple[Concept, ...]:
        """An id that the linker's terminology has keeps its name and organism there."""
        concepts, match = [], "name" if name.kind == "name" else "synonym"
        for id in name.ids:
            known = self.linker and self.linker.concept(id, self._labels[name.label])
            concepts.append((known or Concept(id, name.concept))._replace(score=1.0, match=match))
        return tuple(concepts)


def _finds(name: Name) -> bool:
    return name.kind != "related"
