"""What a vocabulary says of a mention, in the labels of one model."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from nerloom.api import Concept, Document, Entity
from nerloom_terminology.vocabulary.index import Match, NameIndex
from nerloom_terminology.vocabulary.reading import Name

ANY_LABEL = ""


class Meanings:
    """A label that differs from one of the model's only in case is that label."""

    def __init__(self, index: NameIndex, model_labels: Sequence[str]) -> None:
        self.index = index
        added, dropped = index.file.header["labels"], index.file.header["dropped_labels"]
        usual = {label.lower(): label for label in [*reversed(added), *model_labels]}
        self._labels = {label: usual.get(label.lower(), label) for label in [*added, *dropped]}
        self.added_labels = list(dict.fromkeys(self._labels[label] for label in added))
        self.unknown_labels = [label for label in dropped if label and label.lower() not in usual]
        """Those that names are dropped from, though no mention can have them."""

    def label_of(self, name: Name) -> str:
        return self._labels[name.label]

    def drops(self, entity: Entity) -> bool:
        dropped = self._dropped_labels(self.index.matches(entity.text))
        return ANY_LABEL in dropped or entity.label in dropped

    def find(self, document: Document) -> Iterator[list[Match]]:
        """The names to add at each place. None runs from a heading into its paragraph."""
        if not self.added_labels:
            return
        sentence_starts = [words[0][0] for words in document.words or () if words]
        for matches in self.index.find(document.text):
            dropped = self._dropped_labels(matches)
            added = [
                match
                for match in matches
                if match.name.kind in ("name", "synonym")
                and dropped.isdisjoint([ANY_LABEL, self.label_of(match.name)])
            ]
            if added:
                start, end = added[0].place
                is_cut = bisect_right(sentence_starts, start) < bisect_left(sentence_starts, end)
                if not is_cut or "." in document.text[start:end]:  # as in "St. John's wort"
                    yield added

    def nearest_labels(self, matches: Sequence[Match]) -> list[str]:
        return [self.label_of(m.name) for m in matches if m.distance == matches[0].distance]

    def with_ids(self, matches: Sequence[Match], label: str | None) -> list[Match]:
        linked = (match for match in matches if match.name.ids and match.name.kind != "drop")
        return [match for match in linked if label in (None, self.label_of(match.name))]

    def concepts(self, matches: Sequence[Match], label: str) -> list[Concept]:
        """Those of the nearest name. If names with different ids are as near, none is guessed."""
        linked = self.with_ids(matches, label)
        ids = {tuple(match.name.ids) for match in linked if match.distance == linked[0].distance}
        return concepts_of(linked[0].name) if len(ids) == 1 else []

    def _dropped_labels(self, matches: Sequence[Match]) -> set[str]:
        return {self.label_of(match.name) for match in matches if match.name.kind == "drop"}


def concepts_of(name: Name) -> list[Concept]:
    match = "name" if name.kind == "name" else "synonym"
    return [Concept(id, name.concept, 1.0, match) for id in name.ids]
