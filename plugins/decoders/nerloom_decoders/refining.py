"""What the refiners share: finding names in a text, and adding mentions that clash with none."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nerloom.api import Document, Entity, Offsets

_WORD = re.compile(r"[^\W_]+|\S")


class Names:
    """Matches whole words, whatever the spacing between them."""

    def __init__(self, names: Iterable[str], *, ignore_case: bool = False) -> None:
        self.ignore_case = ignore_case
        self.keys = set(map(self.key, names))
        self.prefixes = {key[:length] for key in self.keys for length in range(1, len(key) + 1)}

    def key(self, name: str) -> tuple[str, ...]:
        return tuple(_WORD.findall(name.casefold() if self.ignore_case else name))

    def find(self, text: str) -> Iterator[tuple[tuple[str, ...], Offsets]]:
        """The key and place of every match, from the left, and the longest first at each word."""
        words = [(self.key(word[0]), *word.span()) for word in _WORD.finditer(text)]
        for first, (_, start, _) in enumerate(words):
            key: tuple[str, ...] = ()
            matches = []
            for last in range(first, len(words)):
                if (key := key + words[last][0]) not in self.prefixes:
                    break
                if key in self.keys:
                    matches.append((key, (start, words[last][2])))
            yield from reversed(matches)


def with_added(document: Document, candidates: Iterable[Entity]) -> Document:
    """Each candidate in turn, unless it touches a mention that is there already."""
    entities, covered = list(document.entities), covered_by(document.entities)
    for entity in candidates:
        if covered.isdisjoint(places := range(entity.start, entity.end)):
            covered.update(places)
            entities.append(entity)
    return replace(document, entities=sorted(entities, key=lambda e: (e.start, e.end)))


def covered_by(entities: Iterable[Entity]) -> set[int]:
    return {place for entity in entities for place in range(entity.start, entity.end)}
