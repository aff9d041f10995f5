"""What the refiners share: finding names in a text, and adding mentions that clash with none."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nerloom.api import Document, Entity, Offsets, sections_of

Key = tuple[str, ...]

SOFT_HYPHEN = "\xad"
_WORD = re.compile(rf"[^\W_]+(?:{SOFT_HYPHEN}[^\W_]+)*|\S")
ROOT = 0
# Up to so many first words, searching for each is quicker than splitting the text.
FEW = 30


class Names:
    """Matches whole words, whatever the spacing between them."""

    def __init__(self, names: Iterable[str]) -> None:
        self.trie: dict[tuple[int, str], int] = {}
        """From a node and a word to the next node."""
        self.keys: dict[int, Key] = {}
        """The name that ends at a node."""
        for key in map(self.key, names):
            node = ROOT
            for word in key:
                node = self.trie.setdefault((node, word), len(self.trie) + 1)
            self.keys[node] = key
        self.first_words = {word for node, word in self.trie if node == ROOT}

    def key(self, name: str) -> Key:
        words = _WORD.findall(name)
        if SOFT_HYPHEN in name:
            words = [word.replace(SOFT_HYPHEN, "") for word in words]
        return tuple(words)

    def find(self, text: str) -> Iterator[tuple[Key, Offsets]]:
        """The key and place of every match, from the left, and the longest first at each word."""
        for start in self._starts(text):
            node, matches = ROOT, []
            for word in _WORD.finditer(text, start):
                if not (node := self.trie.get((node, self.key(word[0])[0]), ROOT)):
                    break
                if node in self.keys:
                    matches.append((self.keys[node], (start, word.end())))
            yield from reversed(matches)

    def _starts(self, text: str) -> list[int]:
        """Of the words that may begin a name."""
        if len(self.first_words) > FEW or SOFT_HYPHEN in text:
            words = zip(_WORD.finditer(text), self.key(text), strict=True)
            return [place.start() for place, word in words if word in self.first_words]
        starts = set()
        for word in self.first_words:
            start = -1
            while (start := text.find(word, start + 1)) >= 0:
                if start == 0 or not text[start - 1 : start + 1].isalnum():
                    starts.add(start)
        return sorted(starts)


class Covered:
    """The characters of a text that lie in some mention."""

    def __init__(self, text: str, entities: Iterable[Entity]) -> None:
        self.marks = bytearray(len(text))
        for entity in entities:
            self.add(entity)

    def add(self, entity: Entity) -> None:
        self.marks[entity.start : entity.end] = b"\1" * (entity.end - entity.start)

    def touches(self, start: int, end: int) -> bool:
        return 1 in self.marks[start:end]


def with_added(document: Document, candidates: Iterable[Entity]) -> Document:
    """Each candidate in turn, unless it touches another mention or leaves its section."""
    edges = sorted(edge for section in sections_of(document) for edge in section[:2])
    entities, covered = list(document.entities), Covered(document.text, document.entities)
    for entity in candidates:
        in_one_section = bisect_right(edges, entity.start) == bisect_left(edges, entity.end)
        if in_one_section and not covered.touches(entity.start, entity.end):
            covered.add(entity)
            entities.append(entity)
    return replace(document, entities=sorted(entities, key=lambda e: (e.start, e.end)))
