"""An open index."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from marisa_trie import Trie
from numpy.typing import NDArray

from nerloom_terminology.index.container import Container
from nerloom_terminology.index.entry import NameType
from nerloom_terminology.index.keys import Case

RECORDS_KEPT = 10_000
_CASES, _TYPES = list(Case), list(NameType)


class Record(NamedTuple):
    """A concept, with the fields of its first `Entry`."""

    id: str
    label: str
    name: str = ""
    group: str = ""
    rare: str = ""
    taxon: str = ""
    homologs: str = ""


class Sense(NamedTuple):
    """A concept that a name may mean, with the name's type and letter case."""

    record: Record
    type: NameType
    case: Case


class Index:
    """Names by their keys, the groups that each is in, and the concepts that each may mean."""

    def __init__(self, file: Container) -> None:
        self.file = file
        header, sections = file.header, file.sections
        self.checksum = file.checksum
        self.vocabulary: str = header["vocabulary"]
        """A digest of all that the mixer sees: the keys and their groups, without the ids."""
        self.groups: list[str] = header["groups"]
        self.namespaces: dict[str, list[str]] = header["namespaces"]
        """For each label that has concepts, the namespaces of their ids."""
        self.labels = list(self.namespaces)
        self.taxa: dict[str, list[str]] = header.get("taxa", {})
        """For each label of genes or cell lines, their organisms."""

        self.names = Trie().map(sections["names"])
        """Gives each key a number."""
        self.group_sets = np.frombuffer(sections["group_sets"], bool).reshape(-1, len(self.groups))
        self.group_set_of_name = np.frombuffer(sections["group_set_of_name"], header["types"][0])
        """For each key's number, its row of `group_sets` and of `kind_sets`."""
        self.kinds: list[str] = header.get("kinds", [])
        """What the bundled names are, such as "brand" or "cell line". Most are in no group."""
        self.kind_sets = np.frombuffer(sections.get("kind_sets", b""), np.uint8).reshape(
            len(self.group_sets), len(self.kinds)
        )
        """For each kind, the bit `1 << Case` of each letter case in which it has the name."""
        self.stems = Trie().map(sections["stems"])
        """Each run of letters in the names that have a group."""
        self._usages = np.frombuffer(sections["usages"], np.uint8).reshape(-1, 2 * len(self.groups))
        self._usage_of_stem = np.frombuffer(sections["usage_of_stem"], header["types"][1])
        self._senses = file.rows("senses")
        self._records = file.rows("concepts")
        self.record = lru_cache(RECORDS_KEPT)(self._record)
        """A concept by its number."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.file,)

    def usages(self, stems: Sequence[str]) -> NDArray[np.uint8]:
        """For each token: each group's share of the names that hold it, then its log count."""
        numbers = np.array([self.stems.get(stem, -1) for stem in stems], np.int64)
        usages = np.zeros((len(stems), self._usages.shape[1]), np.uint8)
        usages[numbers >= 0] = self._usages[self._usage_of_stem[numbers[numbers >= 0]]]
        return usages

    def kinds_of(self, key: str) -> list[str]:
        """What a name is, in any letter case."""
        number = self.names.get(key)
        if number is None:
            return []
        return list(compress(self.kinds, self.kind_sets[self.group_set_of_name[number]]))

    def senses(self, key: str, label: str) -> list[Sense]:
        """The concepts of a label that have a name with this key, the closest first."""
        number = self.names.get(key)
        if number is None:
            return []
        senses = (self._sense(key, int(field)) for field in self._senses[number].split())
        return [sense for sense in senses if sense.record.label == label]

    def record_of(self, id: str, label: str) -> Record | None:
        """A concept, if the index has it under that label."""
        row = self._records.starting_with(f"{id}\t{label}\t")
        return self._parsed(row) if row else None

    def records(self) -> Iterator[Record]:
        """All concepts, in the order of their ids."""
        return map(self._parsed, self._records)

    def homologs(self, gene: Record) -> Iterator[tuple[str, int]]:
        """The genes of its group of orthologs, each as its taxon and its number."""
        if gene.homologs:
            fields = self.file.rows("homologs")[int(gene.homologs)].split()
            yield from zip(fields[::2], map(int, fields[1::2]), strict=True)

    def _record(self, number: int) -> Record:
        return self._parsed(self._records[number])

    def _parsed(self, row: str) -> Record:
        return Record(*row.split("\t"))

    def _sense(self, key: str, field: int) -> Sense:
        return Sense(self.record(field // 100), _TYPES[field % 10], _CASES[field // 10 % 10])
