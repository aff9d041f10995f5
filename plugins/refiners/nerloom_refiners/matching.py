"""What the refiners share: finding names in a text, and adding mentions that clash with none."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress, count

from nerloom.api import Document, Entity, Offsets

_WORD = re.compile(r"[^\W_]+|\S")


class Names:
    """Matches whole words, whatever the spacing between them."""

    def __init__(self, names: Iterable[str], *, ignore_case: bool = False) -> None:
        self.ignore_case = ignore_case
        self.keys = set(map(self.key, names))
        self.prefixes = {key[:length] for key in self.keys for length in range(1, len(key) + 1)}

    def key(self, name: str) -> tuple[str, ...]:
        words = _WORD.findall(name)
        return tuple(map(str.casefold, words) if self.ignore_case else words)

    def find(self, text: str) -> Iterator[tuple[tuple[str, ...], Offsets]]:
        """The key and place of every match, from the left, and the longest first at each word."""
        found = list(_WORD.finditer(text)) if self.keys else []
        words = list(map(re.Match.group, found))
        words = list(map(str.casefold, words)) if self.ignore_case else words
        for first in compress(count(), map(self.prefixes.__contains__, zip(words))):
            key: tuple[str, ...] = ()
            matches = []
            for last in range(first, len(words)):
                if (key := (*key, words[last])) not in self.prefixes:
                    break
                if key in self.keys:
                    matches.append((key, (found[first].start(), found[last].end())))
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
    return set().union(*(range(entity.start, entity.end) for entity in entities))
