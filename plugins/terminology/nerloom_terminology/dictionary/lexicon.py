"""All the names of one label: a terminology's, and those seen in training."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from math import log, log1p
from typing import Any, NamedTuple

from nerloom_terminology.dictionary import rewriting
from nerloom_terminology.dictionary.learning import Learned
from nerloom_terminology.dictionary.likeness import SHORT, Likeness
from nerloom_terminology.dictionary.search import Search
from nerloom_terminology.dictionary.weighing import Answer, Candidate, Evidence, Weights, best
from nerloom_terminology.index.index import Index, Sense
from nerloom_terminology.index.keys import key_of

NAMES_KEPT = 10_000
# With an exact name of this chance, no near names are sought.
LIKELY = 0.6
# MeSH's supplementary records, which are of rare diseases and little-used substances.
RARE = "MESH:C"


class Meanings(NamedTuple):
    """The candidates for a name, and the best of them."""

    candidates: Sequence[Candidate]
    answer: Answer


class Lexicon:
    """Gives the candidates for a name, whatever its document."""

    def __init__(
        self, label: str, indexes: Sequence[Index], learned: Learned, weights: Evidence
    ) -> None:
        self.label = label
        self.indexes = indexes
        self.weights = Weights(weights)
        self._learned = learned
        self.seen = learned["seen"]
        self.preferred_names: dict[str, str | None] = dict(learned["names"])
        self.unlisted = set(learned["unlisted"])
        self.popularity: Counter[str] = Counter()
        for counts in self.seen.values():
            self.popularity.update(counts)
        self.exact = lru_cache(NAMES_KEPT)(self._exact)
        self.meanings = lru_cache(NAMES_KEPT)(self._meanings)

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the caches, which do not pickle.
        return Lexicon, (self.label, self.indexes, self._learned, self.weights)

    def name_of(self, id: str) -> str | None:
        """A concept's preferred name."""
        if id not in self.preferred_names:
            names = (index.name_of(id) for index in self.indexes)
            self.preferred_names[id] = next(filter(None, names), None)
        return self.preferred_names[id]

    def _meanings(self, name: str) -> Meanings:
        """Looks further only while nothing is likely, since each way is slower than the last."""
        candidates = self.exact(name)
        answer = best(candidates)
        for further in (self._rewritten, self._as_list, self._near):
            if answer.score >= LIKELY:
                break
            candidates = [*candidates, *further(name)]
            answer = best(candidates)
        return Meanings(candidates, answer)

    def _exact(self, name: str) -> list[Candidate]:
        """The concepts that have this name, once both are normalised."""
        key = key_of(name)
        short = len(key.replace(" ", "")) <= SHORT
        counts, senses = self.seen.get(key, {}), self._senses(key)
        candidates = []
        for ids, count in counts.items():
            evidence = {
                "seen": 1,
                "seen: how often": log1p(count),
                "seen: share": count / sum(counts.values()),
                "seen: short": short,
                "seen: not listed": ids in self.unlisted,
            }
            candidates.append(self._weighed(ids, evidence))
        for sense in senses:
            evidence = {
                f"listed: {sense.standing.name.lower()}": 1,
                "listed: not the closest": sense.standing > senses[0].standing,
                "listed: as spelt": sense.name.lower() == name.lower(),
                "listed: short": short,
                "listed: rare": sense.id.startswith(RARE),
                "listed: popular": log1p(self.popularity.get(sense.id, 0)),
            }
            candidates.append(self._weighed(sense.id, evidence))
        return candidates

    def _rewritten(self, name: str) -> Iterator[Candidate]:
        for key in rewriting.other_keys(key_of(name)):
            for ids in [*self.seen.get(key, ()), *(sense.id for sense in self._senses(key))][:1]:
                yield self._weighed(ids, {"rewritten": 1})

    def _as_list(self, name: str) -> Iterator[Candidate]:
        for parts in rewriting.as_lists(name):
            answers = [self.meanings(part).answer for part in parts]
            if all(answer.ids for answer in answers):
                ids = tuple(sorted({id for answer in answers for id in answer.ids}))
                evidence = {
                    "list": 1,
                    "list: chance of parts": sum(log(answer.score) for answer in answers),
                    "list: with a conjunction": rewriting.has_conjunction(name),
                }
                yield self.weights.weighed(Candidate(ids), evidence)

    def _near(self, name: str) -> Iterator[Candidate]:
        """The concepts that have a name like this, each by its likest."""
        by_ids = defaultdict(list)
        for search, other, evidence in self._likeness.nearest(key_of(name)):
            evidence["near: seen"] = search is self._likeness.seen
            evidence["near: well known"] = log(other.n_names)
            by_ids[other.id].append(self._weighed(other.id, evidence))
        for ids, candidates in by_ids.items():
            evidence = {
                "near: names alike": log(len(candidates)),
                "near: popular": log1p(self.popularity.get(ids, 0)),
                "near: rare": ids.startswith(RARE),
                "near: composite": "|" in ids,
                "near: untrained": not self.seen,
            }
            yield self.weights.weighed(max(candidates, key=lambda c: c.odds), evidence)

    def _senses(self, key: str) -> list[Sense]:
        """Where a user's own terminology has the name, the bundled one is not asked."""
        for index in self.indexes:
            if senses := index.senses(key, self.label):
                self.preferred_names.update((sense.id, sense.name) for sense in senses)
                return senses
        return []

    def _weighed(self, ids: str, evidence: Evidence) -> Candidate:
        return self.weights.weighed(Candidate(tuple(ids.split("|"))), evidence)

    @cached_property
    def _likeness(self) -> Likeness:
        searches = [Search.of(index, self.label) for index in self.indexes]
        keys = defaultdict(list)
        for key, counts in self.seen.items():
            keys[max(counts, key=counts.__getitem__)].append(key)
        return Likeness(searches, Search.in_memory(keys.items()) if keys else None)
