"""What a name means, whatever its document."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from nerloom.api import Concept
from nerloom_terminology.dictionary import rewriting
from nerloom_terminology.dictionary.abbreviations import is_short_form
from nerloom_terminology.dictionary.names import Names, Records
from nerloom_terminology.index.entry import NameType
from nerloom_terminology.index.index import Record, Sense
from nerloom_terminology.index.keys import Case, case_of, length_of, linking_key

NAMES_KEPT = 20_000
# Each is about the share of such ids that are right, on the dev splits and on recent abstracts.
SCORES = {
    "name": 0.98, "synonym": 0.96, "abbreviation": 0.94, "learned": 0.9, "near": 0.85,
    "broader": 0.65,
}  # fmt: skip
SEEN_ONCE = 0.75
UNSUPPORTED = 0.3
"""The score of a meaning that needs the document's support, and lacks it."""
MATCHES = dict(
    zip(NameType, ["name", "synonym", "synonym", "broader", *["abbreviation"] * 2], strict=True)
)
# A learned id needs this share of the name's documents; a short form needs so many of them.
LEAST_SHARE = 0.6
FEWEST_FOR_SHORT_FORM = 2

NEAR: dict[str, rewriting.Rewriting] = {
    "Disease": rewriting.disease_keys,
    "Chemical": rewriting.chemical_keys,
    "Species": rewriting.species_keys,
    "CellLine": rewriting.cell_line_keys,
}
BROADER: dict[str, rewriting.Rewriting] = {
    "Disease": rewriting.broader_diseases,
    "Species": rewriting.broader_species,
}

Concepts = tuple[Concept, ...]


class Meaning(NamedTuple):
    """A name's concepts, and the options that only a document's support would make its concept."""

    concepts: Concepts = ()
    options: Concepts = ()


NOTHING = Meaning()


class Lexicon:
    """Tries the surest ways first, and stops at the first that knows the name."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._near_keys = NEAR.get(names.label, rewriting.other_keys)
        self.meaning = lru_cache(NAMES_KEPT)(self._meaning)
        self.induced = lru_cache(NAMES_KEPT)(self._induced)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.names,)  # The cache does not pickle.

    def candidates(self, name: str) -> list[Concept]:
        """The name's concepts, and then every other that has this name."""
        key, meaning = linking_key(name), self.meaning(name)
        senses = [*self.names.overriding(key), *self.names.listed(key)]
        others = [concept(s.record, MATCHES[s.type], UNSUPPORTED) for s in senses]
        return [*meaning.concepts, *meaning.options, *others]

    def broader(self, name: str) -> Concepts:
        """The concepts of the name without some of its words."""
        shorter = BROADER[self.names.label](name) if self.names.label in BROADER else ()
        found = next(filter(None, self._each_whole(shorter)), ())
        return rescored(found, SCORES["broader"], "broader")

    def _induced(self, name: str) -> Concepts:
        """The terminology's concept for the disease where a drug caused it."""
        senses = self.names.listed(f"drug induced {linking_key(name)}")
        return tuple(concept(s.record, "near") for s in senses[:1] if s.type <= NameType.SYNONYM)

    def _meaning(self, name: str) -> Meaning:
        key = linking_key(name)
        if senses := self.names.overriding(key):
            return self._chosen(name, key, senses)
        meaning = self._whole(name, key)
        if is_short_form(name):
            return meaning
        if meaning is NOTHING:
            return self._as_list(name) or Meaning(self.broader(name))
        is_seen_once = meaning.concepts and meaning.concepts[0].score == SEEN_ONCE
        return (is_seen_once and self._as_list(name)) or meaning

    def _whole(self, name: str, key: str) -> Meaning:
        """The terminology's own names come before learned ones."""
        case = case_of(name)
        senses = self._listed(key, case)
        records, n_documents = self._learned(key, case)
        learned = tuple(concept(record, "learned") for record in records)
        listed = self._chosen(name, key, senses) if senses else NOTHING
        if senses and senses[0].type <= NameType.SYNONYM:
            # "Glutamates" is MeSH's class, where a corpus shows which member "glutamate" is.
            is_class = senses[0].record.name.lower() == f"{name.lower()}s"
            is_member = is_class and self.names.label == "Chemical" and n_documents > 1
            return Meaning(learned) if is_member else listed
        if is_short_form(name) or (senses and senses[-1].type > NameType.BROADER):
            if listed.concepts or not records:
                return listed
            rivals = {sense.record for sense in senses} - set(records)
            enough = FEWEST_FOR_SHORT_FORM + bool(senses) + 3 * (length_of(key) <= 2)
            if not rivals and n_documents >= enough:
                return Meaning(learned)
            return Meaning((), listed.options or rescored(learned, UNSUPPORTED))
        near, is_near_own = self._near(key, case)
        if n_documents > 1:
            return Meaning(learned)
        if is_near_own:
            return near
        if senses and senses[0].type == NameType.RELATED:
            return listed
        if near.concepts:
            return near
        return Meaning(rescored(learned, SEEN_ONCE)) if records else listed

    def _listed(self, key: str, case: Case) -> list[Sense]:
        return [sense for sense in self.names.listed(key) if fits(case, sense.case, key)]

    def _chosen(self, name: str, key: str, senses: Sequence[Sense]) -> Meaning:
        """The closest sense. A tie goes by spelling, to the usual concept, and by training."""
        types = {sense.record: sense.type for sense in reversed(senses)}
        tied = [record for record in types if types[record] < NameType.AMBIGUOUS]
        learned, _ = self._learned(key, case_of(name))
        for rank in (
            lambda record: record.name != name,
            lambda record: record.name.lower() != name.lower(),
            lambda record: (types[record] > NameType.SYNONYM and types[record], record.rare),
            lambda record: types[record],
            lambda record: record not in learned,
        ):
            if len(tied) > 1:
                best = min(map(rank, tied))
                tied = [record for record in tied if rank(record) == best]
        chosen = tied if len(tied) == 1 else []
        others = [record for record in reversed(types) if record not in chosen]
        if chosen and types[chosen[0]] != NameType.ABBREVIATION:
            others = []
        return Meaning(
            tuple(concept(record, MATCHES[types[record]]) for record in chosen),
            tuple(concept(record, MATCHES[types[record]], UNSUPPORTED) for record in others),
        )

    def _learned(self, key: str, case: Case) -> tuple[Records, int]:
        """The concepts that most documents give a key, and how many do."""
        is_activity = self.names.label == "Chemical" and key.endswith("ing ")  # as smoking is
        if is_activity or key not in self.names.votes:
            return (), 0
        counts: Counter[Records] = Counter()
        for (records, seen_case), count in self.names.learned(key).items():
            if not any(rewriting.is_look_alike(key, record.name) for record in records):
                counts[records] += count * fits(case, seen_case, key)
        records, count = max(counts.items(), key=lambda item: item[1], default=((), 0))
        return (
            (records, count) if count > 0.5 and count >= LEAST_SHARE * counts.total() else ((), 0)
        )

    def _near(self, key: str, case: Case) -> tuple[Meaning, bool]:
        """Another spelling's meaning, and whether that spelling is the terminology's own."""
        keys = chain(self._near_keys(key), rewriting.joinings(key))
        if self.names.label == "Disease":
            keys = chain(keys, rewriting.respellings(key, self.names.indexes[-1].stems))
        weaker = NOTHING
        for other in filter(self.names.knows, keys):
            if other == key or other.strip() in rewriting.VAGUE:
                continue
            senses = self._listed(other, case)
            if senses and senses[0].type not in (NameType.BROADER, NameType.AMBIGUOUS):
                found = self._chosen("", other, senses).concepts
            else:
                records, n_documents = self._learned(other, case)
                found = tuple(
                    concept(r, "near") for r in records if n_documents > 1 or other.count(" ") > 1
                )
            meaning = Meaning(rescored(found, SCORES["near"], "near"))
            if found and senses and senses[0].type <= NameType.SYNONYM:
                return meaning, True
            weaker = weaker if weaker.concepts or not found else meaning
        return weaker, False

    def _as_list(self, name: str) -> Meaning | None:
        for parts in rewriting.as_lists(name):
            if all(found := list(self._each_whole(parts))):
                concepts = {concept.id: concept for concept in chain.from_iterable(found)}
                return Meaning(rescored(map(concepts.__getitem__, sorted(concepts)), SEEN_ONCE))
        return None

    def _each_whole(self, names: Iterable[str]) -> Iterator[Concepts]:
        return (self._whole(name, linking_key(name)).concepts for name in names)


def fits(case: Case, listed: Case, key: str) -> bool:
    """Whether a mention's letter case allows a name. Case tells CO from Co, and AIDS from aids."""
    if case == listed or Case.ANY in (case, listed) or not key.replace(" ", "").isalpha():
        return True
    symbols, length = (Case.CAPITALS, Case.MIXED), length_of(key)
    if (case in symbols) == (listed in symbols):
        return length > 2
    return length > (3 if case in symbols else 4)


def concept(record: Record, match: str, score: float | None = None) -> Concept:
    return Concept(record.id, record.name, score or SCORES[match], match)


def rescored(concepts: Iterable[Concept], most: float, match: str | None = None) -> Concepts:
    """With a score of `most` at most, and another reason unless theirs is `broader`."""
    return tuple(
        c._replace(
            score=min(c.score or most, most),
            match=c.match if c.match == "broader" else match or c.match,
        )
        for c in concepts
    )
