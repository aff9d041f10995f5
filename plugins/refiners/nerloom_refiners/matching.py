"""What the refiners share: finding names in a text, and adding mentions that clash with none."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nerloom.api import Document, Entity, Offsets

Key = tuple[str, ...]

SOFT_HYPHEN = "\xad"
_WORD = re.compile(rf"[^\W_]+(?:{SOFT_HYPHEN}[^\W_]+)*|\S")
ROOT = 0


class Names:
    """Matches whole words, whatever the spacing between them."""

    def __init__(self, names: Iterable[str], *, ignore_case: bool = False) -> None:
        self.ignore_case = ignore_case
        self.trie: dict[tuple[int, str], int] = {}
        """From a node and a word to the next node."""
        self.keys: dict[int, Key] = {}
        """The name that ends at a node."""
        for key in map(self.key, names):
            node = ROOT
            for word in key:
                node = self.trie.setdefault((node, word), len(self.trie) + 1)
            self.keys[node] = key

    def key(self, name: str) -> Key:
        words = _WORD.findall(name)
        if SOFT_HYPHEN in name:
            words = [word.replace(SOFT_HYPHEN, "") for word in words]
        return tuple(map(str.casefold, words) if self.ignore_case else words)

    def find(self, text: str) -> Iterator[tuple[Key, Offsets]]:
        """The key and place of every match, from the left, and the longest first at each word."""
        if not self.keys:
            return
        places, words = list(_WORD.finditer(text)), self.key(text)
        for first, word in enumerate(words):
            if (ROOT, word) not in self.trie:
                continue
            node, matches = ROOT, []
            for last in range(first, len(words)):
                if not (node := self.trie.get((node, words[last]), ROOT)):
                    break
                if node in self.keys:
                    matches.append((self.keys[node], (places[first].start(), places[last].end())))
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
