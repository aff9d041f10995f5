"""One label's names, as its indexes list them and as training saw them."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from nerloom_terminology.dictionary.learning import Votes
from nerloom_terminology.index.index import Index, Record, Sense
from nerloom_terminology.index.keys import Case

IDS_KEPT = 10_000

Records = tuple[Record, ...]
"""One concept, several for a composite mention, or none."""


class Names:
    """The last index is the label's terminology. One before it overrides some of its names."""

    def __init__(self, label: str, indexes: Sequence[Index], votes: Votes) -> None:
        self.label = label
        self.indexes = indexes
        self.votes = votes
        self.taxa = {taxon for index in indexes for taxon in index.taxa.get(label, ())}
        self.record_of = lru_cache(IDS_KEPT)(self._record_of)

    def __reduce__(self) -> tuple[Any, ...]:
        return Names, (self.label, self.indexes, self.votes)  # The cache does not pickle.

    def listed(self, key: str) -> list[Sense]:
        """What the terminology says of a key."""
        return self.indexes[-1].senses(key, self.label)

    def overriding(self, key: str) -> list[Sense]:
        """What a user's files beside the terminology say of a key."""
        senses = (sense for index in self.indexes[:-1] for sense in index.senses(key, self.label))
        return [s._replace(record=self.record_of(s.record.id) or s.record) for s in senses]

    def learned(self, key: str) -> Counter[tuple[Records, Case]]:
        """How many documents give a key each answer. Ids that no index has are left out."""
        counts: Counter[tuple[Records, Case]] = Counter()
        for ids, case, count in self.votes.get(key, ()):
            records = [self.record_of(id) for id in ids.split("|") if id]
            if all(records):
                counts[tuple(sorted(set(filter(None, records)))), Case(case)] += count
        return counts

    def knows(self, key: str) -> bool:
        """A quick test before the slower look-ups."""
        return key in self.indexes[-1].names or key in self.votes

    def _record_of(self, id: str) -> Record | None:
        """The id may lack its namespace. The terminology names it, so that it has one name."""
        for index in reversed(self.indexes):
            prefixes = [] if ":" in id else [f"{space}:" for space in index.namespaces[self.label]]
            for prefix in [*prefixes, ""]:
                if record := index.record_of(prefix + id, self.label):
                    return record
        return None
