"""An open index."""

from array import array
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from marisa_trie import Trie
from numpy.typing import NDArray

from nerloom_terminology.index.container import Container, Rows
from nerloom_terminology.index.entry import Standing


class Sense(NamedTuple):
    """A concept that a name may mean."""

    id: str
    label: str
    name: str
    """The concept's preferred name."""
    group: str
    standing: Standing


class Index:
    """Names by their keys, the groups that each is in, and the concepts that each may mean."""

    def __init__(
        self, path: Path, cure: str = "Compile it again.", content: bytes | None = None
    ) -> None:
        self.file = Container(path, cure, content)
        header, sections = self.file.header, self.file.sections
        self.checksum = self.file.checksum
        self.vocabulary: str = header["vocabulary"]
        """A digest of all that the mixer sees: the keys and their groups, without the ids."""
        self.groups: list[str] = header["groups"]
        self.namespaces: dict[str, list[str]] = header["namespaces"]
        """For each label that has concepts, the namespaces of their ids."""
        self.labels = list(self.namespaces)

        self.names = Trie().map(sections["names"])
        """Gives each key a number."""
        self.group_sets = np.frombuffer(sections["group_sets"], bool).reshape(-1, len(self.groups))
        self.group_set_of_name = np.frombuffer(sections["group_set_of_name"], header["types"][0])
        """For each key's number, its row of `group_sets`."""
        self._stems = Trie().map(sections["stems"])
        self._usages = np.frombuffer(sections["usages"], np.uint8).reshape(-1, 2 * len(self.groups))
        self._usage_of_stem = np.frombuffer(sections["usage_of_stem"], header["types"][1])
        self._senses = Rows(sections["senses"])
        self._concepts = Rows(sections["concepts"])
        self.n_concepts = len(self._concepts)

    def __reduce__(self) -> tuple[Any, ...]:
        # With its content, since the process that gets it may be on another machine.
        return Index, (self.file.path, "", bytes(self.file.bytes))

    def usage(self, stem: str) -> NDArray[np.uint8]:
        """Each group's share of the names that hold a token, then its log count, from 0 to 255."""
        number = self._stems.get(stem)
        if number is None:
            return np.zeros(2 * len(self.groups), np.uint8)
        return self._usages[self._usage_of_stem[number]]

    def senses(self, key: str, label: str) -> list[Sense]:
        """The concepts of a label that have a name with this key, the closest first."""
        number = self.names.get(key)
        row = "" if number is None else self._senses[number]
        senses = (self.concept(int(field[:-1]), Standing(int(field[-1]))) for field in row.split())
        return [sense for sense in senses if sense.label == label]

    def name_of(self, id: str) -> str | None:
        """The preferred name of a concept, if the index has it."""
        row = self._concepts.starting_with(f"{id}\t")
        return row and _sense(row).name

    def names_of(self, label: str) -> Iterator[tuple[str, list[tuple[str, int]]]]:
        """Each concept of a label: its id, and its keys with their standings, the closest first."""
        numbers, fields = array("I"), array("I")
        for number, row in enumerate(self._senses):
            for field in row.split():
                numbers.append(number)
                fields.append(int(field))
        order = np.argsort(fields, kind="stable")
        starts = np.searchsorted(np.take(fields, order), 10 * np.arange(self.n_concepts + 1))
        for concept, (start, end) in zip(self.concepts(), pairwise(starts), strict=True):
            if concept.label == label:
                places = order[start:end].tolist()
                yield (
                    concept.id,
                    [(self.names.restore_key(numbers[p]), fields[p] % 10) for p in places],
                )

    def concept(self, number: int, standing: Standing = Standing.PREFERRED) -> Sense:
        """One of the `n_concepts`, which are in the order of their ids."""
        return _sense(self._concepts[number], standing)

    def concepts(self) -> Iterator[Sense]:
        """All of them, in that order."""
        return map(_sense, self._concepts)


def _sense(row: str, standing: Standing = Standing.PREFERRED) -> Sense:
    id, label, name, group = row.split("\t")
    return Sense(id, label, name, group, standing)
