"""What release 0.2 stored, read as today's: its indexes, and what its linker learned."""

from collections.abc import Mapping
from typing import Any

from nerloom_terminology.index.container import Container
from nerloom_terminology.index.entry import HUMAN, NameType
from nerloom_terminology.index.index import Index, Record, Sense
from nerloom_terminology.index.keys import Case, case_of, key_of, length_of

FITTED_VERSION = 2
BUNDLED_VOCABULARY = "ea487a2c955012fd"
LONGEST_ABBREVIATION = 4


class FirstIndex(Index):
    """Format 1 has no letter case, organisms or ambiguous names, so these are inferred."""

    def __init__(self, file: Container) -> None:
        super().__init__(file)
        self._is_bundled = self.vocabulary.startswith(BUNDLED_VOCABULARY)
        if self._is_bundled:
            self.taxa = {"Gene": [HUMAN]}

    def _parsed(self, row: str) -> Record:
        record = super()._parsed(row)
        if self._is_bundled and record.label == "Gene":
            return record._replace(taxon=HUMAN)
        return record._replace(rare="r") if record.id.startswith("MESH:C") else record

    def _sense(self, key: str, field: int) -> Sense:
        record, type = self.record(field // 10), NameType(field % 10)
        if not self._is_bundled:
            return Sense(record, type, Case.ANY)
        if key == key_of(record.name):
            return Sense(record, type, case_of(record.name))
        is_short = length_of(key) <= LONGEST_ABBREVIATION
        if is_short and type > NameType.SYNONYM and key.strip().isalpha():
            type = NameType.AMBIGUOUS
        return Sense(record, type, Case.CAPITALS if is_short and record.taxon else Case.ANY)


def upgraded(fitted: Mapping[str, Any]) -> Mapping[str, Any]:
    """The linker's fitted values, as `Dictionary.fit` gives them today."""
    if "version" in fitted:
        return fitted
    indexes = [
        {**index, "bundled": index["vocabulary"].startswith(BUNDLED_VOCABULARY)}
        for index in fitted["indexes"]
    ]
    learned = {
        label: {
            key: [[ids, _implied_case(key), count] for ids, count in counts.items()]
            for key, counts in taught["seen"].items()
        }
        for label, taught in fitted["learned"].items()
    }
    return {**fitted, "version": FITTED_VERSION, "indexes": indexes, "learned": learned}


def _implied_case(key: str) -> int:
    return int(Case.CAPITALS if length_of(key) <= LONGEST_ABBREVIATION else Case.ANY)
